import os
import shutil
import subprocess
import uuid
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.server import unused_port, wait_for


@pytest.fixture
def free_port():
    return unused_port()


@pytest.fixture
def scratch_postgres():
    """The URL of an empty database on the server that DATABASE_URL names."""
    url, name = os.environ["DATABASE_URL"], f"headwater_test_{uuid.uuid4().hex}"
    parts = urlsplit(url)
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield f"postgresql://{parts.netloc}/{name}?{parts.query}"
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def scratch_redis(tmp_path, free_port):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on PATH")
    log = tmp_path / "redis.log"
    options = ["--bind", "127.0.0.1", "--port", str(free_port), "--save", ""]
    with log.open("w") as output, subprocess.Popen(["redis-server", *options], stdout=output) as server:
        try:
            wait_for(lambda: "Ready to accept" in log.read_text(), "Redis", seconds=30)
            yield f"redis://127.0.0.1:{free_port}/0"
        finally:
            server.terminate()
