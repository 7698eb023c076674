"""Reports, first pictures and the complete list, over HTTP from the large estate."""

import json
import time
from collections.abc import Iterator
from itertools import islice, product

from benchmarks.bench import Bench, Client, Estate
from benchmarks.estate_plan import ROOT_WIDTH
from benchmarks.measure import Row, p95

LINKS = range(1000, 1150)
MOST_FOR_A_REPORT, MOST_FOR_A_PICTURE, MOST_TIMES_THE_QUERY = 0.1, 0.3, 10
ENDS = {"downstream": ("source_id", "target_id"), "upstream": ("target_id", "source_id")}
# It finds the ids that a walk reaches, and nothing else: no paths, names or evidence.
REACH = """
WITH RECURSIVE reached(id) AS (
    SELECT id FROM catalog_asset WHERE id BETWEEN {first} AND {last}
    UNION
    SELECT {far} FROM lineage_edge JOIN reached ON {near} = reached.id
    WHERE kind = 1 AND levels IN (1, 3) AND added <= 1 AND removed > 1
) SELECT id FROM reached
"""
# The least that a picture must read to count, group and order the tables that a column feeds.
NEIGHBOURS = """
SELECT entry.asset_id, entry.search_name, entry.holder_id
FROM lineage_edge edge
JOIN catalog_asset asset ON asset.id = edge.target_id
JOIN catalog_entry entry ON entry.asset_id = asset.parent_id
WHERE edge.source_id = {hub} AND edge.removed > 1 AND entry.removed > 1
"""


def run(bench: Bench) -> Iterator[Row]:
    estate, repeats = bench.estate, max(2, round(40 * min(bench.scale, 1)))
    with estate.catalog.serving() as client:
        # Each of the server's processes loads its code on its first request.
        for start in estate.columns[:8]:
            client.get(f"assets/{start}/lineage/picture/", direction="upstream")
        yield from _reports(estate, client, repeats)
        yield from _pictures(estate, client, repeats)
        yield _hub(estate, client, repeats)
        yield _complete_list(estate, client)


def _bare_seconds(estate: Estate, start: int, direction: str, columns: int = 0) -> float:
    """A table's columns have the ids after its own."""
    near, far = ENDS[direction]
    return _best_seconds(estate, REACH.format(first=start, last=start + columns, near=near, far=far))


def _best_seconds(estate: Estate, query: str) -> float:
    times = []
    with estate.catalog.connect() as database:
        for _ in range(3):
            began = time.perf_counter()
            database.execute(query).fetchall()
            times.append(time.perf_counter() - began)
    return min(times)


def _reports(estate: Estate, client: Client, repeats: int) -> Iterator[Row]:
    def links(start: int, direction: str) -> int:
        return len(json.loads(client.get(f"assets/{start}/lineage/", direction=direction))["edges"])

    fitting = (it for it in product(estate.columns, ENDS) if links(*it) in LINKS)
    cases = {
        "Whole lineage of 1,000 links": (list(islice(fitting, repeats)), MOST_FOR_A_REPORT),
        "Whole lineage of the 100-hop chain": ([(estate.chain, "downstream")] * (repeats // 2), None),
        "Whole lineage of the 600-asset cycle": ([(estate.cycle, "downstream")] * (repeats // 2), None),
    }
    for case, (starts, most) in cases.items():
        seconds = p95(client.seconds(f"assets/{start}/lineage/", direction=way) for start, way in starts)
        bare = p95(_bare_seconds(estate, *start) for start in starts)
        yield Row.within(f"{case}, p95", seconds, most, "recursive query", bare)


def _pictures(estate: Estate, client: Client, repeats: int) -> Iterator[Row]:
    usual = [estate.root, estate.chain, estate.cycle]
    usual += [*estate.columns[:repeats], *estate.tables[:repeats], *estate.scripts[:repeats]]
    cases = {
        "columns, tables and jobs": list(product(usual, ENDS)),
        "schemas": list(product(estate.schemas[: repeats // 2], ENDS)),
    }
    for case, starts in cases.items():
        times = (client.seconds(f"assets/{start}/lineage/picture/", direction=way) for start, way in starts)
        yield Row.within(f"First picture from {case}, p95", p95(times), MOST_FOR_A_PICTURE)


def _hub(estate: Estate, client: Client, repeats: int) -> Row:
    paths = [f"assets/{start}/lineage/picture/" for start in (estate.hub, estate.hub_table)]
    seconds = p95(client.seconds(path, direction="downstream") for path in paths * (repeats // 2))
    bare = _best_seconds(estate, NEIGHBOURS.format(hub=estate.hub))
    return Row.within(
        "First picture from the largest hub, p95", seconds, MOST_FOR_A_PICTURE, "bare join", bare
    )


def _complete_list(estate: Estate, client: Client) -> Row:
    """One request: a second might be answered from the walk that the server keeps."""
    began = time.perf_counter()
    rows = client.get(f"assets/{estate.root}/lineage/csv/", direction="downstream").count(b"\n") - 1
    seconds, bare = time.perf_counter() - began, _bare_seconds(estate, estate.root, "downstream", ROOT_WIDTH)
    case = f"Complete list of {rows:,} assets, as CSV"
    return Row.times(case, seconds, MOST_TIMES_THE_QUERY, "recursive query", bare)
