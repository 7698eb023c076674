"""No container runs here. Compose's client reads the file, and we start what it would start."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.support.api import call
from tests.support.server import environment, headwater, running, unused_port, wait_for

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def instruction(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.M)


@pytest.fixture
def services(tmp_path):
    clients = (it for it in (["docker", "compose"], ["docker-compose"]) if shutil.which(it[0]))
    client = next(
        (it for it in clients if not subprocess.run([*it, "version"], capture_output=True).returncode), None
    )
    if not client:
        pytest.skip("needs `docker compose` or `docker-compose`")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=s3cret\nHEADWATER_URL=https://catalog.example.com\n")
    config = subprocess.check_output([*client, "config"], cwd=tmp_path, env=environment(tmp_path))
    return yaml.safe_load(config)["services"]


@pytest.fixture
def image(tmp_path):
    """The program, among only the files that the Dockerfile copies."""
    app = tmp_path / "app"
    app.mkdir()
    last_stage = DOCKERFILE.rpartition("\nFROM ")[2]
    for name in re.findall(r"^COPY (\w\S*) ", last_stage, re.M):
        assert f"!{name}" in (ROOT / ".dockerignore").read_text().split()
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, app / name)
    [entry] = json.loads(*instruction("ENTRYPOINT"))
    return [sys.executable, app / re.search(rf"ln -s /app/(\S+) /usr/local/bin/{entry}", DOCKERFILE)[1]]


@pytest.mark.postgres
def test_the_processes_of_the_compose_file_import_an_upload(
    services, image, tmp_path, scratch_postgres, scratch_redis
):
    ours = {name: service for name, service in services.items() if "build" in service}
    assert ours.keys() == {"web", "worker", "assistant"}
    assert all(f"data:{instruction('VOLUME')[0]}" in mounts(service) for service in ours.values())
    own = {
        "postgresql://headwater@postgres/headwater": scratch_postgres,
        "redis://redis:6379/0": scratch_redis,
    }
    home, started = tmp_path / "data", {}
    with ExitStack() as stack:
        for name, service in ours.items():
            env = {key: own.get(value, value) for key, value in service["environment"].items()}
            assert {env["DATABASE_URL"], env["REDIS_URL"]} == {*own.values()}
            assert env.pop("PGPASSWORD") == services["postgres"]["environment"]["POSTGRES_PASSWORD"]
            command = service.get("command") or json.loads(*instruction("CMD"))
            if name == "web":  # On a port of its own, and to this machine only.
                port = unused_port()
                command = [*command, "--host", "127.0.0.1", "--port", port]
            started[name] = stack.enter_context(running(home, *command, env=env, program=image))

        wait_for(lambda: "Headwater is at" in started["web"].output, "the server")
        _, _, *check = services["web"]["healthcheck"]["test"]
        check = [it.replace(f":{instruction('EXPOSE')[0]}/", f":{port}/") for it in check]
        assert f":{port}/" in check[-1]
        subprocess.run([sys.executable, *check], check=True)

        token = headwater(home, "token", "robot", "--role", "admin", env=env).stdout.strip()
        with (ROOT / "tests/ingest/sources/datastage/handwritten.dsx").open("rb") as file:
            assert call(f"http://127.0.0.1:{port}/api/v1/imports/", token, [file])[0] == 202
        wait_for(lambda: "published revision 1" in started["worker"].output, "the worker to log the import")
        assert call(f"http://127.0.0.1:{port}/api/v1/assets/?type=job", token)[1]["count"]
        for service in started.values():
            assert service.process.poll() is None
            assert "error" not in {json.loads(line)["level"] for line in service.output.splitlines()}


def mounts(service):
    """Compose 1 gives the short form, and 2 the long."""
    return " ".join(
        it if isinstance(it, str) else f"{it['source']}:{it['target']}" for it in service["volumes"]
    )
