"""Which of a universe's conditions and joins bear on a query."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from ingest.definitions import Json
from ingest.sources.businessobjects.universes import where_id


def with_referred(design: Json, ids: Iterable[str]) -> set[str]:
    found, waiting = set(), list(ids)
    while waiting:
        if (id := waiting.pop()) not in found:
            found.add(id)
            waiting += design["refers"].get(id, ())
    return found


def own_filters(design: Json, ids: Iterable[str]) -> list[str]:
    """An object brings its WHERE along, but a @Select of it does not."""
    return sorted(where_id(it) for it in ids if where_id(it) in design["tables"])


def joins_for(design: Json, ids: Iterable[str], sql: str) -> list[str]:
    """Those between the tables in the SQL; with none, those on the shortest ways between the objects."""
    joins = {it: set(design["tables"][it]) for it in design["joins"]}
    if sql:
        words = set(re.findall(r"[\w$#]+", sql.casefold()))
        tables = {it for its in joins.values() for it in its if words >= set(re.findall(r"[\w$#]+", it))}
    else:
        needed = {it for id in with_referred(design, ids) for it in design["tables"].get(id, ())}
        tables = needed.union(*(_ways(it, needed, joins.values()) for it in needed))
    return [id for id, its in joins.items() if its and its <= tables]


def _ways(start: str, ends: set[str], joins: Iterable[set[str]]) -> set[str]:
    beside: dict[str, set[str]] = defaultdict(set)
    for tables in joins:
        for table in tables:
            beside[table] |= tables
    ways, frontier = {start: {start}}, {start}
    while frontier:
        reached: dict[str, set[str]] = defaultdict(set)
        for table in frontier:
            for other in beside[table] - ways.keys():
                reached[other] |= ways[table] | {other}
        ways |= reached
        frontier = set(reached)
    return {it for end in ends for it in ways.get(end, ())}
