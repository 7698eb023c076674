import os
import re
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "headwater.settings"
_django = get_wsgi_application()
_NOT_THE_BOUNDARY = re.compile(r";(?!\s*boundary=)[^;]*", re.IGNORECASE)


def application(environ: dict[str, Any], start_response: Any) -> Any:
    """Before any middleware runs, Django decodes the address with whatever codec the client names."""
    environ["CONTENT_TYPE"] = _NOT_THE_BOUNDARY.sub("", environ.get("CONTENT_TYPE", ""))
    return _django(environ, start_response)


import_module(settings.ROOT_URLCONF)  # Now, so that no first request waits for it.
