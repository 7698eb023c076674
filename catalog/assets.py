"""Assets as readers see them at one revision: named, typed and placed."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from catalog.asset_types import ASSET_TYPES, Part
from catalog.models import Asset, Entry


@dataclass(eq=False)
class AssetView:
    id: int
    type: str
    name: str
    virtual: bool
    attributes_json: str
    parent: AssetView | None = None
    holder: AssetView | None = None

    @cached_property
    def attributes(self) -> dict[str, Any]:
        return dict(json.loads(self.attributes_json))

    @cached_property
    def path(self) -> list[str]:
        return [*self.parent.path, self.name] if self.parent else [self.name]

    @cached_property
    def ancestors(self) -> list[AssetView]:
        return [*self.holder.ancestors, self.holder] if self.holder else []

    @property
    def part(self) -> Part:
        return ASSET_TYPES[self.type].part

    @property
    def dotted(self) -> str:
        return ".".join(self.path)

    def crumb(self) -> dict[str, Any]:
        return {"id": self.id, "type": self.type, "name": self.name}

    def as_json(self) -> dict[str, Any]:
        return {
            **self.crumb(),
            "path": self.path,
            "virtual": self.virtual,
            "position": self.attributes.get("position", 0),
            "ancestors": [ancestor.crumb() for ancestor in self.ancestors],
            **{name: self.attributes.get(name, "") for name in ("kind", "data_type", "description")},
        }


def load_assets(ids: Iterable[int | None], revision: int) -> dict[int, AssetView]:
    """The assets that exist at the revision, and their ancestors: one query for each level of the tree."""
    views: dict[int, AssetView] = {}
    above: dict[int, tuple[int, int]] = {}
    wanted = {asset for asset in ids if asset}
    while wanted:
        rows = Entry.objects.at(revision).filter(asset_id__among=wanted)
        wanted = set()
        for asset, type, name, virtual, attributes, parent, holder in rows.values_list(
            "asset_id", "type", "name", "virtual", "attributes", "asset__parent_id", "holder_id"
        ):
            views[asset] = AssetView(asset, type, name, virtual, attributes)
            above[asset] = (parent or 0, holder or 0)
            wanted.update(above[asset])
        wanted = {asset for asset in wanted if asset and asset not in views}
    for asset, (parent, holder) in above.items():
        views[asset].parent, views[asset].holder = views.get(parent), views.get(holder)
    return views


def load_in_order(ids: Iterable[int], revision: int) -> list[AssetView]:
    ordered = list(ids)
    views = load_assets(ordered, revision)
    return [views[asset] for asset in ordered if asset in views]


def children_of(holders: Iterable[int], revision: int) -> list[AssetView]:
    entries = Entry.objects.at(revision).filter(holder_id__among=holders).order_by("position", "search_name")
    return load_in_order(entries.values_list("asset_id", flat=True), revision)


def ids_by_key(keys: Iterable[str]) -> dict[str, int]:
    return dict(Asset.objects.filter(key__among=keys).values_list("key", "id"))
