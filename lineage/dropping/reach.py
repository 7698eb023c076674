"""The reports that stored data reaches, however far away they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from catalog.asset_types import REPORT
from catalog.assets import AssetView
from catalog.models import Entry, Revision
from catalog.versioning import Moment
from lineage.graph import Graph
from lineage.question import Question
from lineage.vocabulary import Direction, Level
from lineage.walk import Node, Walk


def reports_reached(starts: Collection[AssetView], moment: Moment) -> dict[int, set[int]]:
    """By start. All share one walk, along which each node learns the starts behind it, as bits."""
    found: dict[int, set[int]] = defaultdict(set)
    if not (starts and Revision.objects.filter(id=moment.revision, asset_counts__has_key=REPORT).exists()):
        return found
    graph = Graph(moment, Level.DATA, Direction.DOWNSTREAM)
    walks = [Walk(Question(it, graph.direction, moment, indirect=True), graph) for it in starts]
    behind: dict[Node, int] = defaultdict(int)
    for place, walk in enumerate(walks):
        for seed in walk.seeds:
            behind[seed] |= 1 << place
    walks[0].seeds = list(behind)
    hops, changed = walks[0].complete().hops, set(behind)
    while changed:
        frontier, changed = changed, set()
        for node in frontier:
            for to, _ in hops[node]:
                if behind[node] & ~behind[to]:
                    behind[to] |= behind[node]
                    changed.add(to)
    reached = Entry.objects.at(moment).filter(asset_id__among={graph.box(it.asset) for it in behind})
    reports = set(reached.filter(type=REPORT).values_list("asset_id", flat=True))
    of_report: dict[int, int] = defaultdict(int)
    for node, bits in behind.items():
        if (box := graph.box(node.asset)) in reports:
            of_report[box] |= bits
    for place, start in enumerate(starts):
        found[start.id] = {it for it, bits in of_report.items() if bits >> place & 1} - {graph.box(start.id)}
    return found
