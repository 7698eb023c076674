"""Assets as readers see them at one revision: named, typed and placed."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Max
from django.utils import timezone

from catalog.asset_types import ASSET_TYPES, Part
from catalog.models import FIRST_CONCEPT, Asset, Claim, Concept, Entry, Note
from catalog.versioning import Moment

# Id, type, name, whether it is virtual, attributes, parent and holder.
Row = tuple[Any, ...]
CONCEPT_HEADING = ("name", "parent", "description", "status", "kind")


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
            **{
                name: self.attributes.get(name, "") for name in ("kind", "data_type", "description", "status")
            },
        }


def load_assets(ids: Iterable[int | None], moment: Moment) -> dict[int, AssetView]:
    """The assets that exist at the revision, and their ancestors: one query for each level of the tree."""
    views: dict[int, AssetView] = {}
    above: dict[int, tuple[int, int]] = {}
    wanted = {asset for asset in ids if asset}
    while wanted:
        rows = [*_imported(wanted, moment), *_concepts(wanted, moment)]
        wanted = set()
        for asset, type, name, virtual, attributes, parent, holder in rows:
            views[asset] = AssetView(asset, type, name, virtual, attributes)
            above[asset] = (parent or 0, holder or 0)
            wanted.update(above[asset])
        wanted = {asset for asset in wanted if asset and asset not in views}
    for asset, (parent, holder) in above.items():
        views[asset].parent, views[asset].holder = views.get(parent), views.get(holder)
    return views


def _imported(ids: set[int], moment: Moment) -> Iterable[Row]:
    wanted = [id for id in ids if id < FIRST_CONCEPT]
    columns = ("asset_id", "type", "name", "virtual", "attributes", "asset__parent_id", "holder_id")
    return Entry.objects.at(moment).filter(asset_id__among=wanted).values_list(*columns) if wanted else ()


def _concepts(ids: set[int], moment: Moment) -> Iterator[Row]:
    if not (wanted := [id for id in ids if id > FIRST_CONCEPT]):
        return
    notes = Note.objects.at(moment).filter(subject__among=wanted, field__in=CONCEPT_HEADING)
    values: dict[int, dict[str, Any]] = defaultdict(dict)
    for subject, field, text, target in notes.values_list("subject", "field", "text", "target"):
        values[subject][field] = target or text
    for concept in Concept.objects.filter(id__among=[id - FIRST_CONCEPT for id in values]):
        its = values[concept.asset_id]
        if name := its.pop("name", ""):
            parent = its.pop("parent", None)
            yield concept.asset_id, concept.type, name, False, json.dumps(its), parent, parent


def load_in_order(ids: Iterable[int], moment: Moment) -> list[AssetView]:
    ordered = list(ids)
    views = load_assets(ordered, moment)
    return [views[asset] for asset in ordered if asset in views]


def last_known(ids: Iterable[int]) -> dict[int, AssetView]:
    """Assets that imports took away, each as it last stood."""
    ends = Entry.objects.filter(asset_id__among=ids).values_list("asset_id").annotate(Max("removed"))
    by_revision = defaultdict(list)
    for asset, removed in ends:
        by_revision[removed - 1].append(asset)
    return {
        asset.id: asset
        for revision, its in by_revision.items()
        for asset in load_in_order(its, Moment(revision, timezone.now()))
    }


def children_of(holders: Iterable[int], moment: Moment) -> list[AssetView]:
    entries = Entry.objects.at(moment).filter(holder_id__among=holders).order_by("position", "search_name")
    return load_in_order(entries.values_list("asset_id", flat=True), moment)


def all_below(assets: Iterable[int], moment: Moment) -> set[int]:
    """These, and all that stands under them in the tree."""
    found = frontier = set(assets)
    while frontier:
        entries = Entry.objects.at(moment).filter(holder_id__among=frontier)
        frontier = set(entries.values_list("asset_id", flat=True)) - found
        found = found | frontier
    return found


def sources_of(assets: Iterable[int], moment: Moment) -> dict[int, list[str]]:
    """The sources whose documents name each asset."""
    claims = Claim.objects.at(moment).filter(asset_id__among=assets)
    sources = defaultdict(list)
    for asset, name in sorted(claims.values_list("asset_id", "document__source__name").distinct()):
        sources[asset].append(name)
    return sources


def ids_by_key(keys: Iterable[str]) -> dict[str, int]:
    return dict(Asset.objects.filter(key__among=keys).values_list("key", "id"))
