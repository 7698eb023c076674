"""Takes a walk only as far as some tables and files, and knows what lies just beyond them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from lineage.graph import INTERNAL, Arc
from lineage.paths import neighbours, spread
from lineage.walk import Node, Walk


class Horizon:
    """A *box* is a table or file. Whatever is inside a process comes with the box that leads into it."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self._graph = walk, walk.graph
        self.boxes: set[int] = set()
        # Each node inside, with the box that it is in, or came from.
        self.inside: dict[Node, int] = {}
        self._waiting: dict[int, list[Node]] = defaultdict(list)
        # For each box, and for the start: the boxes that it leads to, with the assets reached in each.
        self._next: dict[int, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._enter(self._meet([*walk.seeds, *(hop.to for hop in walk.first_hops)], walk.start))

    def beyond(self, box: int) -> dict[int, set[int]]:
        return {far: assets for far, assets in self._next.get(box, {}).items() if far not in self.boxes}

    def admit(self, boxes: Iterable[int]) -> None:
        fresh = [box for box in boxes if box not in self.boxes]
        self.boxes.update(fresh)
        self._enter({node: box for box in fresh for node in self._waiting.pop(box, ())})

    def arcs(self) -> set[Arc]:
        """Those inside, less the steps that lead only to boxes outside."""
        walk, is_internal = self.walk, self._graph.is_internal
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
            nodes = met

    def _meet(self, nodes: Iterable[Node], near: int) -> dict[Node, int]:
        """Returns those that may be entered now."""
        admitted, places, ahead = {}, self._graph.places, self._next[near]
        for node in nodes:
            part, holder = places[node.asset]
            if part in INTERNAL:
                admitted[node] = near
                continue
            box = holder or node.asset
            ahead[box].add(node.asset)
            if box in self.boxes:
                admitted[node] = box
            else:
                self._waiting[box].append(node)
        return admitted
