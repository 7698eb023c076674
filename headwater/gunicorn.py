"""Gunicorn's settings under `serve`."""

import gc
import os
import resource
import sys
from contextlib import suppress

from catalog.limits import LONGEST_REQUEST_LINE
from headwater.settings import LOGGING

wsgi_app = "headwater.wsgi:application"
preload_app = True
# With threads the timeout watches the process, not a request, so an upload may take as long as it needs.
worker_class = "gthread"
workers = min(os.cpu_count() or 1, 4)
threads = 8
timeout = 120
graceful_timeout = 3
logconfig_dict = LOGGING
limit_request_line = LONGEST_REQUEST_LINE
control_socket_disable = True

# A large walk makes millions of tuples, and by default a quarter of its time goes to looking for cycles.
gc.set_threshold(50_000, 100)
# A thread gives way at every row that it fetches, and by default then waits 5 ms behind a busy one.
sys.setswitchinterval(0.001)

# Django holds every file of an upload open, and many systems start with room for 1,024 or fewer.
with suppress(ValueError):
    _most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (65_536 if _most == resource.RLIM_INFINITY else _most, _most))


def when_ready(_: object) -> None:
    """The loaded code is never garbage, and searching it would stall a request now and then."""
    gc.freeze()
