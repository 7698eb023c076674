"""Halts a real process at a chosen SQL statement. Python loads it from PYTHONPATH; see `Trap`."""

import json
import os
import re
import threading
import time
from pathlib import Path

from django.db.backends.signals import connection_created

ORDER = Path(os.environ["FAULT_TRAP"]) / "order"
seen = 0


def halt_if_due(execute, sql, params, many, context):
    global seen
    try:
        order = json.loads(ORDER.read_text())
    except FileNotFoundError:
        order = None
    if order and re.match(order["thread"], threading.current_thread().name):
        seen += bool(re.search(order["statement"], sql))
        is_last = sql.startswith('UPDATE "ingest_import" SET "status"') and params[0] == "done"
        may_halt = order["in_transaction"] or not context["connection"].in_atomic_block
        if may_halt and (seen >= order["count"] or (is_last and order["or_last"])):
            seen, caught = 0, ORDER.rename(ORDER.with_name(f"{os.getpid()}.caught"))
            while caught.exists():
                time.sleep(0.02)
    return execute(sql, params, many, context)


def watch(connection, **_):
    if halt_if_due not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, halt_if_due)


connection_created.connect(watch)
