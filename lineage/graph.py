"""Reads the stored graph at one moment and level, a whole frontier at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from catalog.asset_types import Part
from catalog.models import Entry
from catalog.versioning import Moment
from lineage.models import Edge, ManualLink
from lineage.vocabulary import Basis, Certainty, Direction, Kind, Level

HOLD_ROWS = (Part.STORE, Part.STREAM)
INTERNAL = (Part.STREAM, Part.VALUE)


class Arc(NamedTuple):
    """An edge, seen in the direction of the walk."""

    # Negative for a manual link, whose `via` is 0.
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
    def __init__(
        self, moment: Moment, level: Level, direction: Direction, flipped: Collection[int] = ()
    ) -> None:
        """The edges of the `flipped` processes are read at the other level."""
        self.moment, self.level, self.direction, self.flipped = moment, level, direction, flipped
        self.near, self.far = (
            ("target", "source") if direction == Direction.UPSTREAM else ("source", "target")
        )
        self.places: dict[int, Place] = {}
        self.arcs: dict[int, list[Arc]] = {}
        self.members: dict[int, list[int]] = {}
        # For each column, the (via, instance) pairs that write it.
        self.writers: dict[int, set[tuple[int, str]]] = {}
        self._drawn: dict[int, list[Arc]] = defaultdict(list)
        # For each process, its edges that stewards marked as wrong: source, target and kind.
        self.wrong: dict[int, set[tuple[int, int, int]]] = defaultdict(set)
        for link in ManualLink.objects.at(moment).order_by("id"):
            near, far = getattr(link, self.near), getattr(link, self.far)
            if link.via:
                self.wrong[link.via].add((link.source, link.target, link.kind))
            else:
                arc = Arc(-link.id, near, far, link.kind, Certainty.DECLARED, 0, "", Basis.BOTH, True)
                self._drawn[near].append(arc)

    def edges(self) -> QuerySet[Edge]:
        wanted = Q(levels__in=self.level.stored_as)
        if self.flipped:
            other, flipped = (
                Level.STAGE if self.level == Level.DATA else Level.DATA,
                Q(via_id__among=self.flipped),
            )
            wanted = (wanted & ~flipped) | (Q(levels__in=other.stored_as) & flipped)
        return Edge.objects.at(self.moment).filter(wanted)

    def box(self, asset: int) -> int:
        """The table, file or link that it is a column of; anything else is its own box."""
        return (self.places[asset].holder if asset in self.places else None) or asset

    def is_internal(self, asset: int) -> bool:
        return asset in self.places and self.places[asset].part in INTERNAL

    def is_wrong(self, near: int, far: int, via: int, indirect: bool) -> bool:
        """Whether a steward denied this way through a process, from stored data to stored data."""
        source, target = (far, near) if self.direction == Direction.UPSTREAM else (near, far)
        if not indirect:
            return (source, target, Kind.DIRECT) in self.wrong[via]
        self.load_places({target} - self.places.keys())
        return (source, self.box(target), Kind.INDIRECT) in self.wrong[via]

    def fetch(self, edges: QuerySet[Edge]) -> list[Arc]:
        columns = ("id", f"{self.near}_id", f"{self.far}_id", "kind", "certainty", "via_id", "instance")
        arcs = []
        for row in edges.values_list(*columns, "basis", "all_columns", *_place_of(self.far)):
            arcs.append(Arc._make(row[:9]))
            if row[2] not in self.places:
                self.places[row[2]] = _place(*row[9:])
        return sorted(arcs)

    def load_places(self, assets: Iterable[int]) -> None:
        if wanted := list(assets):
            self._entries(asset_id__among=wanted)

    def load_arcs(self, assets: Iterable[int]) -> None:
        if wanted := {asset for asset in assets if asset not in self.arcs}:
            self.arcs |= {asset: [] for asset in wanted}
            for arc in self.fetch(self.edges().filter(**{f"{self.near}_id__among": wanted})):
                self.arcs[arc.near].append(arc)
            drawn = [arc for asset in wanted & self._drawn.keys() for arc in self._drawn[asset]]
            self.load_places({arc.far for arc in drawn} - self.places.keys())
            # A link to an asset that an import took away waits for it to return.
            for arc in drawn:
                self.arcs[arc.near] += [arc] * (arc.far in self.places)

    def load_members(self, holders: Iterable[int]) -> None:
        if wanted := {holder for holder in holders if holder not in self.members}:
            found = self._entries(holder_id__among=wanted)
            self.members |= {holder: found[holder] for holder in wanted}

    def load_writers(self, columns: Iterable[int]) -> None:
        if wanted := {column for column in columns if column not in self.writers}:
            self.writers |= {column: set() for column in wanted}
            # At either level: a column whose source is a gap has no edge at the data level.
            writing = Edge.objects.at(self.moment).filter(target_id__among=wanted)
            for column, via, instance in writing.values_list("target_id", "via_id", "instance"):
                self.writers[column].add((via, instance))

    def _entries(self, **condition: Any) -> dict[int, list[int]]:
        by_holder = defaultdict(list)
        entries = Entry.objects.at(self.moment).filter(**condition).order_by("position", "search_name")
        for asset, holder, *place in entries.values_list("asset_id", "holder_id", *_place_of("asset")):
            self.places[asset] = _place(*place)
            by_holder[holder].append(asset)
        return by_holder


def _place_of(asset: str) -> tuple[str, ...]:
    return f"{asset}__part", f"{asset}__parent_id", f"{asset}__parent__part"


def _place(part: str, parent: int | None, parent_part: str | None) -> Place:
    return Place(part, parent if parent_part in HOLD_ROWS else None)
