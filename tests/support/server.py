"""Runs `headwater` as users do, in real processes."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def environment(home, env=None):
    """SQLite and no Redis, whatever the test run itself uses, unless `env` says otherwise."""
    ours = ("HEADWATER_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return {**inherited, "HEADWATER_HOME": str(home), **(env or {})}


def headwater(home, *args, env=None):
    command = [*MANAGE, *map(str, args)]
    return subprocess.run(command, env=environment(home, env), capture_output=True, text=True, timeout=300)


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return result


def processes():
    """Each living process's id, with its parent's id and its command."""
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(None, 3) for line in table.splitlines())
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if state[0] != "Z"}


def descendants(pid, table):
    children = [child for child, (parent, _) in table.items() if parent == pid]
    return {*children}.union(*(descendants(child, table) for child in children))


@dataclass
class Running:
    process: subprocess.Popen
    log: Path
    url: str = ""
    link: str | None = None

    @property
    def output(self):
        return self.log.read_text()


@contextmanager
def running(home, *args, env=None, program=MANAGE):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [*program, *map(str, args)], env=environment(home, env), stdout=log, stderr=log
        )
        command = Running(process, Path(log.name))
        try:
            yield command
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
                print(command.output)  # pytest shows it if the test failed


@contextmanager
def running_server(home, *args, env=None, program=MANAGE):
    """`serve` on a free port, or `running_server(home, "demo")`. Yields once it answers."""
    command, *options = args if args[:1] in (("serve",), ("demo",)) else ("serve", *args)
    with running(home, command, "--port", "0", *options, env=env, program=program) as server:

        def announced():
            assert server.process.poll() is None, server.output
            return re.search(r"Headwater is at (\S+) ", server.output)

        server.url = wait_for(announced, "the server to start")[1]
        link = re.search(r"\S+/welcome#\S+", server.output)
        server.link = link and link[0]
        urllib.request.urlopen(f"{server.url}/healthz", timeout=60).close()
        yield server
