"""Cuts a complete walk down to the paths that lead to, or through, one asset."""

from __future__ import annotations

from catalog.asset_types import Part
from catalog.assets import AssetView, all_below
from catalog.meanings import assets_behind
from lineage.paths import neighbours, spread
from lineage.processes import with_those_run
from lineage.walk import Hop, Node, Walk


def narrow(walk: Walk) -> Walk:
    question = walk.question
    for goal, and_beyond in ((question.to, False), (question.through, True)):
        if goal:
            _keep_paths(walk, _parts_of(goal, walk), and_beyond)
    return walk


def _parts_of(goal: AssetView, walk: Walk) -> set[int]:
    moment = walk.graph.moment
    assets = assets_behind([goal.id], moment) if goal.part == Part.CONCEPT else {goal.id}
    return all_below(with_those_run(assets, moment), moment)


def _keep_paths(walk: Walk, goal: set[int], and_beyond: bool) -> None:
    def arrives(hop: Hop) -> bool:
        return hop.to.asset in goal or (hop.arc is not None and hop.arc.via in goal)

    forward, backward = neighbours(walk.hops)
    before: set[Node] = set()
    beyond: set[Node] = set()
    arrivals = [hop.to for hop in walk.first_hops if arrives(hop) or (and_beyond and _leaves(hop, goal))]
    first = set(arrivals)
    for node, hops in walk.hops.items():
        if its := [hop.to for hop in hops if arrives(hop)]:
            arrivals += its
            spread(node, backward, before)
    if and_beyond:
        for node in (*arrivals, *(seed for seed in walk.seeds if seed.asset in goal)):
            spread(node, forward, beyond)

    kept = before.union(beyond, arrivals)
    walk.first_hops = [hop for hop in walk.first_hops if hop.to in before or hop.to in first]
    walk.seeds = [seed for seed in walk.seeds if seed in kept]
    walk.hops = {
        node: [
            hop for hop in hops if node in beyond or (node in before and (hop.to in before or arrives(hop)))
        ]
        for node, hops in walk.hops.items()
        if node in kept
    }
    made_up = {node.asset for node in beyond}
    walk.origins = {id: arc for id, arc in walk.origins.items() if arc.near in made_up}


def _leaves(hop: Hop, goal: set[int]) -> bool:
    return hop.arc is not None and hop.arc.near in goal
