"""Follows an asset that was merged into another, or renamed, to what it has become."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

from catalog.asset_types import Part
from catalog.assets import ids_by_key
from catalog.models import FIRST_CONCEPT, Asset, Entry, Redirect
from catalog.refs import key_under
from catalog.versioning import Moment

# Redirects may lead in a circle.
MOST_STEPS = 20
MOST_COMPARED = 20_000


def absent(assets: Iterable[int | None], when: Moment | int) -> set[int]:
    """Those of the imported assets that are not in the catalog."""
    ids = {id for id in assets if id and 0 < id < FIRST_CONCEPT}
    return ids.difference(
        Entry.objects.at(when).filter(asset_id__among=ids).values_list("asset_id", flat=True)
    )


def successors(gone: Collection[int], when: Moment | int) -> dict[int, int]:
    """What each asset that is not in the catalog has become, if anything."""
    found: dict[int, int] = {}
    under_way = {id: id for id in gone}
    for _ in range(MOST_STEPS):
        if not under_way:
            break
        steps = _steps(set(under_way.values()), when)
        unfinished = absent(steps.values(), when)
        reached = {id: steps[at] for id, at in under_way.items() if at in steps}
        under_way = {id: at for id, at in reached.items() if at in unfinished}
        found |= {id: at for id, at in reached.items() if at not in unfinished}
    return found | _groups_moved(set(gone) - found.keys(), when)


def leads_elsewhere(revision: int) -> bool:
    """False if every asset has the successor that it had before, or still has none.

    A way to a successor passes only what redirects name, and the columns of that.
    """
    span = revision - 1, revision
    if Redirect.objects.added_in(*span).exists() or Redirect.objects.removed_in(*span).exists():
        return True
    if not Redirect.objects.exists():
        return False
    came = set(Entry.objects.added_in(*span).values_list("asset_id", flat=True)[: MOST_COMPARED + 1])
    went = set(Entry.objects.removed_in(*span).values_list("asset_id", flat=True)[: MOST_COMPARED + 1])
    if max(len(came), len(went)) > MOST_COMPARED:
        return True
    changed = list(Asset.objects.filter(id__among=came ^ went).values_list("id", "parent_id", "part"))
    ids = {id for id, _, _ in changed} | {parent for _, parent, part in changed if part == Part.MEMBER}
    keys = list(Asset.objects.filter(id__among=ids).values_list("key", flat=True))
    return (
        any(part == Part.GROUP for _, _, part in changed)
        or Redirect.objects.filter(asset_id__among=ids).exists()
        or Redirect.objects.filter(old_key__among=keys).exists()
    )


def same_columns(tables: dict[int, int], columns: Iterable[int], when: Moment | int) -> dict[int, int]:
    """For columns of the tables that are keys, their namesakes in the tables that are values."""
    table_keys = dict(Asset.objects.filter(id__among=set(tables.values())).values_list("id", "key"))
    entries = Entry.objects.filter(asset_id__among=columns, asset__parent_id__among=tables).order_by("added")
    keys = {
        id: key_under(table_keys[tables[table]], type, name.casefold())
        for id, table, type, name in entries.values_list("asset_id", "asset__parent_id", "type", "name")
    }
    # A column that was renamed at once never had a row of its own.
    renamed = Redirect.objects.at(when).filter(old_key__among=keys.values())
    ids = dict(renamed.values_list("old_key", "asset_id")) | ids_by_key(keys.values())
    return {id: ids[key] for id, key in keys.items() if key in ids}


def _steps(gone: set[int], when: Moment | int) -> dict[int, int]:
    members = Asset.objects.filter(id__among=gone, part=Part.MEMBER)
    tables = _moved(absent(members.values_list("parent_id", flat=True), when), when)
    # A column goes where its table went, unless it was renamed itself.
    return same_columns(tables, gone, when) | _moved(gone, when)


def _groups_moved(gone: set[int], when: Moment | int) -> dict[int, int]:
    """A database or schema goes where its tables went, if all went to one."""
    held = dict(
        Asset.objects.filter(parent_id__among=gone, parent__part=Part.GROUP).values_list("id", "parent_id")
        if gone and Asset.objects.filter(id__among=gone, part=Part.GROUP).exists()
        else ()
    )
    if not held:
        return {}
    moved = successors(absent(held, when), when)
    holders = dict(Asset.objects.filter(id__among=moved.values()).values_list("id", "parent_id"))
    places = defaultdict(set)
    for old, new in moved.items():
        places[held[old]].add(holders[new])
    return {group: place for group, (place, *others) in places.items() if place and not others}


def _moved(assets: set[int], when: Moment | int) -> dict[int, int]:
    """An asset answers to its own key, and to those that a mapping or rename once led to it."""
    keys = defaultdict(list)
    own = Asset.objects.filter(id__among=assets).values_list("id", "key")
    once = (
        Redirect.objects.filter(asset_id__among=assets).order_by("old_key").values_list("asset_id", "old_key")
    )
    for id, key in (*own, *once):
        keys[id].append(key)
    every_key = {key for its in keys.values() for key in its}
    redirects = Redirect.objects.at(when).filter(old_key__among=every_key).order_by("-asset_id")
    entries = Entry.objects.at(when).filter(asset__key__among=every_key)
    leads = dict(redirects.values_list("old_key", "asset_id")) | dict(
        entries.values_list("asset__key", "asset_id")
    )
    # A name that it once had may have had another before.
    former = ids_by_key(every_key)
    found = {
        id: next(
            chain((leads[it] for it in its if it in leads), (former[it] for it in its[1:] if it in former)),
            id,
        )
        for id, its in keys.items()
    }
    return {id: other for id, other in found.items() if other != id}
