"""Picks the best path to all that a walk reached: direct first, then most certain, then shortest."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from lineage.graph import Arc
from lineage.vocabulary import Certainty, Kind
from lineage.walk import ROW_KINDS, Hop, Node, Walk

Neighbours = Mapping[Node, list[Node]]


class Path(NamedTuple):
    kind: Kind
    certainty: Certainty
    distance: int
    arc: Arc
    # The path to the asset before; None next to the start.
    before: Path | None
    node: Node


def best_paths(walk: Walk) -> dict[Node, Path]:
    """A start that a cycle leads back to has a path too."""
    first_hops = [*walk.first_hops, *_leaving_seeds(walk)]
    arcs = [hop.arc for hops in (first_hops, *walk.hops.values()) for hop in hops if hop.arc]
    kinds = sorted({Kind.INDIRECT if arc.kind in ROW_KINDS else Kind.DIRECT for arc in arcs})
    certainties = sorted(map(Certainty, {arc.certainty for arc in arcs}))
    best: dict[Node, Path] = {}
    # The first pair of limits under which a node can be reached is the grade of its best path.
    for kind, certainty in product(kinds, certainties):
        best = _shortest(walk, first_hops, kind, certainty) | best
    return best


def _leaving_seeds(walk: Walk) -> Iterator[Hop]:
    for seed in walk.seeds:
        for hop in walk.hops[seed]:
            yield from [hop] if hop.arc else walk.hops[hop.to]


def _shortest(walk: Walk, first_hops: list[Hop], kind: Kind, certainty: Certainty) -> dict[Node, Path]:
    paths: dict[Node, Path] = {}
    todo: deque[Path] = deque()

    def take(hops: Iterable[Hop], before: Path | None) -> None:
        for node, arc in hops:
            if arc is None or node in paths or arc.certainty > certainty:
                continue
            if kind == Kind.DIRECT and arc.kind in ROW_KINDS:
                continue
            distance = before.distance + 1 if before else 1
            # The columns of a table are as far away as the table.
            for each in (node, *(column for column, inside in walk.hops[node] if inside is None)):
                if each not in paths:
                    paths[each] = Path(kind, certainty, distance, arc, before, each)
                    todo.append(paths[each])

    take(first_hops, None)
    while todo:
        path = todo.popleft()
        take(walk.hops[path.node], path)
    return paths


def ends(walk: Walk) -> set[Node]:
    """The nodes beyond which nothing new lies: dead ends, and cycles with no way out."""
    forward, backward = neighbours(walk.hops)
    # Each root cannot reach an earlier one, so the last is in a closed cycle; and so on backwards.
    seen: set[Node] = set()
    roots = [node for node in forward if spread(node, backward, seen)]
    seen, found = set(), set[Node]()
    for root in reversed(roots):
        if spread(root, backward, seen):
            spread(root, forward, found)
    return found


def neighbours(hops: Mapping[Node, list[Hop]]) -> tuple[Neighbours, Neighbours]:
    """For each node, those after it and those before it."""
    forward = {node: [hop.to for hop in its] for node, its in hops.items()}
    backward = defaultdict(list)
    for node, targets in forward.items():
        for target in targets:
            backward[target].append(node)
    return forward, backward


def spread(start: Node, onward: Neighbours, seen: set[Node]) -> bool:
    """Adds what `start` reaches to `seen`, unless it was seen already."""
    if start in seen:
        return False
    seen.add(start)
    todo = [start]
    while todo:
        fresh = [node for node in onward.get(todo.pop(), ()) if node not in seen]
        seen.update(fresh)
        todo += fresh
    return True
