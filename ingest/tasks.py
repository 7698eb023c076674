"""A message only wakes a worker. It may be lost or come twice: the imports' rows say what is to do."""

import logging
import threading
import time
from collections.abc import Callable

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
    keep_doing(_sweep_imports, SECONDS_BETWEEN_SWEEPS)


def _sweep_imports() -> None:
    if not _working.is_set() and has_work():
        wake_worker()


def keep_doing(sweep: Callable[[], None], seconds: float) -> None:
    """In a thread of its own, for as long as the worker lives."""

    def repeat() -> None:
        while True:
            try:
                sweep()
            except Exception:
                log.exception("The sweep %s failed", sweep.__name__)
            finally:
                connection.close()
            time.sleep(seconds)

    threading.Thread(target=repeat, name=sweep.__name__, daemon=True).start()
