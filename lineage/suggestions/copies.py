"""Finds the columns that hold the very same values as others.

An exact edge with no expression promises only that its source's values arrive unchanged. The target may hold
others too: from a union, a second job, a constant or a gap. So all that supplies a column is looked at.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from django.db import connection

from catalog.asset_types import Part
from catalog.models import Asset
from catalog.versioning import Moment
from lineage.graph import Graph
from lineage.models import GapMark, ManualLink
from lineage.vocabulary import Certainty, Direction, Kind, Level

PLAIN = {"kind": Kind.DIRECT, "certainty": Certainty.EXACT, "expression": ""}
PLAIN |= {"source__part": Part.MEMBER, "target__part": Part.MEMBER}
_UNCHANGED = (
    f"kind = {Kind.DIRECT:d} AND certainty = {Certainty.EXACT:d} AND expression = '' "
    f"AND levels IN ({', '.join(f'{it:d}' for it in Level.DATA.stored_as)})"
)
# A batch number may be copied into every table, and a page cannot wait for all of those.
MOST_NEAREST, MOST_OF_ONE_COLUMN = 1000, 100


class Copy(NamedTuple):
    of: int
    steps: int = 0
    directions: frozenset[Direction] = frozenset()

    @property
    def relation(self) -> str:
        if len(self.directions) > 1:
            return "From the same source as"
        return "Copied exactly into" if Direction.UPSTREAM in self.directions else "An exact copy of"


class Copies:
    def __init__(self, moment: Moment) -> None:
        self._moment, self._graph = moment, Graph(moment, Level.DATA, Direction.DOWNSTREAM)
        # For each column, those that it is copied to, and those that it holds nothing but copies of.
        self._targets: dict[int, set[int]] = defaultdict(set)
        self._sources: dict[int, set[int]] = defaultdict(set)
        self._loaded: set[int] = set()

    def around(self, columns: Collection[int], nearest: bool = False) -> set[int]:
        """Reads all that copies join to these, or only the nearest of that. Returns all read so far."""
        if wanted := set(columns) - self._loaded:
            found = _joined(wanted, self._moment, nearest) - self._loaded
            self._loaded |= found
            for target, its in self._only_copied_from(found).items():
                self._sources[target] = its
                for source in its:
                    self._targets[source].add(target)
        return self._loaded

    def of(self, holders: Mapping[int, set[int]]) -> dict[tuple[int, int], Copy]:
        """Takes each term's assets. Gives each other column and term, with the nearest that has it."""
        self.around(set().union(*holders.values()))
        return {(column, term): copy for term, its in holders.items() for column, copy in self._spread(its)}

    def _spread(self, holders: set[int]) -> Iterator[tuple[int, Copy]]:
        found = {column: Copy(column) for column in sorted(holders)}
        todo = list(found)
        for column in todo:
            # What a union means need not hold for each of its arms, nor the other way round.
            sources = self._sources[column] if len(self._sources[column]) == 1 else set()
            targets = {it for it in self._targets[column] if found.keys() >= self._sources[it]}
            of, steps, directions = found[column]
            for direction, others in ((Direction.UPSTREAM, sources), (Direction.DOWNSTREAM, targets)):
                for other in sorted(others.difference(found)):
                    found[other] = Copy(of, steps + 1, directions | {direction})
                    todo.append(other)
                    yield other, found[other]

    def _only_copied_from(self, columns: set[int]) -> dict[int, set[int]]:
        tables = dict(
            Asset.objects.filter(id__among=columns, part=Part.MEMBER).values_list("id", "parent_id")
        )
        supplied = {*tables, *filter(None, tables.values())}
        edges = self._graph.edges().filter(target_id__among=supplied, kind__in=(Kind.DIRECT, Kind.ORIGIN))
        marks = GapMark.objects.at(self._moment).filter(direction=Direction.UPSTREAM, indirect=False)
        drawn = ManualLink.objects.at(self._moment).filter(via=None, kind=Kind.DIRECT)
        mixed = {
            *marks.filter(asset_id__among=tables).values_list("asset_id", flat=True),
            *drawn.filter(target__among=supplied).values_list("target", flat=True),
        }
        sources = defaultdict(set)
        rows = list(edges.values_list("source_id", "target_id", "via_id", *PLAIN))
        self._graph.load_marks(row[2] for row in rows)
        for source, target, via, *how in rows:
            if self._graph.is_wrong(source, target, via, indirect=False):
                continue
            if how != list(PLAIN.values()):
                mixed.add(target)
            elif source != target:
                sources[target].add(source)
        return {id: its for id, its in sources.items() if mixed.isdisjoint((id, tables[id]))}


def _joined(columns: set[int], moment: Moment, nearest: bool) -> set[int]:
    """The columns, and all that unchanged values flow between, either way."""
    sqlite, most = connection.vendor == "sqlite", MOST_NEAREST if nearest else 2**62
    seeds = "value FROM json_each(%s)" if sqlite else "json_array_elements_text((SELECT %s::json))::bigint"
    touching = " UNION ALL ".join(
        f"""SELECT id FROM (
            SELECT id FROM lineage_edge WHERE {end} = joined.id
            AND added <= {moment.revision:d} AND removed > {moment.revision:d}
            LIMIT {MOST_OF_ONE_COLUMN if nearest else most}
        ) few"""
        for end in ("source_id", "target_id")
    )
    among = f"IN ({touching})" if sqlite else f"= ANY(ARRAY({touching}))"
    # Both databases go breadth first, and stop at the limit.
    query = f"""WITH RECURSIVE joined(id) AS (
        SELECT {seeds}
        UNION
        SELECT source_id + target_id - joined.id FROM joined JOIN lineage_edge edge ON edge.id {among}
        WHERE {_UNCHANGED}
    ) SELECT id FROM joined LIMIT {most + len(columns)}"""
    with connection.cursor() as cursor:
        cursor.execute(query, [json.dumps(sorted(columns))])
        return {id for (id,) in cursor.fetchall()}
