import json
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from headwater.logs import JsonFormatter
from ingest.models import Import
from tests.support.server import headwater, running, unused_port, wait_for

SCRAPER = {"Authorization": "Bearer scrape-s3cret"}
BEHIND_A_PROXY = {
    "HEADWATER_URL": "https://catalog.example.com",
    "HEADWATER_METRICS_TOKEN": "scrape-s3cret",
    "HEADWATER_LOG_FORMAT": "json",
}


def samples(text):
    families = text_string_to_metric_families(text)
    return {(it.name, *map(it.labels.get, sorted(it.labels))): it.value for f in families for it in f.samples}


def refuse(*_):
    raise OperationalError("down")


def test_readiness_names_what_is_missing(db, client, settings, tmp_path):
    def missing():
        reply = client.get("/readyz")
        return reply.status_code, [name for name, value in reply.json().items() if not value]

    settings.UI_ROOT, settings.WHITENOISE_ROOT = tmp_path, None
    assert missing() == (503, ["ui"])
    (tmp_path / "index.html").touch()
    assert missing() == (200, [])
    with connection.execute_wrapper(refuse):
        assert missing() == (503, ["database", "migrations"])
    MigrationRecorder(connection).record_unapplied("catalog", "0001_initial")
    settings.HOME = tmp_path / "gone"
    assert missing() == (503, ["migrations", "data_folder"])


def test_metrics_are_closed_and_tell_of_the_queue(db, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "scrape-s3cret"
    assert client.get("/metrics").status_code == 401
    ago = timezone.now() - timedelta(hours=1)
    Import.objects.bulk_create([Import(), Import(), Import(status="failed", finished=ago)])
    Import.objects.update(created=ago)
    found = samples(client.get("/metrics", headers=SCRAPER).text)
    assert [found["headwater_imports", it] for it in ("queued", "running", "failed")] == [2, 0, 1]
    assert found["headwater_queue_age_seconds",] // 3600 == 1
    assert found["headwater_last_import_age_seconds", "failed"] // 3600 == 1
    with connection.execute_wrapper(refuse):
        assert samples(client.get("/metrics", headers=SCRAPER).text)["headwater_database_up",] == 0


def test_a_traceback_is_one_line_of_json():
    error = ValueError("two\nlines")
    record = logging.makeLogRecord(
        {"msg": "It failed", "exc_info": (ValueError, error, None), "request": "x"}
    )
    [line] = map(json.loads, JsonFormatter().format(record).splitlines())
    assert (line["exception"], "request" in line) == ("ValueError: two\nlines", False)


def test_the_deployment_checks_pass_with_none_silenced(tmp_path):
    run = headwater(tmp_path, "check", "--deploy", env=BEHIND_A_PROXY)
    assert (run.stdout, run.stderr) == ("System check identified no issues (0 silenced).\n", "")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("proxied"), unused_port()
    with running(home, "serve", "--port", port, env=BEHIND_A_PROXY) as server:
        wait_for(lambda: "Headwater is at" in server.output, "the server")
        server.url = f"http://127.0.0.1:{port}"
        server.token = headwater(home, "token", "robot", "--role", "viewer").stdout.strip()
        yield server


def test_plain_http_is_redirected_but_for_probes(server):
    def get(path, scheme, host="catalog.example.com"):
        headers = {"Host": host, "X-Forwarded-Proto": scheme}
        return requests.get(server.url + path, headers=headers, allow_redirects=False)

    assert get("/gaps?a=1", "http").headers["Location"] == "https://catalog.example.com/gaps?a=1"
    assert get("/healthz", "http", host="pod-7").status_code == 200
    for scheme in ("https", None):
        reply = get("/api/v1/session/", scheme)
        assert (reply.status_code, "Secure" in reply.headers["Set-Cookie"]) == (200, True)
        assert reply.headers["Strict-Transport-Security"].startswith("max-age=31536000")


def test_every_scrape_counts_the_requests_of_all_processes(server):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(requests.get, (f"{server.url}/api/v1/users/{id}/" for id in range(60))))
        for reply in pool.map(lambda _: requests.get(f"{server.url}/metrics", headers=SCRAPER), range(8)):
            found, route = samples(reply.text), "/api/v1/users/<int:pk>/"
            assert found["headwater_requests_total", "GET", route, "401"] == 60
            assert found["headwater_request_seconds_count", route] == 60


def test_every_line_is_json_and_none_holds_a_secret(server):
    headers = {"Authorization": f"Bearer {server.token}", "X-Forwarded-For": "192.0.2.7"}
    requests.get(f"{server.url}/api/v1/tokens/?code=s3cret", headers=headers)
    lines = [json.loads(line) for line in server.output.splitlines()]
    [line] = [it for it in lines if it.get("path") == "/api/v1/tokens/"]
    assert (line["status"], line["user"], line["address"]) == (200, "robot", "192.0.2.7")
    assert [it for it in (server.token, "s3cret", "/welcome#") if it in server.output] == []
    assert "headwater link admin" in server.output
