"""Reads the stored graph at one moment and level, a whole frontier at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from catalog.asset_types import Part
from catalog.bulk import reader
from catalog.models import Asset, Entry
from catalog.versioning import Moment
from lineage.models import Edge, ManualLink
from lineage.vocabulary import Basis, Certainty, Direction, Kind, Level

HOLD_ROWS = (Part.STORE, Part.STREAM)
INTERNAL = (Part.STREAM, Part.VALUE)
PLACE = ("asset__part", "asset__parent_id", "asset__parent__part")
Reader = Callable[[Iterable[int]], list[Any]]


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


# A named tuple's own constructor takes three times as long.
_as_arc: Callable[[tuple[Any, ...]], Arc] = partial(tuple.__new__, Arc)


class Graph:
    def __init__(
        self,
        moment: Moment,
        level: Level,
        direction: Direction,
        flipped: Collection[int] = (),
        skipped: Collection[Kind] = (),
    ) -> None:
        """The edges of the `flipped` processes are read at the other level.

        `load_arcs` leaves out the edges of the `skipped` kinds.
        """
        self._skipped = skipped
        self.moment, self.level, self.direction, self.flipped = moment, level, direction, flipped
        self.near, self.far = (
            ("target", "source") if direction == Direction.UPSTREAM else ("source", "target")
        )
        self.places: dict[int, Place] = {}
        self.arcs: dict[int, list[Arc]] = {}
        self.members: dict[int, list[int]] = {}
        # For each column, the (via, instance) pairs that write it.
        self.writers: dict[int, set[tuple[int, str]]] = {}
        # For each process met, its edges that stewards marked as wrong: source, target and kind.
        self.wrong: dict[int, set[tuple[int, int, int]]] = defaultdict(set)
        self._processes_met: set[int] = set()
        self._arc_columns = (
            *("id", f"{self.near}_id", f"{self.far}_id", "kind", "certainty", "via_id", "instance"),
            *("basis", "all_columns"),
        )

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
        place = self.places.get(asset)
        return (place and place.holder) or asset

    def is_internal(self, asset: int) -> bool:
        return asset in self.places and self.places[asset].part in INTERNAL

    def is_wrong(self, near: int, far: int, via: int, indirect: bool) -> bool:
        """Whether a steward denied this way through a process, from stored data to stored data."""
        self.load_marks([via])
        source, target = (far, near) if self.direction == Direction.UPSTREAM else (near, far)
        if not indirect:
            return (source, target, Kind.DIRECT) in self.wrong[via]
        self.load_places({target}.difference(self.places))
        return (source, self.box(target), Kind.INDIRECT) in self.wrong[via]

    def fetch(self, edges: QuerySet[Edge]) -> list[Arc]:
        return self._arcs_from(list(edges.values_list(*self._arc_columns)))

    def load_places(self, assets: Iterable[int]) -> None:
        """Of those that are in the catalog."""
        self._place(self._read_present(assets))

    def load_arcs(self, assets: Iterable[int]) -> None:
        if wanted := set(assets).difference(self.arcs):
            found: dict[int, list[Arc]] = {asset: [] for asset in wanted}
            for arc in self._arcs_from(self._edge_rows(wanted)):
                found[arc.near].append(arc)
            for arc in self._drawn_from(wanted):
                found[arc.near].append(arc)
            self.arcs |= found

    def load_members(self, holders: Iterable[int]) -> None:
        if wanted := set(holders).difference(self.members):
            self.members |= {holder: [] for holder in wanted}
            # In the order of their positions, then names.
            rows = sorted(self._read_members(wanted))
            for _, _, asset, holder, *_ in rows:
                self.members[holder].append(asset)
            self._place((row[2], *row[4:]) for row in rows)

    def load_writers(self, columns: Iterable[int]) -> None:
        if wanted := set(columns).difference(self.writers):
            self.writers |= {column: set() for column in wanted}
            for column, via, instance in self._read_writers(wanted):
                self.writers[column].add((via, instance))

    def load_marks(self, processes: Iterable[int]) -> None:
        if self._read_marks and (wanted := set(processes).difference(self._processes_met)):
            self._processes_met |= wanted
            for via, *edge in self._read_marks(wanted):
                self.wrong[via].add(tuple(edge))

    def _walked_edges(self) -> QuerySet[Edge]:
        return self.edges().exclude(kind__in=self._skipped)

    def _edge_rows(self, assets: set[int]) -> list[tuple[Any, ...]]:
        return self._read_edges(assets)

    def _arcs_from(self, rows: list[tuple[Any, ...]]) -> list[Arc]:
        rows.sort(key=itemgetter(0))
        self._place(self._read_places(set(map(itemgetter(2), rows)).difference(self.places)))
        self.load_marks(map(itemgetter(5), rows))
        return list(map(_as_arc, rows))

    def _drawn_from(self, assets: set[int]) -> list[Arc]:
        if not self._read_drawn:
            return []
        arcs = [
            Arc(-id, near, far, kind, Certainty.DECLARED, 0, "", Basis.BOTH, True)
            for id, near, far, kind in sorted(self._read_drawn(assets))
        ]
        self.load_places({arc.far for arc in arcs}.difference(self.places))
        # A link to an asset that an import took away waits for it to return.
        return [arc for arc in arcs if arc.far in self.places]

    def _place(self, rows: Iterable[tuple[Any, ...]]) -> None:
        places, new = self.places, tuple.__new__
        for asset, part, parent, parent_part in rows:
            places[asset] = new(Place, (part, parent if parent_part in HOLD_ROWS else None))

    @cached_property
    def _read_edges(self) -> Reader:
        return reader(self._walked_edges().values_list(*self._arc_columns), f"{self.near}_id")

    @cached_property
    def _read_places(self) -> Reader:
        return reader(Asset.objects.all().values_list("id", "part", "parent_id", "parent__part"), "id")

    @cached_property
    def _read_present(self) -> Reader:
        return reader(Entry.objects.at(self.moment).values_list("asset_id", *PLACE), "asset_id")

    @cached_property
    def _read_members(self) -> Reader:
        columns = ("position", "search_name", "asset_id", "holder_id", *PLACE)
        return reader(Entry.objects.at(self.moment).values_list(*columns), "holder_id")

    @cached_property
    def _read_writers(self) -> Reader:
        # At either level: a column whose source is a gap has no edge at the data level.
        return reader(
            Edge.objects.at(self.moment).values_list("target_id", "via_id", "instance"), "target_id"
        )

    @cached_property
    def _read_drawn(self) -> Reader | None:
        links = ManualLink.objects.at(self.moment).filter(via=None)
        return (
            reader(links.values_list("id", self.near, self.far, "kind"), self.near)
            if links.exists()
            else None
        )

    @cached_property
    def _read_marks(self) -> Reader | None:
        marks = ManualLink.objects.at(self.moment).filter(via__gt=0)
        return reader(marks.values_list("via", "source", "target", "kind"), "via") if marks.exists() else None
