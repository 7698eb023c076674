"""The one walk: finds every hop that can be made from an asset, however far it leads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from django.db.models import Q

from catalog.asset_types import Part
from lineage.graph import HOLD_ROWS, INTERNAL, Arc, Graph
from lineage.processes import made_by, with_inner_steps, with_those_run
from lineage.vocabulary import Basis, Direction, Kind, Level

ROW_KINDS = (Kind.INDIRECT, Kind.ROWS)


class Aspect(IntEnum):
    """What of an asset the walk has reached."""

    VALUE = 0  # a column or variable
    WHOLE = 1  # a table, file or link with all of its columns
    ROWS = 2  # only which rows it holds


class Node(NamedTuple):
    asset: int
    aspect: Aspect = Aspect.VALUE
    # Inside a process the walk keeps to one instance. None: it started there, so any.
    instance: str | None = None
    # Downstream, a choice of rows bears only on the columns that this (via, instance) writes.
    writer: tuple[int, str] | None = None


class Hop(NamedTuple):
    to: Node
    # None from a table, file or link to its own column.
    arc: Arc | None


class Walk:
    def __init__(self, graph: Graph, start: int, indirect: bool, basis: Basis) -> None:
        self._basis = basis
        self.on_other_basis: set[int] = set()
        self.graph, self.start, self.indirect = graph, start, indirect
        self._upstream = graph.direction == Direction.UPSTREAM
        self.hops: dict[Node, list[Hop]] = {}
        self.origins: dict[int, Arc] = {}
        self.hidden: set[int] = set()
        # Processes that read what the walk reached, and store none of it.
        self.readers: set[int] = set()
        # Where it starts: stored data is a node, but a process or a step is the edges that it makes.
        self.seeds: list[Node] = []
        self.first_hops: list[Hop] = []
        self.processes: list[int] = []
        self._plant()
        frontier = [*self.seeds, *(hop.to for hop in self.first_hops)]
        while frontier := [node for node in dict.fromkeys(frontier) if node not in self.hops]:
            self._load(frontier)
            for node in frontier:
                self.hops[node] = list(self._hops_from(node))
            frontier = [hop.to for node in frontier for hop in self.hops[node]]

    def _plant(self) -> None:
        graph = self.graph
        graph.load_places([self.start])
        below = [self.start]
        while below:
            self.processes += [it for it in below if graph.places[it].part in (Part.PROCESS, Part.STEP)]
            for asset in below:
                if graph.places[asset].part in (*HOLD_ROWS, Part.MEMBER, Part.VALUE):
                    self.seeds.append(self._node(asset, None))
            groups = [asset for asset in below if graph.places[asset].part == Part.GROUP]
            graph.load_members(groups)
            below = [member for group in groups for member in graph.members[group]]
        if self.processes:
            self.first_hops = list(self._along(self._arcs_of_processes(), None))

    def _arcs_of_processes(self) -> list[Arc]:
        graph = self.graph
        if graph.places[self.start].part == Part.STEP:
            steps = with_inner_steps(self.start, graph.revision)
            own = made_by(steps, graph.revision, "step")
            # A sequence's activity does what the job that it runs does.
            run = graph.edges().filter(own, kind=Kind.CONTROL).values_list("target_id", flat=True)
            self.processes = with_those_run(list(run), graph.revision)
        else:
            own, self.processes = Q(), with_those_run(self.processes, graph.revision)
        edges = graph.edges().filter(own | made_by(self.processes, graph.revision))
        # What a process only reads lies upstream of it, and is not its own reader.
        arcs = graph.fetch(edges if self._upstream else edges.exclude(kind=Kind.READS))
        if graph.level == Level.DATA:
            return arcs
        # Enter the process at its near end only, so that distances count its stages.
        inner = {arc.far for arc in arcs if graph.places[arc.far].part in INTERNAL}
        return [arc for arc in arcs if arc.near not in inner]

    def _load(self, frontier: list[Node]) -> None:
        graph = self.graph
        holders = (graph.places[node.asset].holder for node in frontier)
        graph.load_arcs([*(node.asset for node in frontier), *filter(None, holders)])
        graph.load_members(node.asset for node in frontier if self._opens(node))
        graph.load_writers(column for node in frontier if node.writer for column in graph.members[node.asset])

    def _opens(self, node: Node) -> bool:
        return node.aspect == Aspect.WHOLE or (node.aspect == Aspect.ROWS and not self._upstream)

    def _hops_from(self, node: Node) -> Iterator[Hop]:
        graph = self.graph
        arcs = graph.arcs[node.asset]
        if self._opens(node):
            for column in graph.members[node.asset]:
                if node.writer is None or node.writer in graph.writers[column]:
                    yield Hop(Node(column, instance=node.instance), None)
        if holder := graph.places[node.asset].holder:
            arcs = arcs + self._bearing_on(node, graph.arcs[holder])
        yield from self._along(arcs, node.instance)

    def _bearing_on(self, column: Node, holder_arcs: list[Arc]) -> list[Arc]:
        """Those edges of a column's table, file or link that concern the column."""
        if not self._upstream:
            return [arc for arc in holder_arcs if arc.kind == Kind.DIRECT]
        holder_arcs = [arc for arc in holder_arcs if arc.kind != Kind.READS]
        writers = {(arc.via, arc.instance) for arc in self.graph.arcs[column.asset]}
        return [
            arc
            for arc in holder_arcs
            if arc.kind == Kind.DIRECT or arc.all_columns or (arc.via, arc.instance) in writers
        ]

    def _along(self, arcs: Iterable[Arc], instance: str | None) -> Iterator[Hop]:
        for arc in arcs:
            if instance is not None and arc.instance != instance:
                continue
            # A view is the source of its own constants, which do not lie downstream of it.
            if arc.kind == Kind.CONTROL or (arc.kind == Kind.ORIGIN and self._is_store(arc.near)):
                continue
            if not arc.basis & self._basis:
                self.on_other_basis.add(arc.id)
            elif arc.kind == Kind.ORIGIN and self._upstream:
                self.origins[arc.id] = arc
            elif arc.kind == Kind.READS and not self._upstream:
                self.readers.add(arc.far)
            elif arc.kind not in ROW_KINDS:
                yield Hop(self._node(arc.far, arc.instance), arc)
            elif self.indirect:
                yield Hop(self._rows_node(arc), arc)
            elif arc.kind == Kind.INDIRECT:
                self.hidden.add(arc.id)

    def _is_store(self, asset: int) -> bool:
        return asset in self.graph.places and self.graph.places[asset].part == Part.STORE

    def _node(self, asset: int, instance: str | None) -> Node:
        part = self.graph.places[asset].part
        return Node(
            asset, Aspect.WHOLE if part in HOLD_ROWS else Aspect.VALUE, instance if part in INTERNAL else None
        )

    def _rows_node(self, arc: Arc) -> Node:
        node = self._node(arc.far, arc.instance)
        if node.aspect == Aspect.VALUE:
            return node
        writer = None if self._upstream or arc.all_columns else (arc.via, arc.instance)
        return node._replace(aspect=Aspect.ROWS, writer=writer)
