"""Tells a table that is only read back by what fills it, as for `MAX(key)`, from one that is in use."""

from collections.abc import Collection

from lineage.graph import Graph
from lineage.vocabulary import Kind


def own_loaders(graph: Graph, asset: int) -> set[int]:
    """The processes that read a table or column back into itself; none if anything else uses it.

    The graph goes downstream, and has loaded the arcs of the asset and of its columns.
    """
    box, columns = graph.box(asset), graph.members.get(asset, [])
    whole = [arc for arc in graph.arcs.get(box, ()) if arc.kind == Kind.DIRECT and box != asset]
    arcs = [*whole, *(arc for it in (asset, *columns) for arc in graph.arcs.get(it, ()))]
    uses = [arc for arc in arcs if arc.kind not in (Kind.CONTROL, Kind.ORIGIN)]
    own = {asset, box, *columns}
    if any(not arc.via or (arc.far not in own and arc.kind != Kind.READS) for arc in uses):
        return set()
    readers = {arc.via for arc in uses if arc.kind == Kind.READS}
    return {arc.via for arc in uses} if not readers or readers <= _writers(graph, own) else set()


def _writers(graph: Graph, assets: Collection[int]) -> set[int]:
    graph.load_writers(assets)
    return {via for asset in assets for via, _ in graph.writers[asset]}
