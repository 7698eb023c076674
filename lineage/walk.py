"""The one walk: finds every hop that can be made from an asset, however far it leads."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Self

from django.db.models import Q

from catalog.asset_types import Part
from catalog.meanings import assets_behind
from lineage.graph import HOLD_ROWS, INTERNAL, Arc, Graph
from lineage.processes import made_by, with_inner_steps, with_those_run
from lineage.question import Question
from lineage.vocabulary import Kind

ROW_KINDS = (Kind.INDIRECT, Kind.ROWS)
# The loops that run for every edge avoid an enum's attributes and a named tuple's constructor: both are slow.
DIRECT, MEMBER, _new = Kind.DIRECT, Part.MEMBER, tuple.__new__


class Aspect(IntEnum):
    """What of an asset the walk has reached."""

    VALUE = 0  # a column or variable
    WHOLE = 1  # a table, file or link with all of its columns
    ROWS = 2  # only which rows it holds


VALUE = Aspect.VALUE


class Node(NamedTuple):
    asset: int
    aspect: Aspect = Aspect.VALUE
    # Inside a process the walk keeps to one instance. None: it started there, so any.
    instance: str | None = None
    # Downstream, a choice of rows bears only on the columns that this (via, instance) writes.
    writer: tuple[int, str] | None = None
    # In a process with edges marked as wrong: the stored data that it came from, and whether past a filter.
    entered: tuple[int, bool] | None = None


class Hop(NamedTuple):
    to: Node
    # None from a table, file or link to its own column.
    arc: Arc | None


def _makers(arcs: Iterable[Arc]) -> set[tuple[int, str]]:
    return {(arc.via, arc.instance) for arc in arcs}


class Walk:
    """It starts with its first hops; `expand` goes a step further, and `complete` all the way."""

    def __init__(self, question: Question, graph: Graph) -> None:
        self.question, self.graph, self.start = question, graph, question.start.id
        self._upstream, self._basis = question.upstream, int(question.basis)
        self.hops: dict[Node, list[Hop]] = {}
        self.origins: dict[int, Arc] = {}
        # Edges met and not taken: indirect ones, those of the basis not chosen, and those marked as wrong.
        self.hidden: set[int] = set()
        self.on_other_basis: set[int] = set()
        self.wrong: set[int] = set()
        # Processes that read what the walk reached, and store none of it.
        self.readers: set[int] = set()
        # Where it starts: stored data is a node, but a process or a step is the edges that it makes.
        self.seeds: list[Node] = []
        self.first_hops: list[Hop] = []
        self.processes: list[int] = []
        # The node of each stored column that has been reached as it is.
        self._columns: dict[int, Node] = {}
        # Downstream, the edges that copy a table, file or link whole.
        self._copies: dict[int, list[Arc]] = {}
        self._plant()

    def expand(self, nodes: Iterable[Node]) -> list[Node]:
        """Finds the hops from these nodes, and returns those of them that it had not met."""
        if fresh := [node for node in dict.fromkeys(nodes) if node not in self.hops]:
            self._load(fresh)
            for node in fresh:
                self.hops[node] = self._hops_from(node)
        return fresh

    def extend(self, node: Node, arcs: list[Arc]) -> list[Hop]:
        """Adds the hops along edges that the graph had left out, and returns them."""
        hops = self._along(arcs, node)
        self.hops[node] += hops
        return hops

    def complete(self) -> Self:
        frontier = [*self.seeds, *(hop.to for hop in self.first_hops)]
        while frontier := self.expand(frontier):
            frontier = [hop.to for node in frontier for hop in self.hops[node]]
        return self

    def arcs(self) -> set[Arc]:
        return {hop.arc for hops in (self.first_hops, *self.hops.values()) for hop in hops if hop.arc}

    def _plant(self) -> None:
        graph, start = self.graph, self.question.start
        below = sorted(assets_behind([start.id], graph.moment)) if start.part == Part.CONCEPT else [start.id]
        graph.load_places(below)
        while below := [asset for asset in below if asset in graph.places]:
            self.processes += [it for it in below if graph.places[it].part in (Part.PROCESS, Part.STEP)]
            for asset in below:
                if graph.places[asset].part in (*HOLD_ROWS, Part.MEMBER, Part.VALUE):
                    self.seeds.append(self._node(asset, None))
            groups = [asset for asset in below if graph.places[asset].part == Part.GROUP]
            graph.load_members(groups)
            below = [member for group in groups for member in graph.members[group]]
        if self.processes:
            arcs = self._arcs_of_processes()
            graph.load_places({arc.near for arc in arcs}.difference(graph.places))
            self.first_hops = self._along(arcs, Node(self.start))

    def _arcs_of_processes(self) -> list[Arc]:
        graph = self.graph
        if self.question.start.part == Part.STEP:
            steps = with_inner_steps(self.start, graph.moment)
            own = made_by(steps, graph.moment, "step")
            # A sequence's activity does what the job that it runs does.
            run = graph.edges().filter(own, kind=Kind.CONTROL).values_list("target_id", flat=True)
            self.processes = with_those_run(list(run), graph.moment)
        else:
            own, self.processes = Q(), with_those_run(self.processes, graph.moment)
        edges = graph.edges().filter(own | made_by(self.processes, graph.moment))
        # What a process only reads lies upstream of it, and is not its own reader.
        arcs = graph.fetch(edges if self._upstream else edges.exclude(kind=Kind.READS))
        # A linking rule may make the process itself an end of edges.
        graph.load_arcs(self.processes)
        linked = [arc for it in self.processes for arc in graph.arcs[it] if arc.kind == DIRECT]
        arcs = list(dict.fromkeys(arcs + linked)) if linked else arcs
        # Enter the process at its near end only, so that distances count its stages.
        inner = {arc.far for arc in arcs if graph.places[arc.far].part in INTERNAL}
        return [arc for arc in arcs if arc.near not in inner]

    def _load(self, frontier: list[Node]) -> None:
        graph = self.graph
        assets = {node.asset for node in frontier}
        graph.load_arcs(assets.union(filter(None, [graph.places[asset].holder for asset in assets])))
        stores = [node for node in frontier if node.aspect]
        graph.load_members(node.asset for node in stores if self._opens(node))
        graph.load_writers(column for node in stores if node.writer for column in graph.members[node.asset])
        if self._upstream:
            graph.load_writers(filter(self._other_writers, assets))

    def _other_writers(self, column: int) -> set[tuple[int, str]]:
        """Those that choose rows of its table, and that its own edges do not show to write it."""
        graph = self.graph
        if not (holder := graph.places[column].holder):
            return set()
        choosing = (arc for arc in graph.arcs[holder] if arc.kind in ROW_KINDS and not arc.all_columns)
        return _makers(choosing) - _makers(graph.arcs[column])

    def _opens(self, node: Node) -> bool:
        return node.aspect == Aspect.WHOLE or (node.aspect == Aspect.ROWS and not self._upstream)

    def _hops_from(self, node: Node) -> list[Hop]:
        graph = self.graph
        arcs, holder = graph.arcs[node.asset], graph.places[node.asset].holder
        if holder and (bearing := self._bearing_on(node, holder)):
            arcs = arcs + bearing
        if not (node.aspect and self._opens(node)):
            return self._along(arcs, node)
        inside = [
            Hop(Node(column, instance=node.instance, entered=node.entered), None)
            for column in graph.members[node.asset]
            if node.writer is None or node.writer in graph.writers[column]
        ]
        return inside + self._along(arcs, node)

    def _bearing_on(self, column: Node, holder: int) -> list[Arc]:
        """Those edges of a column's table, file or link that concern the column."""
        if not self._upstream:
            if holder not in self._copies:
                self._copies[holder] = [arc for arc in self.graph.arcs[holder] if arc.kind == DIRECT]
            return self._copies[holder]
        if not (holder_arcs := [arc for arc in self.graph.arcs[holder] if arc.kind != Kind.READS]):
            return []
        writers = self.graph.writers.get(column.asset) or _makers(self.graph.arcs[column.asset])
        return [
            arc
            for arc in holder_arcs
            if arc.kind == Kind.DIRECT or arc.all_columns or (arc.via, arc.instance) in writers
        ]

    def _along(self, arcs: Iterable[Arc], node: Node) -> list[Hop]:
        hops = []
        columns, places, wrong, basis = self._columns, self.graph.places, self.graph.wrong, self._basis
        instance = node.instance
        for arc in arcs:
            if instance is not None and arc.instance != instance:
                continue
            far = arc.far
            # Nearly every edge simply carries a value into a stored column.
            is_plain = arc.kind == DIRECT and arc.basis & basis and arc.via not in wrong
            if is_plain and (to := columns.get(far)):
                hops.append(_new(Hop, (to, arc)))
            elif is_plain and places[far].part == MEMBER:
                to = columns[far] = _new(Node, (far, VALUE, None, None, None))
                hops.append(_new(Hop, (to, arc)))
            elif end := self._end_of(arc, node):
                hops.append(Hop(end, arc))
        return hops

    def _end_of(self, arc: Arc, node: Node) -> Node | None:
        """If the walk does not take the edge, it notes why."""
        # A view is the source of its own constants, which do not lie downstream of it.
        if arc.kind == Kind.CONTROL or (arc.kind == Kind.ORIGIN and self._is_store(arc.near)):
            return None
        entered = self._entered(node, arc) if arc.via in self.graph.wrong else None
        if entered and not self.graph.is_internal(arc.far):
            if self.graph.is_wrong(entered[0], arc.far, arc.via, entered[1]):
                self.wrong.add(arc.id)
                return None
            entered = None
        if not arc.basis & self._basis:
            self.on_other_basis.add(arc.id)
        elif arc.kind == Kind.ORIGIN and self._upstream:
            self.origins[arc.id] = arc
        elif arc.kind == Kind.READS and not self._upstream:
            self.readers.add(arc.far)
        elif arc.kind not in ROW_KINDS:
            return self._node(arc.far, arc.instance, entered)
        elif self.question.indirect:
            return self._rows_node(arc, entered)
        elif arc.kind == Kind.INDIRECT:
            self.hidden.add(arc.id)
        return None

    def _entered(self, node: Node, arc: Arc) -> tuple[int, bool]:
        near, indirect = node.entered or (arc.near, False)
        return near, indirect or arc.kind in ROW_KINDS

    def _is_store(self, asset: int) -> bool:
        return asset in self.graph.places and self.graph.places[asset].part == Part.STORE

    def _node(self, asset: int, instance: str | None, entered: tuple[int, bool] | None = None) -> Node:
        part = self.graph.places[asset].part
        aspect = Aspect.WHOLE if part in HOLD_ROWS else Aspect.VALUE
        return Node(asset, aspect, instance if part in INTERNAL else None, None, entered)

    def _rows_node(self, arc: Arc, entered: tuple[int, bool] | None) -> Node:
        node = self._node(arc.far, arc.instance, entered)
        if node.aspect == Aspect.VALUE:
            return node
        writer = None if self._upstream or arc.all_columns else (arc.via, arc.instance)
        return node._replace(aspect=Aspect.ROWS, writer=writer)
