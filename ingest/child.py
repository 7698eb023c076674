"""Starts an analysing process. It stands apart because it is imported before Django is set up."""

import multiprocessing
import os
import signal
import threading

import django
from django.db import connection


def start_child(database: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    connection.settings_dict["NAME"] = database


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
