"""Holds a process still at a moment that a test chooses, so that no fault depends on the machine's speed."""

import json
import os
import signal
import tempfile
from pathlib import Path

from tests.support.server import descendants, processes, wait_for

# Progress is saved by the clock, so it would make the count differ from run to run.
WRITE = r'^(INSERT|DELETE|UPDATE (?!"ingest_import" SET "phase"))'


class Trap:
    """For the processes that are started with its `env`."""

    def __init__(self, folder):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.env = {"FAULT_TRAP": str(self.folder), "PYTHONPATH": str(Path(__file__).parent / "hook")}

    def set(self, statement, count=1, thread="MainThread", in_transaction=True, or_last=False):
        """Before the `count`th statement that matches, or with `or_last` the one that ends the import."""
        order = {"statement": statement, "count": count, "thread": thread}
        order |= {"in_transaction": in_transaction, "or_last": or_last}
        (self.folder / "draft").write_text(json.dumps(order))
        (self.folder / "draft").rename(self.folder / "order")
        return self

    def at_random(self, random, writes):
        """Before one of the next `writes` writes; at the latest, before the one that ends the import."""
        count = random.randint(2, writes)  # The first marks it as running.
        print(f"Halting before write {count}")
        return self.set(WRITE, count, or_last=True)

    def halfway(self):
        """The revision has its edges and is not published. Others may write meanwhile."""
        return self.set('"catalog_entry"', in_transaction=False)

    def caught(self):
        return int(wait_for(lambda: next(self.folder.glob("*.caught"), None), "the trap to spring").stem)

    def release(self):
        for caught in self.folder.glob("*.caught"):
            caught.unlink()

    def kill(self):
        kill(self.caught())
        self.release()


def kill(pid):
    """As `kill -9` does. What it had started must end too."""
    family = {pid} | descendants(pid, processes())
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not family & processes().keys(), "it and its children to end")
