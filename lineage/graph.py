"""Reads the stored graph at one revision and level, a whole frontier at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet

from catalog.asset_types import Part
from catalog.models import Entry
from lineage.models import Edge
from lineage.vocabulary import Direction, Level

HOLD_ROWS = (Part.STORE, Part.STREAM)
INTERNAL = (Part.STREAM, Part.VALUE)


class Arc(NamedTuple):
    """An edge, seen in the direction of the walk."""

    id: int
    near: int
    far: int
    kind: int
    certainty: int
    via: int
    instance: str
    basis: int
    all_columns: bool


class Place(NamedTuple):
    part: str
    # The table, file or link that it is a column of.
    holder: int | None


class Graph:
    def __init__(self, revision: int, level: Level, direction: Direction) -> None:
        self.revision, self.level, self.direction = revision, level, direction
        self.near, self.far = (
            ("target", "source") if direction == Direction.UPSTREAM else ("source", "target")
        )
        self.places: dict[int, Place] = {}
        self.arcs: dict[int, list[Arc]] = {}
        self.members: dict[int, list[int]] = {}
        # For each column, the (via, instance) pairs that write it.
        self.writers: dict[int, set[tuple[int, str]]] = {}

    def edges(self) -> QuerySet[Edge]:
        return Edge.objects.at(self.revision).filter(levels__in=self.level.stored_as)

    def fetch(self, edges: QuerySet[Edge]) -> list[Arc]:
        columns = ("id", f"{self.near}_id", f"{self.far}_id", "kind", "certainty", "via_id", "instance")
        arcs = []
        for row in edges.values_list(*columns, "basis", "all_columns", *_place_of(self.far)):
            arcs.append(Arc._make(row[:9]))
            if row[2] not in self.places:
                self.places[row[2]] = _place(*row[9:])
        return sorted(arcs)

    def load_places(self, assets: Iterable[int]) -> None:
        self._entries(asset_id__among=assets)

    def load_arcs(self, assets: Iterable[int]) -> None:
        if wanted := {asset for asset in assets if asset not in self.arcs}:
            self.arcs |= {asset: [] for asset in wanted}
            for arc in self.fetch(self.edges().filter(**{f"{self.near}_id__among": wanted})):
                self.arcs[arc.near].append(arc)

    def load_members(self, holders: Iterable[int]) -> None:
        if wanted := {holder for holder in holders if holder not in self.members}:
            found = self._entries(holder_id__among=wanted)
            self.members |= {holder: found[holder] for holder in wanted}

    def load_writers(self, columns: Iterable[int]) -> None:
        if wanted := {column for column in columns if column not in self.writers}:
            self.writers |= {column: set() for column in wanted}
            writing = self.edges().filter(target_id__among=wanted)
            for column, via, instance in writing.values_list("target_id", "via_id", "instance"):
                self.writers[column].add((via, instance))

    def _entries(self, **condition: Any) -> dict[int, list[int]]:
        by_holder = defaultdict(list)
        entries = Entry.objects.at(self.revision).filter(**condition).order_by("position", "search_name")
        for asset, holder, *place in entries.values_list("asset_id", "holder_id", *_place_of("asset")):
            self.places[asset] = _place(*place)
            by_holder[holder].append(asset)
        return by_holder


def _place_of(asset: str) -> tuple[str, ...]:
    return f"{asset}__part", f"{asset}__parent_id", f"{asset}__parent__part"


def _place(part: str, parent: int | None, parent_part: str | None) -> Place:
    return Place(part, parent if parent_part in HOLD_ROWS else None)
