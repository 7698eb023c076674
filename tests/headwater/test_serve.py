"""The whole product in real processes."""

import os
import signal
import socket
from contextlib import ExitStack

import pytest

from headwater.sample import write_estate
from tests.support.api import call
from tests.support.server import descendants, headwater, processes, running, running_server, wait_for


def admin_token(home, env=None):
    return headwater(home, "token", "robot", "--role", "admin", env=env).stdout.strip()


def upload_estate(server, token, folder):
    folder.mkdir()
    with ExitStack() as stack:
        files = [stack.enter_context(path.open("rb")) for path in write_estate(folder)]
        status, queued = call(f"{server.url}/api/v1/imports/", token, files)
    assert status in (201, 202), queued
    return f"{server.url}/api/v1/imports/{queued['id']}/"


def assert_imported(url, token, home, env=None):
    wait_for(lambda: call(url, token)[1]["finished"], "the import")
    assert call(url, token)[1]["status"] == "done"
    assert (
        "Quarterly Profit Variance"
        in headwater(home, "export", "assets", env=env).stdout.replace("_", " ").title()
    )
    wait_for(lambda: not any((home / "uploads").iterdir()), "the uploads to be deleted", seconds=10)


def workers_of(server):
    return [
        pid
        for pid, (parent, command) in processes().items()
        if parent == server.process.pid and command.endswith("worker")
    ]


def test_an_upload_is_imported_on_sqlite_even_after_the_worker_died(tmp_path):
    home = tmp_path / "home"
    with running_server(home) as server:
        token = admin_token(home)
        [worker] = workers_of(server)
        os.kill(worker, signal.SIGKILL)
        assert_imported(upload_estate(server, token, tmp_path / "estate"), token, home)
        assert "Traceback" not in server.output


@pytest.mark.postgres
def test_an_upload_is_imported_on_postgres_by_a_worker_on_redis(tmp_path, scratch_postgres, scratch_redis):
    home, env = tmp_path / "home", {"DATABASE_URL": scratch_postgres, "REDIS_URL": scratch_redis}
    with running_server(home, env=env) as server:
        token = admin_token(home, env)
        url = upload_estate(server, token, tmp_path / "estate")
        assert (workers_of(server), call(url, token)[1]["status"]) == ([], "queued")
        with running(home, "worker", env=env):
            assert_imported(url, token, home, env)
        assert not (home / "queue").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(tmp_path, ending):
    with running_server(tmp_path) as server:
        started = descendants(server.process.pid, processes())
        assert len(started) >= 3
        server.process.send_signal(ending)
        wait_for(lambda: not started & processes().keys(), "all processes to end", seconds=30)
        assert server.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = headwater(tmp_path, "serve", "--port", taken.getsockname()[1])
    assert run.returncode == 1
    assert "is in use. Choose another with --port." in run.stderr


def test_behind_a_proxy_only_the_public_name_is_answered(tmp_path, free_port):
    public = {"HEADWATER_URL": "https://catalog.example.com/"}
    with running(tmp_path, "serve", "--port", free_port, env=public) as server:
        wait_for(lambda: "https://catalog.example.com/welcome#" in server.output, "the link")
        session = f"http://127.0.0.1:{free_port}/api/v1/session/"
        assert call(session, headers={"Host": "catalog.example.com"}) == (200, {"user": None})
        status, refusal = call(session, headers={"Host": "other.example.com"})
        assert (status, "HEADWATER_URL" in refusal["detail"]) == (400, True)


def test_the_demo_keeps_away_from_the_real_catalog(tmp_path, free_port):
    real = {"DATABASE_URL": f"postgresql://127.0.0.1:{free_port}/real"}
    with running_server(tmp_path, "demo", env=real) as server:
        assert server.link
        assert call(f"{server.url}/api/v1/assets/", admin_token(tmp_path / "demo"))[1]["results"]
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]
