"""The whole catalog at one revision, a record at a time."""

from collections.abc import Iterator
from typing import Any

from catalog.assets import AssetView, load_assets, load_in_order
from catalog.bulk import batches
from catalog.models import Entry
from lineage.models import Edge
from lineage.report import describe_edges, edge_values
from lineage.vocabulary import Kind, Level

Json = dict[str, Any]


def all_assets(revision: int) -> Iterator[Json]:
    ids = Entry.objects.at(revision).order_by("asset_id").values_list("asset_id", flat=True)
    for batch in batches(ids.iterator()):
        for asset in load_in_order(batch, revision):
            yield {**_named(asset), "virtual": asset.virtual, "id": asset.id, "attributes": asset.attributes}


def all_edges(revision: int, level: Level) -> Iterator[Json]:
    edges = (
        Edge.objects.at(revision)
        .filter(levels__in=level.stored_as)
        .exclude(kind__in=(Kind.ROWS, Kind.ORIGIN, Kind.READS))
    )
    for batch in batches(edge_values(edges).iterator()):
        described = describe_edges(batch, revision)
        assets = load_assets(
            (edge[end] for edge in described for end in ("source", "target", "via")), revision
        )
        for edge in described:
            yield {
                "source": _named(assets[edge["source"]]),
                "target": _named(assets[edge["target"]]),
                "via": assets[edge["via"]].path,
                **{
                    name: edge[name]
                    for name in ("kind", "certainty", "role", "instance", "basis", "expression")
                },
                "evidence": {name: edge["evidence"][name] for name in ("file", "line")},
            }


def _named(asset: AssetView) -> Json:
    return {"type": asset.type, "path": asset.path}
