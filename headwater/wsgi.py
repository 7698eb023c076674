import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "headwater.settings"
application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)  # Now, so that no first request waits for it.
