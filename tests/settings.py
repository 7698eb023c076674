"""The real settings, on a data folder and database that last for one test run."""

import atexit
import os
import shutil
import tempfile

if "HEADWATER_TEST_HOME" not in os.environ:  # Set already in a process that a test started.
    os.environ["HEADWATER_TEST_HOME"] = tempfile.mkdtemp(prefix="headwater-test-")
    atexit.register(shutil.rmtree, os.environ["HEADWATER_TEST_HOME"], ignore_errors=True)
os.environ["HEADWATER_HOME"] = os.environ["HEADWATER_TEST_HOME"]

from headwater.settings import *  # noqa: F403
from headwater.settings import DATABASES, HOME

_database = DATABASES["default"]
# SQLite's is a file too: one in memory has no WAL, and other processes cannot open it.
_database["TEST"] = {"NAME": _database["NAME"] if "sqlite" in _database["ENGINE"] else HOME.name}

REDIS_URL = ""  # Only tests that start their own worker send it messages.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
