"""25 people browse the large estate, and a steward edits it: while it is idle, then during an import."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPException
from random import Random
from threading import Event
from urllib.request import Request as HttpRequest
from urllib.request import urlopen
from uuid import uuid4

from benchmarks.bench import Bench, Client
from benchmarks.generate_dsx import write_export
from benchmarks.in_use import InUse, in_use
from benchmarks.measure import MEGABYTE, Row, p95
from benchmarks.pages import QUERIES, Request, requests_of, warm
from tests.support.server import MANAGE

PEOPLE, MOST_TIMES = 25, 3
SECONDS_TO_THINK, SECONDS_BETWEEN_EDITS, SECONDS_IDLE = (2, 8), 1, 25
MEGABYTES = 100


@dataclass
class Crowd:
    client: Client
    used: InUse
    seed: int
    reads: list[float] = field(default_factory=list)
    edits: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    _over: Event = field(default_factory=Event)

    def during(self, work: Callable[[], object]) -> Crowd:
        with ThreadPoolExecutor(PEOPLE + 1) as threads:
            people = [threads.submit(self._browse, Random(f"{self.seed} {it}")) for it in range(PEOPLE)]
            people.append(threads.submit(self._steward, Random(self.seed)))
            try:
                work()
            finally:
                self._over.set()
        for person in people:
            person.result()
        return self

    def _browse(self, random: Random) -> None:
        pause = random.uniform(0, sum(SECONDS_TO_THINK) / 2)
        while not self._over.wait(pause):
            for path, query in self._next_page(random):
                self._timed(self.reads, partial(self.client.get, path, **query))
            pause = random.uniform(*SECONDS_TO_THINK)

    def _next_page(self, random: Random) -> list[Request]:
        used, estate = self.used, self.used.estate
        picture = f"assets/{random.choice(estate.columns)}/lineage/picture/"
        kinds = {"column": estate.columns, "table": estate.tables, "job": used.jobs, "term": used.terms}
        pages: list[list[Request]] = [
            [("search/results/", {"q": random.choice(QUERIES), "limit": 30})],
            [(picture, {"direction": random.choice(("upstream", "downstream"))})],
            *(requests_of(kind, random.choice(ids)) for kind, ids in kinds.items()),
        ]
        return random.choices(pages, (3, 2, 2, 2, 1, 1))[0]

    def _steward(self, random: Random) -> None:
        pause = 0
        while not self._over.wait(pause):
            pause = SECONDS_BETWEEN_EDITS
            self._timed(self.edits, partial(self._rename, random.choice(self.used.stewards)))

    def _rename(self, concept: int) -> None:
        name = partial(self.client.get, f"assets/{concept}/")
        change = {"subject": concept, "field": "name", "before": [json.loads(name())["name"]]}
        body = json.dumps({"changes": [change | {"after": [new := f"Team {uuid4().hex[:8]}"]}]}).encode()
        headers = {"Authorization": f"Bearer {self.client.token}", "Content-Type": "application/json"}
        urlopen(HttpRequest(f"{self.client.url}/api/v1/edits/", body, headers), timeout=600).close()
        if json.loads(name())["name"] != new:
            raise RuntimeError("An edit was lost.")

    def _timed(self, times: list[float], request: Callable[[], object]) -> None:
        start = time.perf_counter()
        try:
            request()
        except (OSError, HTTPException, RuntimeError) as error:
            print(error, file=sys.stderr)
            self.errors.append(str(error))
        times.append(time.perf_counter() - start)


def run(bench: Bench) -> Iterator[Row]:
    used, export = in_use(bench), bench.folder() / "large.dsx"
    size = write_export(export, round(MEGABYTES * MEGABYTE * bench.scale), bench.seed).size
    # In a session of its own, as from another terminal: Linux shares the cores out between sessions.
    command = [*MANAGE, "ingest", str(export)]
    ingest = partial(
        subprocess.run, command, env=used.catalog.environment, start_new_session=True, check=True
    )
    with used.catalog.serving() as client:
        warm(client, used)
        idle = Crowd(client, used, bench.seed).during(partial(time.sleep, max(3, SECONDS_IDLE * bench.scale)))
        busy = Crowd(client, used, bench.seed + 1).during(ingest)
    case = f"{PEOPLE} people during an import of {size / MEGABYTE:.3g} MB"
    errors, requests = len(idle.errors + busy.errors), sum(len(it.reads + it.edits) for it in (idle, busy))
    yield Row.times(f"{case}, p95", p95(busy.reads), MOST_TIMES, "idle", p95(idle.reads))
    yield Row("Their errors and lost edits", f"{errors} in {requests:,}", target="none", met=not errors)
    yield Row.within(
        f"The slowest of {len(busy.edits)} edits", max(busy.edits), None, "idle", max(idle.edits)
    )
