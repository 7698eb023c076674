"""Keeps what people wrote with its asset through merges and renames.

A row belongs to the asset that it was written on. While that asset is merged into another, the row is ended,
and one on the other stands for it. So it goes back when the mapping is removed, and once a person takes it
away, nothing is left to carry.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Max, Q
from django.utils import timezone

from catalog.assets import ids_by_key
from catalog.glossary.changes import Change
from catalog.glossary.describing import Names
from catalog.glossary.editing import as_change
from catalog.glossary.fields import fields_at
from catalog.models import DocumentVersion, DraftChange, DraftStatus, Edit, Entry, Note, Redirect, Revision
from catalog.redirects import MOST_STEPS, absent, leads_elsewhere, same_columns, successors
from catalog.versioning import ADDED_LATER, Dated, Moment

BOOKKEEPING = {"id", *(field.attname for field in Dated._meta.fields)}
Values = dict[str, Any]


class Carried(NamedTuple):
    """A row as it was written, the one that now stands for it, and what that one should hold."""

    original: Dated
    standing: Dated
    values: Values


def carry_notes(revision: int) -> None:
    carrier = Carrier(Moment(revision, timezone.now()))
    carrier.copy_to_new_names()
    since = None if leads_elsewhere(revision) else _last_carried(revision)
    for model in apps.get_models():
        if issubclass(model, Dated):
            carrier.move(model, since)
    carrier.move_drafts()


def _last_carried(revision: int) -> datetime | None:
    """When the last revision with a new document was published, unless it is pruned."""
    earlier = DocumentVersion.objects.filter(ADDED_LATER, added__lt=revision)
    last = earlier.aggregate(last=Max("added"))["last"] or 1
    return Revision.objects.filter(id=last).values_list("published", flat=True).first()


class Carrier:
    def __init__(self, moment: Moment) -> None:
        self._moment, self._edits = moment, dict[str, Edit]()
        self._single = {name: it.label for name, it in fields_at(moment).items() if not it.many}

    def copy_to_new_names(self) -> None:
        """Once for each rename. The old name may stay in the catalog, or return, so it keeps its own."""
        if not (renamed := self._first_renamed()):
            return
        notes = Note.objects.standing()
        for _ in range(MOST_STEPS):
            copies = [
                Carried(it, it, _values(it) | {end: renamed.get(at, at) for end, at in _ends(it).items()})
                for it in notes.filter(_naming(Note, renamed)).order_by("id")
            ]
            present = list(notes.filter(subject__among={it.values["subject"] for it in copies}))
            held = {self._slot(_values(it), it) for it in present}
            fresh = {self._slot(it.values, it.original): it for it in copies}
            rows = [_row(it) for slot, it in fresh.items() if slot not in held]
            if not rows:
                return
            self._edit("brought this from its former name").add(rows)

    def move(self, model: type[Dated], since: datetime | None) -> None:
        """With `since`, rows from before then are known to need no first move."""
        standing = doubtful = model.objects.standing()
        if since:
            edits = Edit.objects.filter(time__gte=since).values_list("id", flat=True)
            doubtful = standing.filter(edit_id__among=list(edits))
        noted = chain.from_iterable(doubtful.values_list(*model.asset_fields))
        moved = successors(absent(noted, self._moment), self._moment)
        # Apart, so that each has an index.
        found = {
            *standing.filter(origins__isnull=False),
            *(standing.filter(_naming(model, moved)) if moved else ()),
        }
        if not (rows := sorted(found, key=lambda row: row.pk)):
            return
        originals = model.objects.filter(pk__among=[id for row in rows for id in row.origins or ()])
        by_id = {row.pk: row for row in (*originals, *rows)}
        pairs = [(by_id[id], row) for row in rows for id in row.origins or [row.pk]]
        places = self._places(id for pair in pairs for row in pair for id in _ends(row).values())
        carried = [Carried(first, row, _values(first) | _placed(first, row, places)) for first, row in pairs]

        owner = model.asset_fields[0]
        beside = standing.filter(**{f"{owner}__among": {it.values[owner] for it in carried}}).order_by("pk")
        residents = list(beside.exclude(pk__among=[row.pk for row in rows]))
        carried += [Carried(row, row, _values(row)) for row in residents]
        if model is Note:
            self._demote_rivals(carried)
        self._rewrite(model, [*rows, *residents], carried)

    def move_drafts(self) -> None:
        rows = list(DraftChange.objects.filter(draft__status=DraftStatus.OPEN))
        pairs = [(_as_drafted(row), as_change(row)) for row in rows]
        places = self._places(id for pair in pairs for change in pair for id in change.assets)
        changed = []
        for row, (drafted, current) in zip(rows, pairs, strict=True):
            homes = zip(drafted.assets, current.assets, strict=True)
            change = drafted.moved({home: places.get(home) or places.get(at, at) for home, at in homes})
            if change != current:
                row.subject, _, row.before, row.after = change
                row.as_written = drafted.subject, drafted.before, drafted.after
                changed.append(row)
        DraftChange.objects.bulk_update(changed, ["subject", "before", "after", "as_written"], batch_size=500)

    def _first_renamed(self) -> dict[int, int]:
        when, renames = self._moment, Redirect.objects.filter(is_rename=True)
        pairs = set(renames.filter(added=when.revision).values_list("old_key", "asset_id"))
        earlier = renames.filter(old_key__among={key for key, _ in pairs}, added__lt=when.revision)
        pairs -= set(earlier.values_list("old_key", "asset_id"))
        ids = ids_by_key(key for key, _ in pairs)
        renamed = {ids[key]: new for key, new in sorted(pairs) if key in ids}
        places = self._places(renamed.values())
        renamed = {old: places[new] for old, new in renamed.items() if new in places}
        columns = Entry.objects.filter(holder_id__among=renamed).values_list("asset_id", flat=True)
        namesakes = same_columns(renamed, set(columns), when)
        places = self._places(namesakes.values())
        return {old: places[new] for old, new in namesakes.items() if new in places} | renamed

    def _places(self, assets: Iterable[int | None]) -> dict[int, int]:
        """Where each is now. One that was retired is nowhere."""
        ids = set(filter(None, assets))
        gone = absent(ids, self._moment)
        return {id: id for id in ids - gone} | successors(gone, self._moment)

    def _demote_rivals(self, carried: list[Carried]) -> None:
        """Of two values for a field that takes one, the asset's own stays and the other is a comment."""
        held: dict[tuple[int, str], Values] = {}
        for _, standing, values in sorted(carried, key=_own_first):
            if (label := self._single.get(values["field"])) is None:
                continue
            now = _values(standing)
            stays_comment = (now["subject"], now["field"]) == (values["subject"], "comments")
            if stays_comment or held.setdefault((values["subject"], values["field"]), values) != values:
                target = values["target"]
                text = Names([target], self._moment).asset(target).name if target else values["text"]
                values.update(field="comments", text=f"{label}: {text}", target=None, text_key=None)

    def _rewrite(self, model: type[Dated], rows: list[Dated], carried: list[Carried]) -> None:
        groups = defaultdict(list)
        for it in sorted(carried, key=_own_first):
            groups[_identity(it.values, it.original)].append(it)
        present = {_identity(_values(row), row): row for row in rows}
        added, kept = [], set()
        for identity, group in groups.items():
            row = present.get(identity) or _row(group[0])
            origins = sorted({it.original.pk for it in group})
            if row.pk is None:
                row.origins = origins
                added.append(row)
            elif origins != (row.origins or [row.pk]):
                model.objects.filter(pk=row.pk).update(origins=origins)
            kept.add(row.pk)
        # Two edits, so that undoing the arrival only takes it away.
        if ended := [row.pk for row in rows if row.pk not in kept]:
            self._edit("moved this to another asset").end(model.objects.filter(pk__among=ended))
        if added:
            self._edit("brought this from another asset").add(added)

    def _slot(self, values: Values, row: Dated) -> tuple[Any, ...]:
        is_single = values["field"] in self._single
        return (values["subject"], values["field"]) if is_single else _identity(values, row)

    def _edit(self, deed: str) -> Edit:
        if deed not in self._edits:
            reason = f"A merge or rename in revision {self._moment.revision} {deed}."
            self._edits[deed] = Edit.objects.create(author="", reason=reason, time=self._moment.time)
        return self._edits[deed]


def _values(row: Dated) -> Values:
    return {it.attname: getattr(row, it.attname) for it in row._meta.fields if it.attname not in BOOKKEEPING}


def _ends(row: Dated) -> Values:
    return {end: getattr(row, end) for end in row.asset_fields}


def _naming(model: type[Dated], assets: Iterable[int]) -> Q:
    return Q(*((f"{end}__among", list(assets)) for end in model.asset_fields), _connector=Q.OR)


def _placed(original: Dated, standing: Dated, places: dict[int, int]) -> Values:
    """It stays where it is while the asset that it was written on is retired."""
    now, homes = _ends(standing), _ends(original)
    placed = {end: places.get(home) or places.get(now[end], now[end]) or home for end, home in homes.items()}
    # A link between two names of one table would lead from it to itself, so it lapses.
    return placed if len(set(placed.values())) >= len(set(homes.values())) else homes


def _identity(values: Values, row: Dated) -> tuple[Any, ...]:
    # Two people may well make the same comment.
    return *values.values(), values.get("field") == "comments" and (row.first_edit_id or row.edit_id)


def _own_first(it: Carried) -> tuple[bool, bool, int]:
    return it.values != _values(it.original), it.values != _values(it.standing), it.original.pk


def _row(it: Carried) -> Dated:
    first = it.original
    return type(first)(**it.values, first_edit_id=first.first_edit_id or first.edit_id)


def _as_drafted(row: DraftChange) -> Change:
    subject, before, after = row.as_written or (row.subject, row.before, row.after)
    return Change(subject, row.field, tuple(before), tuple(after))
