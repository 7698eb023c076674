"""Finds the imported assets that a glossary file names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from catalog.asset_types import Part
from catalog.assets import AssetView, load_in_order
from catalog.glossary.fields import IMPORTED
from catalog.models import Entry
from catalog.versioning import Moment
from catalog.words import search_name
from ingest.sources.glossary.rows import Reference

MOST_DOTS = 10
# IBM's references do not tell these apart.
_ALIKE = {"table": ("table", "view"), "view": ("table", "view")}
_IN_JOBS = (Part.STEP, Part.STREAM, Part.VALUE, Part.DESIGN)


def find_assets(references: Iterable[Reference], moment: Moment) -> dict[Reference, list[int]]:
    """All that fits each reference. Only a sole fit may be linked."""
    wanted = set(references)
    names = {
        search_name(type, name) for it in wanted for name in _last_names(it) for type in ("file", "table")
    }
    types = {type for it in wanted for type in _types(it)}
    entries = Entry.objects.at(moment).filter(search_name__among=names)
    if all(it.type for it in wanted):
        entries = entries.filter(type__among=types)
    by_tail = defaultdict(list)
    for asset in load_in_order(entries.values_list("asset_id", flat=True), moment) if wanted else ():
        for start in range(len(asset.path)):
            by_tail[_loose(".".join(asset.path[start:]))].append((asset, asset.path[start:]))
    return {it: _fitting(it, by_tail[_loose(".".join(it.path))]) for it in wanted}


def _types(reference: Reference) -> tuple[str, ...]:
    return _ALIKE.get(reference.type, (reference.type,)) if reference.type else IMPORTED


def _last_names(reference: Reference) -> list[str]:
    """A dot may part a typed path, or belong to its last name."""
    parts = reference.path[-1].rsplit(".", MOST_DOTS)
    return [".".join(parts[start:]) for start in range(len(parts))]


def _loose(name: str) -> str:
    return name.casefold().replace("\\", "/")


def _fitting(reference: Reference, near: list[tuple[AssetView, list[str]]]) -> list[int]:
    fits, dotted = [], ".".join(reference.path)
    # What people type may be dotted, or the tail of a path; IBM's jobs may lack their engine.
    is_typed = not reference.type or len(reference.path) == 1
    for asset, tail in near:
        is_whole = len(tail) == len(asset.path)
        if (
            asset.type in _types(reference)
            and (is_whole or (len(tail) > 1 and (is_typed or reference.type == "job")))
            and (len(reference.path) == 1 or list(map(_loose, tail)) == list(map(_loose, reference.path)))
            and (reference.type or asset.part not in _IN_JOBS)
            # Unix paths keep their case.
            and all(name in dotted for name in tail if name.startswith("/"))
        ):
            fits.append((is_whole and asset.path == list(reference.path), asset.id))
    return [id for is_exact, id in fits if is_exact] or [id for _, id in fits]
