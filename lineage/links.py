"""Stewards draw a missing link between stored data, or mark a wrong one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from catalog.asset_types import STORED, Part
from catalog.assets import AssetView, last_known, load_assets
from catalog.models import Edit, Entry
from catalog.versioning import Moment
from lineage.models import Edge, ManualLink
from lineage.vocabulary import Kind, Level


class BadLink(Exception):
    pass


def draw(source: AssetView, target: AssetView, kind: Kind, author: str, reason: str) -> ManualLink:
    if source.part not in STORED or target.part not in STORED:
        raise BadLink("A link joins tables, files or their columns. Inside a job, use an override.")
    if kind == Kind.INDIRECT and target.parent and target.part == Part.MEMBER:
        target = target.parent
    if source.id == target.id:
        raise BadLink("A link needs two different assets.")
    return _save(ManualLink(source=source.id, target=target.id, kind=kind, author=author, reason=reason))


def mark_wrong(edge_id: int, moment: Moment, author: str, reason: str) -> ManualLink:
    edges = Edge.objects.at(moment).filter(id=edge_id, levels__in=Level.DATA.stored_as)
    edge = edges.filter(kind__in=(Kind.DIRECT, Kind.INDIRECT)).first()
    if edge is None:
        raise BadLink(
            "Only an edge between tables, files or their columns can be marked. Close its job first."
        )
    ends = {"source": edge.source_id, "target": edge.target_id, "via": edge.via_id}
    return _save(ManualLink(**ends, kind=edge.kind, author=author, reason=reason))


@transaction.atomic
def _save(link: ManualLink) -> ManualLink:
    """It replaces any on the same edge."""
    edit = Edit.objects.create(author=link.author, reason=link.reason)
    edit.end(ManualLink.objects.filter(source=link.source, target=link.target, via=link.via, kind=link.kind))
    edit.add([link])
    return link


@transaction.atomic
def withdraw(link: ManualLink, author: str) -> None:
    Edit.objects.create(author=author).end(ManualLink.objects.filter(id=link.id))


def in_effect(links: Sequence[ManualLink], moment: Moment) -> set[int]:
    """The ids of those whose ends are in the catalog or, for a mark, whose edge is."""
    ids = _assets_of(links)
    present = set(Entry.objects.at(moment).filter(asset_id__among=ids).values_list("asset_id", flat=True))
    edges = Edge.objects.at(moment).filter(source_id__among=ids, target_id__among=ids, via_id__among=ids)
    imported = set(edges.values_list("source_id", "target_id", "via_id", "kind"))
    return {
        it.id
        for it in links
        if (
            (it.source, it.target, it.via, it.kind) in imported
            if it.via
            else {it.source, it.target} <= present
        )
    }


def describe_links(links: Sequence[ManualLink], moment: Moment) -> list[dict[str, Any]]:
    ids, effective = _assets_of(links), in_effect(links, moment)
    present = load_assets(ids, moment)
    assets = last_known(ids - present.keys()) | present
    return [
        {
            **{name: getattr(link, name) for name in ("id", "author", "reason")},
            **{end: (id := getattr(link, end)) and assets[id].as_json() for end in ManualLink.asset_fields},
            "kind": Kind(link.kind).word,
            "time": link.written.time,
            "in_effect": link.id in effective,
        }
        for link in links
    ]


def _assets_of(links: Sequence[ManualLink]) -> set[int]:
    return {getattr(link, end) for link in links for end in ManualLink.asset_fields} - {None}
