"""The Celery app. A message only wakes a worker: the database says what there is to do."""

from celery import Celery
from django.conf import settings

app = Celery("headwater")
app.conf.update(
    accept_content=["json"],
    task_serializer="json",
    task_ignore_result=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_pool="solo",  # Imports start processes, which the children of a prefork pool may not.
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        # A Redis that hangs must not hold up the answer to an upload.
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 5, "socket_keepalive": True},
    )
else:
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="headwater.transport:Transport",
        broker_transport_options={"folder": str(settings.HOME / "queue"), "polling_interval": 0.05},
    )
app.autodiscover_tasks()
app.set_default()  # "Current" holds for one thread only.
