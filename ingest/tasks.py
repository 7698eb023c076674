"""A message only wakes a worker. It may be lost or come twice: the imports' rows say what is to do."""

import logging
import threading
import time

from celery import shared_task
from celery.signals import worker_ready
from django.db import connection

from ingest.queue import has_work, work_off_queue

log = logging.getLogger(__name__)
SECONDS_BETWEEN_SWEEPS = 10
_working = threading.Event()


@shared_task(ignore_result=True)
def run_imports() -> None:
    _working.set()
    try:
        work_off_queue()
    finally:
        _working.clear()
        connection.close()


def wake_worker() -> None:
    try:
        run_imports.apply_async(retry=False)
    except Exception as error:
        log.warning("Could not reach the broker (%s); the next sweep will find the import.", error)


@worker_ready.connect
def start_sweeper(**_: object) -> None:
    threading.Thread(target=_sweep, name="sweeper", daemon=True).start()


def _sweep() -> None:
    while True:
        try:
            if not _working.is_set() and has_work():
                wake_worker()
        except Exception:
            log.exception("The sweep for waiting imports failed")
        finally:
            connection.close()
        time.sleep(SECONDS_BETWEEN_SWEEPS)
