"""Which assets a diff bears on, and why. It walks once at each side of the change, however many watch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from catalog.asset_types import ASSET_TYPES, STORED, Part
from catalog.assets import AssetView, load_assets
from catalog.meanings import GATHERING
from catalog.models import Note
from catalog.versioning import Moment
from lineage.diff import Change, Diff
from lineage.edges import control_arcs
from lineage.graph import HOLD_ROWS, Graph
from lineage.question import Question
from lineage.vocabulary import Basis, Direction, Level
from lineage.walk import Aspect, Node, Walk

# One more than a notice names, so that it can tell that there are more.
MOST_CAUSES = 6
Causes = dict[int, set[str]]
Place = TypeVar("Place", bound=Hashable)


def reach(diff: Diff) -> Causes:
    """For each asset that changed or lies downstream of a change, some of those changes in words."""
    starts: Causes = defaultdict(set)
    found: Causes = defaultdict(set)
    for asset, cause, flows_on in _changes(diff):
        (starts if flows_on else found)[asset].add(cause)
    causes: Causes = defaultdict(set)
    for moment in (diff.before, diff.after):
        for asset, its in _with_holders(_merged(found, starts, _downstream(starts, moment)), moment).items():
            causes[asset] |= its
    return causes


def _changes(diff: Diff) -> Iterator[tuple[int, str, bool]]:
    def said(asset: int, change: str) -> str:
        view = diff.views[asset]
        return f"{ASSET_TYPES[view.type].label} {short_name(view)} was {change}"

    verbs = {it.asset: it.change.value for it in diff.assets}
    for it in diff.assets:
        part = diff.views[it.asset].part
        # A table or job that is listed only for its columns or edges changes no more than they do.
        own = bool(it.fields) or (it.change != Change.CHANGED and part in STORED)
        if own or part != Part.STORE:
            # A column that came or went with its table goes without saying.
            table = diff.views[it.asset].parent if part == Part.MEMBER else None
            whole = table.id if table and not it.fields and verbs.get(table.id) == it.change else it.asset
            yield it.asset, said(whole, it.change.value), own and part in (*STORED, Part.PROCESS)
    for step in diff.expressions:
        yield from ((column, said(step.via, "changed"), True) for column in step.feeds)
    for edge in diff.edges:
        source, target, _, via = edge.key
        if edge.manual or not via:
            ends = f"from {short_name(diff.views[source])} to {short_name(diff.views[target])}"
            cause = f"The link {ends} was {edge.change.value} by a steward"
            yield from [(via, cause, False)] if via else ()
        else:
            cause = said(via, verbs.get(via, "changed"))
        yield target, cause, True


def short_name(asset: AssetView) -> str:
    return ".".join(asset.path[-2:]) if asset.part == Part.MEMBER else asset.name


def _downstream(starts: Causes, moment: Moment) -> Causes:
    views = load_assets(starts, moment)
    present = [views[id] for id in starts if id in views]
    if not present:
        return {}
    graph = Graph(moment, Level.DATA, Direction.DOWNSTREAM)
    graph.load_places(it.id for it in present)

    def walk_from(start: AssetView) -> Walk:
        return Walk(Question(start, graph.direction, moment, indirect=True), graph)

    seeds: dict[Node, set[str]] = defaultdict(set)
    for it in present:
        if it.part == Part.PROCESS:
            nodes = [hop.to for hop in walk_from(it).first_hops]
        else:
            nodes = [Node(it.id, Aspect.WHOLE if it.part in HOLD_ROWS else Aspect.VALUE)]
        for node in nodes:
            seeds[node] |= starts[it.id]
    walk = walk_from(present[0])
    walk.seeds = list(seeds)
    walk.complete()
    causes: Causes = defaultdict(set)
    for node, its in _spread(seeds, {at: [hop.to for hop in hops] for at, hops in walk.hops.items()}).items():
        # A job lies downstream of what it reads, even if it stores none of that.
        readers = (arc.via for arc in graph.arcs[node.asset] if arc.via)
        for asset in (node.asset, *readers):
            causes[asset] |= its
    return causes


def _with_holders(causes: Causes, moment: Moment) -> Causes:
    """Adds what holds each in the tree, the sequences that run it, and the concepts that stand for it."""
    onward: dict[int, list[int]] = defaultdict(list)
    views = load_assets(causes, moment)
    for view in views.values():
        onward[view.id] += [view.holder.id] if view.holder else []
    for arc in control_arcs([id for id, it in views.items() if it.part == Part.PROCESS], moment, Basis.BOTH):
        onward[arc.near].append(arc.far)
    notes, seen = Note.objects.at(moment), set(views)
    for process, asset in notes.filter(field="relies_on").values_list("subject", "target"):
        onward[asset or 0].append(process)
    frontier = seen | {it for its in onward.values() for it in its}
    while frontier:
        seen |= frontier
        ties = list(
            notes.filter(subject__among=frontier, field__in=GATHERING).values_list("subject", "target")
        )
        for subject, concept in ties:
            onward[subject].append(concept or 0)
        frontier = {concept or 0 for _, concept in ties} - seen
    return _spread(causes, onward)


def _spread(
    starts: Mapping[Place, Collection[str]], onward: Mapping[Place, Iterable[Place]]
) -> dict[Place, set[str]]:
    """Each place keeps only the first few causes that reach it, so the work is linear."""
    held: dict[Place, set[str]] = defaultdict(set)
    waiting = [(place, cause) for place, its in starts.items() for cause in sorted(its)]
    for place, cause in waiting:
        if len(held[place]) < MOST_CAUSES and cause not in held[place]:
            held[place].add(cause)
            waiting += [(other, cause) for other in onward.get(place, ())]
    return held


def _merged(*parts: Causes) -> Causes:
    return {id: set().union(*(it.get(id, ()) for it in parts)) for part in parts for id in part}
