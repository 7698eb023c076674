"""Takes a walk only as far as some tables and files, and knows what lies just beyond them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from lineage.crowds import CrowdedGraph
from lineage.graph import INTERNAL, Arc
from lineage.paths import neighbours, spread
from lineage.walk import Node, Walk


class Horizon:
    """A *box* is a table or file. Whatever is inside a process comes with the box that leads into it."""

    def __init__(self, walk: Walk, graph: CrowdedGraph) -> None:
        self.walk, self.graph = walk, graph
        self.boxes: set[int] = set()
        # Each node inside, with the box that it is in, or came from.
        self.inside: dict[Node, int] = {}
        self._waiting: dict[int, list[Node]] = defaultdict(list)
        # For each box, and for the start: the assets that it leads to, each with its box.
        self._next: dict[int, dict[int, int]] = defaultdict(dict)
        self._enter(self._meet([*walk.seeds, *(hop.to for hop in walk.first_hops)], walk.start))

    def beyond(self, box: int) -> dict[int, int]:
        """The assets one step further that are not inside, each with its box."""
        boxes = self.boxes
        return {asset: far for asset, far in self._next.get(box, {}).items() if far not in boxes}

    def admit(self, boxes: Iterable[int]) -> None:
        fresh = [box for box in boxes if box not in self.boxes]
        self.boxes.update(fresh)
        nodes = {node: box for box in fresh for node in self._waiting.pop(box, ())}
        for column in self.graph.crowds if fresh else ():
            nodes |= self._from_crowd(column, set(fresh))
        self._enter(nodes)

    def arcs(self) -> set[Arc]:
        """Those inside, less the steps that lead only to boxes outside."""
        walk, is_internal = self.walk, self.graph.is_internal
        steps = {node: walk.hops[node] for node in self.inside if is_internal(node.asset)}
        _, backward = neighbours(steps)
        lead_in: set[Node] = set()
        lead_out: set[Node] = set()
        for node in backward:
            if not is_internal(node.asset):
                spread(node, backward, lead_in if node in self.inside else lead_out)
        kept = self.inside.keys() - (lead_out - lead_in)
        every = (walk.first_hops, *(walk.hops[node] for node in kept))
        return {arc for hops in every for to, arc in hops if to in kept and arc}

    def _enter(self, nodes: dict[Node, int]) -> None:
        while nodes := {node: box for node, box in nodes.items() if node not in self.inside}:
            self.inside |= nodes
            self.walk.expand(nodes)
            met: dict[Node, int] = {}
            for node, box in nodes.items():
                met |= self._meet((hop.to for hop in self.walk.hops[node]), box)
                if node.asset in self.graph.crowds:
                    self._next[box].update(self.graph.crowd(node.asset))
                    met |= self._from_crowd(node.asset, self.boxes)
            nodes = met

    def _from_crowd(self, column: int, boxes: set[int]) -> dict[Node, int]:
        """Those of a column's crowd that are in these boxes, each with its box."""
        hops = self.walk.extend(Node(column), self.graph.arcs_into(column, boxes))
        return {hop.to: self.graph.box(hop.to.asset) for hop in hops}

    def _meet(self, nodes: Iterable[Node], near: int) -> dict[Node, int]:
        """Returns those that may be entered now."""
        admitted, places, ahead = {}, self.graph.places, self._next[near]
        for node in nodes:
            part, holder = places[node.asset]
            if part in INTERNAL:
                admitted[node] = near
                continue
            box = ahead[node.asset] = holder or node.asset
            if box in self.boxes:
                admitted[node] = box
            else:
                self._waiting[box].append(node)
        return admitted
