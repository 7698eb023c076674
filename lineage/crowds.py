"""A graph for pictures. Of a column that feeds very many, it reads only the edges into the boxes shown."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import filterfalse
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When

from catalog.asset_types import STORE_RANK, Part
from catalog.bulk import reader
from catalog.models import Asset, Entry
from lineage.graph import Arc, Graph, Reader
from lineage.models import Edge, ManualLink
from lineage.question import Question
from lineage.vocabulary import Basis, Kind, Level
from lineage.walk import ROW_KINDS

# A column with more edges than this has a *crowd*: the stored columns that it simply carries its value into.
MOST_EDGES = 200
# A box's name, and its schema or host.
Label = tuple[str, int]
# The indexes `edge_onward` and `entry_store` hold all that it reads of edges and entries.
CENSUS = f"""
    SELECT edge.id, edge.far, entry.asset_id, entry.search_name, COALESCE(entry.holder_id, 0)
    FROM ({{edges}}) edge LEFT JOIN catalog_entry entry ON entry.asset_id = edge.box
        AND entry.search_rank = {STORE_RANK} AND entry.added <= %s AND entry.removed > %s"""
FAR, BOX, LABEL = itemgetter(1), itemgetter(2), itemgetter(3, 4)


class CrowdedGraph(Graph):
    """`load_arcs` leaves out the edges into crowds, and `arcs_into` gives those that are wanted."""

    def __init__(self, question: Question, level: Level, flipped: Collection[int]) -> None:
        # Unlike a report, a picture does not count the indirect uses that it hides.
        skipped = () if question.indirect else ROW_KINDS
        super().__init__(question.moment, level, question.direction, flipped, skipped)
        self._question = question
        # For each column with a crowd, the rows of its `CENSUS`.
        self.crowds: dict[int, list[tuple[Any, ...]]] = {}
        self._labels: dict[int, Label] = {}

    def crowd(self, column: int) -> Iterable[tuple[int, int]]:
        """Each of its members, with the box that it is in."""
        return zip(map(FAR, self.crowds[column]), map(BOX, self.crowds[column]), strict=True)

    def arcs_into(self, column: int, boxes: set[int]) -> list[Arc]:
        return self._arcs_from(self._read_by_id([row[0] for row in self.crowds[column] if row[2] in boxes]))

    def labels(self, boxes: Iterable[int]) -> dict[int, Label]:
        """Of these boxes, among others."""
        for box, name, holder in self._read_labels(filterfalse(self._labels.__contains__, boxes)):
            self._labels[box] = name, holder or 0
        return self._labels

    def _edge_rows(self, assets: set[int]) -> list[tuple[Any, ...]]:
        question = self._question
        # Upstream, a column's edges also tell who writes it; and to find paths, the walk must be complete.
        if question.upstream or question.to or question.through:
            return super()._edge_rows(assets)
        rest, ids = set(assets), list[int]()
        for busy, *parts in self._read_busy(assets):
            rest.remove(busy)
            edges = self._walked_edges().filter(source_id=busy)
            if parts == [Part.MEMBER, Part.STORE]:
                ids += self._take_census(busy, edges)
            else:
                # Most of a busy table's edges are of the kinds skipped. For ids alone, the index will do.
                ids += edges.values_list("id", flat=True)
        return super()._edge_rows(rest) + self._read_by_id(ids)

    def _take_census(self, column: int, edges: QuerySet[Edge]) -> list[int]:
        """Returns its other edges, which the walk must weigh one by one."""
        marks = ManualLink.objects.at(self.moment).filter(source=column, via__gt=0)
        bases = [it for it in Basis if it & self._question.basis]
        is_plain = Q(kind=Kind.DIRECT, basis__in=bases, target__part=Part.MEMBER.value)
        is_plain &= ~Q(target_id__in=list(marks.values_list("target", flat=True)))
        boxed = edges.values("id", far=F("target_id"), box=Case(When(is_plain, then="target__parent_id")))
        sql, params = boxed.query.sql_with_params()
        with connection.cursor() as cursor:
            cursor.execute(CENSUS.format(edges=sql), (*params, self.moment.revision, self.moment.revision))
            rows = cursor.fetchall()
        crowd = self.crowds[column] = list(filter(BOX, rows))
        self._labels.update(zip(map(BOX, crowd), map(LABEL, crowd), strict=True))
        return [row[0] for row in rows if not row[2]]

    @cached_property
    def _read_busy(self) -> Reader:
        one_too_many = Edge.objects.filter(source_id=OuterRef("id")).values("source_id")[MOST_EDGES:][:1]
        busy = Asset.objects.alias(extra=Subquery(one_too_many)).filter(extra__isnull=False)
        return reader(busy.values_list("id", "part", "parent__part"), "id")

    @cached_property
    def _read_by_id(self) -> Reader:
        return reader(Edge.objects.values_list(*self._arc_columns), "id")

    @cached_property
    def _read_labels(self) -> Reader:
        entries = Entry.objects.at(self.moment)
        return reader(entries.values_list("asset_id", "search_name", "holder_id"), "asset_id")
