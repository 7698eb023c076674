"""A served catalog that the tests take turns to harm, and the checks that it has come to no harm."""

import os
import sqlite3
import threading
from contextlib import closing, contextmanager
from http.client import HTTPException
from itertools import groupby

import psycopg
import pytest
from celery import Celery

from benchmarks.generate_dsx import write_export
from tests.faults.traps import Trap
from tests.support.api import call
from tests.support.server import headwater, running, running_server, wait_for

SEEDS = int(os.environ.get("FAULT_SEEDS", "1"))
DATABASES = ["on_sqlite", "on_postgres"]
PASSWORD = b"fake-password"
SOURCE = "bank"
AS_IT_WAS = "The catalog is as it was."
# About how many writes an import of one export over the other makes.
WRITES = 32
STANDING = (
    "JOIN (SELECT MAX(id) AS now FROM catalog_revision WHERE published IS NOT NULL) r "
    "ON added <= now AND removed > now"
)
CONTENTS = {
    "edges": "SELECT s.key, t.key, v.key, kind, levels, certainty, expression, line FROM lineage_edge "
    "JOIN catalog_asset s ON s.id = source_id JOIN catalog_asset t ON t.id = target_id "
    f"JOIN catalog_asset v ON v.id = via_id {STANDING}",
    "assets": "SELECT a.key, name, attributes FROM catalog_entry "
    f"JOIN catalog_asset a ON a.id = asset_id {STANDING}",
    "gaps": f"SELECT cause, subject, message FROM lineage_gap {STANDING}",
}
LEFTOVERS = (
    "SELECT id FROM ingest_import WHERE status IN ('queued', 'running')",
    "SELECT id FROM catalog_revision WHERE published IS NULL",
    "SELECT id FROM ingest_upload",
    "SELECT id FROM ingest_parcel",
    "SELECT id FROM lineage_edge WHERE added > (SELECT MAX(id) FROM catalog_revision)",
)


def usually(database):
    """Runs the test on one database, to save time, and on both in a longer campaign."""
    return pytest.mark.parametrize("site", DATABASES if SEEDS > 1 else [database], indirect=True)


class Installation:
    """Each import is a full one of the export that the catalog does not hold, so it adds and retires."""

    def __init__(self, folder, disk, redis, postgres=None):
        self.folder, self.disk, self.redis, self.postgres = folder, disk, redis, postgres
        self.home, self.temporary = disk.path / "home", disk.path / "tmp"
        self.temporary.mkdir()
        self.env = {"REDIS_URL": redis.url, "TMPDIR": str(self.temporary)}
        self.env |= {"DATABASE_URL": postgres.url} if postgres else {}
        self.undisturbed = {}
        for seed in (1, 2):
            write_export(export := folder / f"export{seed}.dsx", 300_000, seed)
            assert PASSWORD in export.read_bytes()
            self.run(*self.ingest(export))
            self.undisturbed[export] = self.contents()
        self.token = self.run("token", "robot", "--role", "admin").strip()
        self.web_trap = self.trap()

    @contextmanager
    def serving(self):
        with running_server(self.home, env=self.env | self.web_trap.env) as self.server:
            databases = self.get("assets/?type=database")["results"]
            self.warehouse = next(it["id"] for it in databases if it["name"] == "DWH")
            yield self

    def trap(self):
        return Trap(self.folder)

    def other_export(self):
        held = self.contents()
        return next(export for export, contents in self.undisturbed.items() if contents != held)

    def ingest(self, export):
        return "ingest", export, "--source", SOURCE, "--full", "--yes"

    def run(self, *arguments):
        done = headwater(self.home, *arguments, env=self.env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def start(self, *arguments, trap=None):
        with running(self.home, *arguments, env=self.env | (trap.env if trap else {})) as command:
            try:
                yield command
            finally:
                command.process.kill()  # A worker takes seconds to end of its own accord.

    def call(self, path, **more):
        return call(f"{self.server.url}/api/v1/{path}", self.token, **more)

    def get(self, path):
        status, answer = self.call(path)
        assert status == 200, answer
        return answer

    def send(self, export):
        fields = {"source": SOURCE, "dialect": "oracle", "full": True, "confirm": True}
        with export.open("rb") as file:
            return self.call("imports/", files=[file], fields=fields)

    def upload(self, export):
        status, queued = self.send(export)
        assert status == 202, queued
        return queued["id"]

    def wake(self):
        """Spares a test the wait for the next sweep."""
        with Celery(broker=self.redis.url, set_as_current=False) as app:
            app.send_task("ingest.tasks.run_imports")

    def give_back_free_pages(self):
        """Or an import would fit in the room that earlier ones left inside the database's files."""
        for statement in ["VACUUM FULL"] if self.postgres else ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"]:
            self.rows(statement)

    def ending(self, id):
        """Its status and error, once it has ended."""
        wait_for(lambda: self.get(f"imports/{id}/")["finished"], f"import {id} to end")
        ended = self.get(f"imports/{id}/")
        return ended["status"], ended["error"]

    def last_import(self):
        return self.value("SELECT MAX(id) FROM ingest_import")

    def revision(self):
        return self.get("overview/")["revision"]

    def rows(self, query):
        url = self.postgres and self.postgres.url
        file = self.home / "catalog.sqlite3"
        database = psycopg.connect(url, autocommit=True) if url else sqlite3.connect(file, timeout=60)
        with closing(database):
            cursor = database.execute(query)
            return cursor.fetchall() if cursor.description else []

    def value(self, query):
        return self.rows(query)[0][0]

    def contents(self):
        return {name: sorted(self.rows(query)) for name, query in CONTENTS.items()}

    def files_with_passwords(self):
        files = (file for folder in (self.home, self.temporary) for file in folder.rglob("*"))
        return [file for file in files if PASSWORD in _bytes_of(file)]

    def assert_tidy(self):
        wait_for(lambda: not any(map(self.rows, LEFTOVERS)), "the leftovers in the database to go")
        wait_for(lambda: not any(self.home.glob("uploads/*")), "the uploads to go")
        assert self.files_with_passwords() == []

    def assert_holds(self, export):
        self.assert_tidy()
        assert self.contents() == self.undisturbed[export]

    def views(self):
        """What each of three pages shows, less its ids and times."""
        yield "overview/", lambda it: it["counts"]
        yield "assets/?type=column&limit=1", lambda it: it["count"]
        yield (
            f"assets/{self.warehouse}/lineage/?direction=upstream",
            lambda it: (it["verdict"], len(it["edges"]), sorted(asset["path"] for asset in it["assets"])),
        )

    @contextmanager
    def readers(self, outage=()):
        """They must see the catalog as it was, then as it ends, and no failure but those of `outage`."""
        views, done = dict(self.views()), threading.Event()
        seen, failures = {path: [view(self.get(path))] for path, view in views.items()}, []

        def read():
            while not done.wait(0.3):
                for path, view in views.items():
                    try:
                        status, answer = self.call(path)
                    except (OSError, HTTPException):
                        status, answer = "no answer", None
                    if status == 200:
                        seen[path].append(view(answer))
                    elif status not in outage:
                        failures.append((path, status, answer))

        reader = threading.Thread(target=read)
        reader.start()
        try:
            yield
        finally:
            done.set()
            reader.join()
        assert failures == [], failures
        for path, view in views.items():
            old, new = seen[path][0], view(self.get(path))
            assert [it for it, _ in groupby([*seen[path], new])] == ([old] if old == new else [old, new]), (
                path
            )


def _bytes_of(file):
    try:
        return file.read_bytes()
    except (FileNotFoundError, IsADirectoryError):
        return b""
