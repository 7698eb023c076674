"""What a process reads and writes, and which processes read and write stored data."""

from typing import Any

from django.db.models import Q

from catalog.asset_types import Part
from catalog.assets import AssetView, load_assets
from catalog.models import Claim, Entry
from lineage.gaps import describe_gaps, gaps_marked_on, gaps_of_processes, gaps_of_step
from lineage.models import Edge, Gap


def usage(asset: AssetView, revision: int) -> dict[str, Any]:
    edges = Edge.objects.at(revision)
    if asset.part in (Part.PROCESS, Part.STEP):
        documents = Claim.objects.at(revision).filter(asset_id=asset.id).values("document_id")
        is_step = asset.part == Part.STEP
        own = Q(document_id__in=documents) & (Q(step_id=asset.id) if is_step else Q(via_id=asset.id))
        concerning = {"source": own, "target": own}
        gaps: list[Gap] = (
            gaps_of_step(asset, revision) if is_step else gaps_of_processes([asset.id], revision)
        )
    else:
        columns = Entry.objects.at(revision).filter(holder_id=asset.id).values_list("asset_id", flat=True)
        ids = [asset.id, *(columns if asset.part in (Part.STORE, Part.STREAM) else ())]
        concerning = {end: Q(**{f"{end}_id__among": ids}) for end in ("source", "target")}
        holder = [asset.parent.id] if asset.parent and asset.part in (Part.MEMBER, Part.VALUE) else []
        gaps = list(gaps_marked_on([*ids, *holder], revision, indirect=False))

    pairs = {}
    for end, condition in concerning.items():
        rows = edges.filter(condition, **{f"{end}__part__in": (Part.STORE, Part.MEMBER)})
        found = rows.values_list("via_id", f"{end}_id", f"{end}__part", f"{end}__parent_id").distinct()
        pairs[end] = {(via, id if part == Part.STORE else parent) for via, id, part, parent in found}
    assets = load_assets((id for its in pairs.values() for pair in its for id in pair), revision)

    def uses(end: str) -> list[dict[str, Any]]:
        ordered = sorted(pairs[end], key=lambda pair: (assets[pair[0]].path, assets[pair[1]].path))
        return [{"job": assets[via].as_json(), "store": assets[store].as_json()} for via, store in ordered]

    return {"reads": uses("source"), "writes": uses("target"), "gaps": describe_gaps(gaps, revision)}
