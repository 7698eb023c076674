import os
from pathlib import Path

import dj_database_url

HOME = Path(os.environ.get("HEADWATER_HOME") or "data").resolve()
HOME.mkdir(parents=True, exist_ok=True)
SECRET_KEY = "placeholder"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "rest_framework",
    "drf_spectacular",
    "headwater",
    "catalog",
    "lineage",
    "ingest",
]
DATABASES = {"default": dj_database_url.config(default=f"sqlite:///{HOME}/catalog.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
TIME_ZONE = "UTC"
