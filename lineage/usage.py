"""What a process reads, writes and calls, and which processes read and write stored data."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from catalog.asset_types import STORED, Part
from catalog.assets import AssetView, all_below, load_assets
from catalog.claims import Standing
from catalog.models import Claim, Entry
from catalog.versioning import Moment
from lineage.gaps import describe_gaps, gaps_marked_on, gaps_of_processes, gaps_of_step
from lineage.models import Edge, Gap, ManualLink
from lineage.processes import made_by, with_inner_steps
from lineage.vocabulary import Kind, Level

DECLARED_TYPES = ("table", "view", "procedure", "synonym", "database_link")
USUAL_LIMIT = 200
EDGES_TRIED_PER_USE = 10


def usage(asset: AssetView, moment: Moment, limit: int = USUAL_LIMIT) -> dict[str, Any]:
    """No list is longer than `limit`, since 50,000 jobs may read one table. `more` names those cut short."""
    concerning, gaps = _concerning(asset, moment)
    edges, enough = Edge.objects.at(moment), limit + 1
    pairs = {
        name: _uses(asset, edges.filter(concerning[end]).exclude(kind=other_kind), end, enough)
        for name, end, other_kind in (("reads", "source", Kind.ORIGIN), ("writes", "target", Kind.READS))
    }
    calls = edges.filter(kind=Kind.CONTROL)
    own_rows = edges.filter(kind__in=(Kind.ROWS, Kind.INDIRECT), target_id=asset.id, via_id=asset.id)
    lists = {
        "built_from": _first(own_rows.filter(source__part=Part.STORE), "source_id", enough),
        **_drawn(asset, moment),
        "calls": _first(calls.filter(source_id=asset.id), "target_id", enough),
        "called_by": _first(calls.filter(target_id=asset.id), "source_id", enough),
        "defines": _first(_declared_by(asset, moment), "asset_id", enough),
    }
    paired = (id for its in pairs.values() for pair in its for id in pair)
    assets = load_assets([*paired, *(id for ids in lists.values() for id in ids)], moment)

    def uses(its: Iterable[tuple[int, int]]) -> list[dict[str, Any]]:
        ordered = sorted(its, key=lambda pair: (assets[pair[0]].path, assets[pair[1]].path))
        return [{"job": assets[via].as_json(), "store": assets[store].as_json()} for via, store in ordered]

    def listed(ids: set[int]) -> list[dict[str, Any]]:
        return [assets[id].as_json() for id in sorted(ids & assets.keys(), key=lambda id: assets[id].path)]

    found = {
        **{name: uses(its) for name, its in pairs.items()},
        **{name: listed(ids) for name, ids in lists.items()},
        "gaps": describe_gaps(sorted(gaps, key=lambda gap: (-gap.blocks, gap.id))[:enough], moment),
    }
    more = [name for name, its in found.items() if len(its) > limit]
    return {name: its[:limit] for name, its in found.items()} | {"more": more}


def _first(rows: QuerySet[Any], column: str, count: int) -> set[int]:
    return set(rows.values_list(column, flat=True).distinct()[:count])


def _uses(asset: AssetView, edges: QuerySet[Edge], end: str, enough: int) -> set[tuple[int, int]]:
    """Pairs of a process and a store."""
    if asset.part not in STORED:
        rows = edges.filter(**{f"{end}__part__in": STORED}).distinct()
        found = rows.values_list("via_id", f"{end}_id", f"{end}__part", f"{end}__parent_id")
        pairs = {(via, id if part == Part.STORE else parent) for via, id, part, parent in found}
        return set(sorted(pairs)[:enough])
    # PostgreSQL reads every edge for a DISTINCT, and a hub's first few edges already name enough.
    most = enough * EDGES_TRIED_PER_USE
    tried = list(edges.order_by(f"{end}_id").values_list("via_id", flat=True)[:most])
    users = set(tried)
    if len(tried) == most and len(users) < enough:
        users = _first(edges, "via_id", enough)
    store = asset.parent if asset.parent and asset.part == Part.MEMBER else asset
    return {(via, store.id) for via in sorted(users)[:enough]}


def _declared_by(asset: AssetView, moment: Moment) -> QuerySet[Claim]:
    if asset.part in STORED:
        return Claim.objects.none()
    claims = Claim.objects.at(moment).filter(standing=Standing.DEFINES)
    own = Claim.objects.at(moment).filter(asset_id=asset.id, document__subject_id=asset.id)
    return claims.filter(document_id__in=own.values("document_id"), type__in=DECLARED_TYPES)


def _drawn(asset: AssetView, moment: Moment) -> dict[str, set[int]]:
    """The far ends of the links that stewards drew. One between whole tables bears on each column."""
    links, ends = ManualLink.objects.at(moment).filter(via=None), {}
    own = all_below([asset.id], moment) if asset.part in STORED else set()
    table = [asset.parent.id] if asset.parent and asset.part == Part.MEMBER else []
    for name, near, far in (("linked_from", "target", "source"), ("linked_to", "source", "target")):
        touching = Q(**{f"{near}__among": own}) | Q(**{f"{near}__among": table}, kind=Kind.DIRECT)
        ends[name] = set(links.filter(touching).values_list(far, flat=True))
    return ends


def _concerning(asset: AssetView, moment: Moment) -> tuple[dict[str, Q], list[Gap]]:
    """The edges that concern the asset, by the end that is stored data; and its gaps."""
    if asset.part in (Part.PROCESS, Part.STEP):
        is_step = asset.part == Part.STEP
        makers = with_inner_steps(asset.id, moment) if is_step else [asset.id]
        own = made_by(makers, moment, "step" if is_step else "via") & Q(levels__in=Level.STAGE.stored_as)
        gaps = gaps_of_step(asset, moment) if is_step else gaps_of_processes([asset.id], moment)
        concerning = {"source": own, "target": own}
        # A linking rule may make the process itself an end of edges.
        for far, near in (("source", "target_id"), ("target", "source_id")):
            linked = Q(**{near: asset.id}, kind=Kind.DIRECT)
            if Edge.objects.at(moment).filter(linked).exists():
                concerning[far] = own | linked
        return concerning, gaps
    columns = Entry.objects.at(moment).filter(holder_id=asset.id).values_list("asset_id", flat=True)
    ids = [asset.id, *(columns if asset.part in (Part.STORE, Part.STREAM) else ())]
    holder = [asset.parent.id] if asset.parent and asset.part in (Part.MEMBER, Part.VALUE) else []
    concerning = {end: Q(**{f"{end}_id__among": ids}) for end in ("source", "target")}
    return concerning, list(gaps_marked_on([*ids, *holder], moment, indirect=False))
