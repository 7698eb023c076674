"""Publishes changes, or keeps them as a draft for review. Forms, the API and imports all come here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.contrib.auth import get_user_model
from django.db import connection
from django.utils import timezone

from catalog.bulk import insert, one_editor
from catalog.glossary.changes import (
    Change,
    Invalid,
    Problem,
    Value,
    changes_of,
    differences,
    standing_values,
    values_of,
)
from catalog.glossary.checking import checked
from catalog.glossary.fields import CUSTOM
from catalog.models import FIRST_CONCEPT, Concept, Draft, DraftChange, DraftStatus, Edit, Note
from catalog.moments import now
from catalog.redirects import absent, successors
from catalog.search.index import index_values
from catalog.versioning import END_OF_TIME, Moment

STEWARDS_FOR_REVIEW = 2
NOTE_COLUMNS = ("subject", "field", "text", "target", "search_name", "text_key")


class Forbidden(Exception):
    pass


class Editor(NamedTuple):
    name: str
    is_admin: bool = False
    # Only an admin may pass review by.
    publishes: bool = False


@dataclass
class Submitted:
    """Neither an edit nor a draft, when nothing would change."""

    edit: Edit | None = None
    draft: Draft | None = None
    # The id that each new concept got, by the negative one that stood for it.
    ids: dict[int, int] = field(default_factory=dict)


def review_is_on() -> bool:
    return (
        get_user_model()._default_manager.filter(role="steward", is_active=True).count()
        >= STEWARDS_FOR_REVIEW
    )


def submit(
    changes: Sequence[Change], editor: Editor, reason: str = "", new: Mapping[int, str] | None = None
) -> Submitted:
    """`new` gives a type to each negative id. It may raise `Invalid`, `Conflict` or `Forbidden`."""
    new = new or {}
    if editor.publishes and not editor.is_admin:
        raise Forbidden("Only an admin can publish without review.")
    with one_editor():
        changes = checked(_followed(changes), new)
        if not editor.is_admin and _define_attributes(changes, new):
            raise Forbidden("Only an admin can define custom attributes.")
        if not changes:
            return Submitted()
        made = [id for id in dict.fromkeys(change.subject for change in changes) if id < 0]
        concepts = Concept.objects.bulk_create([Concept(type=new[id]) for id in made], batch_size=1000)
        ids = {id: concept.asset_id for id, concept in zip(made, concepts, strict=True)}
        changes = [_with_ids(change, ids) for change in changes]
        if editor.publishes or not review_is_on():
            return Submitted(edit=_publish(changes, Edit(author=editor.name, reason=reason)), ids=ids)
        draft = Draft.objects.create(author=editor.name, reason=reason)
        DraftChange.objects.bulk_create(
            [DraftChange(draft=draft, **it._asdict()) for it in changes], batch_size=1000
        )
        return Submitted(draft=draft, ids=ids)


def decide(draft_id: int, status: DraftStatus, editor: Editor, comment: str = "") -> Draft:
    """Approves, rejects or withdraws an open draft."""
    with one_editor():
        draft = Draft.objects.get(id=draft_id)
        if draft.status != DraftStatus.OPEN:
            raise Invalid([Problem(0, "", f"This draft was already {draft.status} by {draft.decided_by}.")])
        if not editor.is_admin and (draft.author == editor.name) != (status == DraftStatus.WITHDRAWN):
            raise Forbidden(
                "A draft is approved or rejected by another steward, and withdrawn by its author."
            )
        if status == DraftStatus.APPROVED and (changes := checked(draft_changes(draft), {})):
            draft.edit = _publish(
                changes, Edit(author=draft.author, approver=editor.name, reason=draft.reason)
            )
        draft.status, draft.decided, draft.decided_by, draft.comment = (
            status,
            timezone.now(),
            editor.name,
            comment,
        )
        draft.save()
        return draft


def draft_changes(draft: Draft) -> list[Change]:
    return [as_change(row) for row in draft.changes.order_by("id")]


def as_change(row: DraftChange) -> Change:
    return Change(row.subject, row.field, tuple(row.before), tuple(row.after))


def undoing(edit: Edit) -> list[Change]:
    return [change.reversed() for change in changes_of(edit.id)]


def restoring(subject: int, edit: Edit) -> list[Change]:
    """What makes the asset as it was just after the edit. Comments stay."""
    then = values_of(Note.objects.at(Moment(0, edit.time)).filter(subject=subject))
    return [change for change in differences(standing_values([subject]), then) if change.field != "comments"]


def comment(subjects: Sequence[int], text: str, author: str) -> None:
    """A comment is nobody's approved word, so it needs no review."""
    with one_editor():
        checked([Change(subject, "comments", (), (text,)) for subject in subjects], {})
        Edit.objects.create(author=author).add(
            [Note(subject=id, field="comments", text=text) for id in subjects]
        )


def _followed(changes: Sequence[Change]) -> list[Change]:
    """An undo, or a page that was left open, may name an asset that has since become another."""
    named = (it for change in changes for it in change.assets)
    moved = successors(absent(named, moment := now()), moment)
    return [change.moved(moved) for change in changes] if moved else list(changes)


def _define_attributes(changes: Sequence[Change], new: Mapping[int, str]) -> bool:
    subjects = {change.subject for change in changes}
    known = Concept.objects.filter(type="attribute", id__among=[id - FIRST_CONCEPT for id in subjects])
    return any(new.get(id) == "attribute" for id in subjects) or known.exists()


def _with_ids(change: Change, ids: dict[int, int]) -> Change:
    def real(value: Value) -> Value:
        return ids.get(value, value) if isinstance(value, int) else value

    name = change.field
    if name.startswith(CUSTOM):
        name = f"{CUSTOM}{real(int(name.removeprefix(CUSTOM)))}"
    return Change(
        ids.get(change.subject, change.subject), name, change.before, tuple(map(real, change.after))
    )


def _publish(changes: Sequence[Change], edit: Edit) -> Edit:
    edit.save()
    gone = {(it.subject, it.field, value) for it in changes for value in set(it.before) - set(it.after)}
    standing = Note.objects.standing().filter(subject__among={subject for subject, _, _ in gone})
    ended = [note.id for note in standing if (note.subject, note.field, note.target or note.text) in gone]
    edit.end(Note.objects.filter(id__among=ended))
    # An import brings many, and model instances would take most of its time.
    added = [(it.subject, it.field, value) for it in changes for value in it.after if value not in it.before]
    keys = index_values((field, value) for _, field, value in added)
    dates = [connection.ops.adapt_datetimefield_value(it) for it in (edit.time, END_OF_TIME)]
    rows = (
        (edit.id, *dates, subject, field, *(("", value) if isinstance(value, int) else (value, None)), *its)
        for (subject, field, value), its in zip(added, keys, strict=True)
    )
    insert(Note, ("edit_id", "valid_from", "valid_to", *NOTE_COLUMNS), rows)
    return edit
