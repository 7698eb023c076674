"""Threads of the worker, not tasks, so that neither a long import nor a slow mail server delays notices."""

from celery.signals import worker_ready

from headwater.watching.mailing import send_mail
from headwater.watching.noticing import make_notices
from ingest.tasks import keep_doing

SECONDS_BETWEEN_SWEEPS = 2


@worker_ready.connect
def start_sweepers(**_: object) -> None:
    for sweep in (make_notices, send_mail):
        keep_doing(sweep, SECONDS_BETWEEN_SWEEPS)
