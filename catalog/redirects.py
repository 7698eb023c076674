"""Follows an asset that was merged into another, for old addresses and for what people wrote."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.apps import apps
from django.db.models import Q

from catalog.models import Asset, Edit, Entry, Note, Redirect
from catalog.versioning import Dated, Moment

BOOKKEEPING = {"id", *(field.attname for field in Dated._meta.fields)}


def successors(gone: Collection[int], when: Moment | int) -> dict[int, int]:
    """What each asset that is not in the catalog has become, if anything."""
    parents = dict(Asset.objects.filter(id__among=gone).values_list("id", "parent_id"))
    moved = _moved({*parents, *filter(None, parents.values())}, when)
    # A column goes where its table went.
    tables = {id: moved[parent] for id, parent in parents.items() if parent in moved and id not in moved}
    last_names = Entry.objects.filter(asset_id__among=tables).order_by("added")
    columns = Entry.objects.at(when).filter(holder_id__among=set(tables.values()))
    by_name = {(it.holder_id, it.name.casefold()): it.asset_id for it in columns}
    for id, name in dict(last_names.values_list("asset_id", "name")).items():
        if column := by_name.get((tables[id], name.casefold())):
            moved[id] = column
    return {id: moved[id] for id in gone if id in moved}


def _moved(assets: set[int], when: Moment | int) -> dict[int, int]:
    """An asset answers to its own key, and to those that a mapping once led to it."""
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
    found = {id: next((leads[key] for key in its if key in leads), id) for id, its in keys.items()}
    return {id: other for id, other in found.items() if other != id}


def carry_notes(revision: int) -> None:
    """Copies what people wrote about the assets that this revision merged away. The originals stay."""
    written = [model for model in apps.get_models() if issubclass(model, Dated)]
    noted: set[int] = set()
    for model in written:
        for name in model.asset_fields:
            noted.update(filter(None, model.objects.standing().values_list(name, flat=True).distinct()))
    ended = set(
        Entry.objects.filter(asset_id__among=noted, removed=revision).values_list("asset_id", flat=True)
    )
    alive = Entry.objects.at(revision).filter(asset_id__among=ended).values_list("asset_id", flat=True)
    if moved := successors(ended.difference(alive), revision):
        edit = Edit.objects.create(author="", reason=f"Revision {revision} merged its asset into another.")
        for model in written:
            edit.add([model(**values) for values in _copies(model, moved)])


def _copies(model: type[Dated], moved: dict[int, int]) -> list[dict[str, Any]]:
    def rows_naming(assets: Collection[int]) -> list[dict[str, Any]]:
        naming = Q(*((f"{name}__among", assets) for name in model.asset_fields), _connector=Q.OR)
        return list(model.objects.standing().filter(naming).order_by("id").values(*names))

    names = [field.attname for field in model._meta.fields if field.attname not in BOOKKEEPING]
    present = rows_naming(set(moved.values()))
    seen = {tuple(row.values()) for row in present}
    described = {row["subject"] for row in present if row.get("field") == "description"}
    copies = []
    for row in rows_naming(set(moved)):
        copy = row | {name: moved.get(row[name], row[name]) for name in model.asset_fields}
        # An asset has one description, so a second becomes a comment.
        if model is Note and copy["field"] == "description" and tuple(copy.values()) not in seen:
            copy["field"] = "comments" if copy["subject"] in described else "description"
            described.add(copy["subject"])
        if (values := tuple(copy.values())) not in seen:
            seen.add(values)
            copies.append(copy)
    return copies
