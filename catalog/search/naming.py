"""Finds the assets that a dotted name means, with no guessing."""

from __future__ import annotations

import re

from catalog.asset_types import ASSET_TYPES, Part
from catalog.assets import AssetView, load_in_order
from catalog.models import Entry, Note, playing
from catalog.versioning import Moment
from catalog.words import search_name

BACKSTAGE = playing(Part.STEP, Part.STREAM, Part.VALUE, Part.DESIGN)
MOST_REVISIONS = 50


def named(name: str, moment: Moment) -> list[AssetView]:
    """The assets whose path ends with the name. Stored data hides concepts, and both hide link columns."""
    if by_id := re.fullmatch(r"id:(\d{1,15})", name):
        return load_in_order([int(by_id[1])], moment)
    last_parts = _last_parts(name)
    entries = Entry.objects.at(moment).filter(search_name__among=last_parts)
    tail = re.compile(rf"(?:^|[./]){re.escape(_slashed(name))}$")
    ids = entries.values_list("asset_id", flat=True)
    names = Note.objects.at(moment).filter(field="name", search_name__among=last_parts)
    concepts = names.values_list("subject", flat=True)
    for group in (ids.exclude(BACKSTAGE), concepts, ids):
        candidates = load_in_order(group, moment)
        if matches := [asset for asset in candidates if tail.search(_slashed(asset.dotted))]:
            whole_parts = [asset for asset in matches if _ends_with_parts(asset, name)]
            matches = whole_parts or matches
            as_spelled = [asset for asset in matches if asset.dotted == name]
            return sorted(
                as_spelled or matches, key=lambda asset: (ASSET_TYPES[asset.type].search_rank, asset.path)
            )
    return []


def retired_named(name: str, moment: Moment) -> list[tuple[AssetView, int]]:
    """For a name that nothing has now: what last had it, and the revision that took that away."""
    ended = Entry.objects.filter(search_name__among=_last_parts(name), removed__lte=moment.revision)
    for revision in ended.order_by("-removed").values_list("removed", flat=True).distinct()[:MOST_REVISIONS]:
        if found := named(name, moment._replace(revision=revision - 1)):
            return [(asset, revision) for asset in found]
    return []


def _last_parts(name: str) -> set[str]:
    # Names hold dots too ("sales.csv"), so the last part may start after any of them.
    starts = [0, *(dot.end() for dot in re.finditer(r"\.", name))]
    return {search_name(as_type, name[start:]) for start in starts for as_type in ("file", "table")}


def _slashed(text: str) -> str:
    return text.casefold().replace("\\", "/")


def _ends_with_parts(asset: AssetView, name: str) -> bool:
    return any(_slashed(".".join(asset.path[start:])) == _slashed(name) for start in range(len(asset.path)))
