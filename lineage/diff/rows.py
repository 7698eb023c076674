"""Reads what differs between two moments, by the indexes on the revisions that added and removed rows."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Q, QuerySet

from catalog.asset_types import ASSET_TYPES, STORED, Part, is_custom, types_playing
from catalog.models import Claim, DocumentVersion, Entry, playing
from catalog.versioning import Moment, VersionedManager
from lineage.diff.changes import Change, EdgeChange, EdgeKey, Focus, Span, as_lines, differences
from lineage.diff.flows import End, Flow
from lineage.models import Edge, Gap, ManualLink
from lineage.vocabulary import Cause, Kind, Level

OUTER = playing(Part.STORE, Part.MEMBER, Part.PROCESS) | Q(type__in=("synonym", "database_link"))
INNER = types_playing(Part.STEP, Part.STREAM, Part.VALUE)
# The attributes that bear on lineage. The rest are places on a canvas, dates, prose, or the values of runs.
MEANINGFUL = (
    "data_type",
    "nullable",
    "key",
    "kind",
    "stage_type",
    "container",
    "target",
    "excluded",
    "constraint",
)
# These show in the names of assets, and come and go with runs.
NAMING_GAPS = (
    Cause.UNRESOLVED_PARAMETER,
    Cause.MISSING_SCHEMA,
    Cause.MISSING_CONNECTION,
    Cause.UNMAPPED_CONNECTION,
)
FLOW_COLUMNS = [
    *(f"{end}{column}" for end in ("source", "target") for column in ("_id", "__part", "__parent_id")),
    *Flow._fields[2:],
]
Described = dict[int, dict[str, str]]


def _differing(span: Span, rows: VersionedManager[Any], columns: str, where: Q) -> set[Any]:
    return {
        row
        for side in span.differing(rows)
        for row in side.filter(where).values_list(*columns.split()).iterator()
    }


def _in_documents(focus: Focus | None) -> Q:
    return Q(document_id__among=focus.documents) if focus else Q()


def touched_assets(span: Span, focus: Focus | None) -> set[int]:
    """What lies inside a job that was added or retired goes without saying."""
    where = OUTER & (Q(asset_id__among=focus.assets) if focus else Q())
    outer = _differing(span, Entry.objects, "asset_id", where)
    lasting = {id for (id,) in _differing(span, Claim.objects, "document_id", _in_documents(focus))}
    for moment in span:
        versions = DocumentVersion.objects.at(moment).filter(document_id__among=lasting)
        lasting = set(versions.values_list("document_id", flat=True))
    inner = _differing(span, Claim.objects, "asset_id", Q(type__in=INNER, document_id__among=lasting))
    return {id for (id,) in outer | inner}


def described(assets: Collection[int], moment: Moment) -> Described:
    entries = Entry.objects.at(moment).filter(asset_id__among=assets)
    found = {}
    for asset, type, virtual, text in entries.values_list("asset_id", "type", "virtual", "attributes"):
        attributes = json.loads(text)
        found[asset] = {"type": type, "defined": "no" if virtual else "yes"} | {
            name: "yes" if value is True else str(value)
            for name in MEANINGFUL
            if (value := attributes.get(name))
        }
        # A stage's properties are settings. Those of a model's assets are all that is known of them.
        if is_custom(type) or ASSET_TYPES[type].part in STORED:
            for it in attributes.get("properties", ()):
                found[asset].setdefault(it["name"], str(it["value"]))
        # Later statements with the same label are those of other instances.
        for statement in attributes.get("sql", ()):
            found[asset].setdefault(f"{statement['label']} SQL", statement["text"])
    return found


def touched_processes(span: Span, focus: Focus | None, also: Collection[int]) -> tuple[set[int], set[int]]:
    """Those with edges or gaps that differ, and every document that may hold edges of theirs."""
    pairs = {
        pair
        for model in (Edge, Gap)
        for pair in _differing(span, model.objects, "via_id document_id", _in_documents(focus))
    }
    processes = {via for via, _ in pairs} | set(also)
    documents = {document for _, document in pairs}
    for moment in span:
        claims = Claim.objects.at(moment).filter(asset_id__among=processes)
        documents.update(claims.values_list("document_id", flat=True))
    return processes, documents


def flows_of(
    processes: Collection[int], documents: Collection[int], in_detail: Collection[int], moment: Moment
) -> dict[int, set[Flow]]:
    edges = Edge.objects.at(moment).filter(document_id__among=documents)
    wanted = Q(via_id__among=in_detail) | Q(levels__in=Level.DATA.stored_as)
    flows = defaultdict(set)
    for via, *row in (
        edges.filter(wanted, via_id__among=processes).values_list("via_id", *FLOW_COLUMNS).iterator()
    ):
        flows[via].add(Flow(End(*row[:3]), End(*row[3:6]), *row[6:]))
    return flows


def gaps_of(documents: Collection[int], moment: Moment) -> dict[int, dict[tuple[str, str], str]]:
    gaps = Gap.objects.at(moment).filter(document_id__among=documents).exclude(cause__in=NAMING_GAPS)
    found: dict[int, dict[tuple[str, str], str]] = defaultdict(dict)
    for via, cause, subject, message in sorted(gaps.values_list("via_id", "cause", "subject", "message")):
        found[via][cause, subject] = message
    return found


def links_between(span: Span) -> QuerySet[ManualLink]:
    early, late = sorted(moment.time for moment in span)
    began = Q(valid_from__gt=early, valid_from__lte=late, valid_to__gt=late)
    return ManualLink.objects.filter(began | Q(valid_from__lte=early, valid_to__gt=early, valid_to__lte=late))


def link_changes(span: Span) -> Iterator[EdgeChange]:
    """An edge that a steward marks as wrong is removed, and comes back when the mark is withdrawn."""
    sides: dict[EdgeKey, list[dict[str, str] | None]] = defaultdict(lambda: [None, None])
    for link in links_between(span):
        stands_after = link.valid_from <= span.after.time < link.valid_to
        key = EdgeKey(link.source, link.target, Kind(link.kind), link.via)
        said = {"marked as wrong" if link.via else "reason": as_lines([link.reason]), "by": link.author}
        sides[key][stands_after] = said
    for key, (old, new) in sides.items():
        if old != new:
            change = Change.of(new, old) if key.via else Change.of(old, new)
            yield EdgeChange(change, key, differences(old or {}, new or {}), manual=True)
