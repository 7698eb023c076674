"""Assignments to assets that have not arrived. Each waits as a note on its concept."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from django.utils import timezone

from catalog.asset_types import is_custom
from catalog.glossary import editing
from catalog.glossary.changes import Change, Invalid, changes_of, standing_values
from catalog.glossary.fields import AWAITED, CUSTOM, Field, Sort, awaited_title, fields_at
from catalog.models import Edit, Note
from catalog.versioning import Moment
from ingest.glossary.finding import find_assets
from ingest.sources.glossary.cells import join_path, split_path
from ingest.sources.glossary.rows import Reference

_TEXT = re.compile(r"([^\n]+):\n(\w+|custom\.\w+\.[^:\n]+):? (.+)", re.DOTALL)


class Awaited(NamedTuple):
    field: Field
    # The asset's field will name the concept, as with a term; else the concept's names the asset.
    inverse: bool
    asset: Reference

    @property
    def text(self) -> str:
        """People read it, in drafts and exports."""
        # A custom type's name may hold spaces.
        type = f"{self.asset.type}:" if is_custom(self.asset.type) else self.asset.type or "asset"
        return f"{_title(self.field, self.inverse)}:\n{type} {join_path(self.asset.path)}"

    def link(self, concept: int, asset: int) -> tuple[int, str, int]:
        return (asset, self.field.name, concept) if self.inverse else (concept, self.field.name, asset)


def _title(field: Field, inverse: bool) -> str:
    if field.name.startswith(CUSTOM):
        return awaited_title(field.label, inverse)
    return field.inverse if inverse else field.label


def parse_awaited(text: str, fields: Mapping[str, Field]) -> Awaited | None:
    if (found := _TEXT.fullmatch(text)) and (path := split_path(found[3])):
        for field in fields.values():
            for inverse in (True, False) if field.sort == Sort.ASSET else ():
                if _title(field, inverse) == found[1]:
                    return Awaited(field, inverse, Reference("" if found[2] == "asset" else found[2], path))
    return None


def _arrived(notes: Iterable[tuple[int, str]], moment: Moment) -> Iterator[tuple[Change, Change]]:
    """For each note whose asset is here: the change that ends it, and the one that links."""
    fields = fields_at(moment)
    waiting = [(id, text, it) for id, text in notes if (it := parse_awaited(text, fields))]
    found = find_assets((it.asset for _, _, it in waiting), moment)
    for concept, text, awaited in waiting:
        if len(assets := found[awaited.asset]) == 1:
            subject, field, target = awaited.link(concept, assets[0])
            yield Change(concept, AWAITED, (text,), ()), Change(subject, field, (), (target,))


def link_awaited(revision: int) -> None:
    """It needs no review, since the assignment has had one."""
    notes = Note.objects.standing()
    waiting = notes.filter(field=AWAITED, subject__in=notes.filter(field="name").values("subject"))
    moment = Moment(revision, timezone.now())
    if not (pairs := list(_arrived(waiting.values_list("subject", "text"), moment))):
        return
    fields, held = fields_at(moment), standing_values(link.subject for _, link in pairs)
    # A field with one value keeps what it has been given since.
    free = {
        link if fields[link.field].many else link[:2]: (ending, link)
        for ending, link in pairs
        if fields[link.field].many or not held[link[:2]]
    }
    pairs = [pair for pair in pairs if fields[pair[1].field].many or pair in free.values()]
    reason, editor = f"Revision {revision} has assets that were awaited.", editing.Editor("", True, True)
    while pairs:
        try:
            editing.submit([change for pair in pairs for change in pair], editor, reason)
            return
        except Invalid as invalid:
            unfit = {problem[:2] for problem in invalid.problems}
            rest = [pair for pair in pairs if pair[1][:2] not in unfit]
            pairs = rest if len(rest) < len(pairs) else []


def undoing_import(edit: Edit, moment: Moment) -> list[Change]:
    """With the links that its awaited assets have got since."""
    changes = changes_of(edit.id)
    notes = [(it.subject, str(text)) for it in changes if it.field == AWAITED for text in it.after]
    linked = Note.objects.standing().filter(edit__author="", edit__gt=edit.id, target__isnull=False)
    ours = set(linked.values_list("subject", "field", "target"))
    links = [it for _, it in _arrived(notes, moment) if (it.subject, it.field, *it.after) in ours]
    return [change.reversed() for change in (*changes, *links)]
