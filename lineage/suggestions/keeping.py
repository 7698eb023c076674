"""Keeps the glossary's spellings between requests, since working them out takes longer than a page may."""

from __future__ import annotations

from datetime import datetime

from catalog.models import FIRST_CONCEPT, Concept, Edit, Note
from catalog.versioning import Moment
from lineage.suggestions.names import FIELDS, Vocabulary

# An edit's id, and the time that tells it from its namesake in a restored catalog.
Stamp = tuple[int, datetime]
_kept: tuple[Stamp, Vocabulary] | None = None


def vocabulary_at(moment: Moment) -> Vocabulary:
    global _kept
    last = Edit.objects.filter(time__lte=moment.time).order_by("-id").values_list("id", "time").first()
    if last is None:
        return Vocabulary(moment)
    kept = _kept
    _kept = kept = last, kept[1] if kept and _still_holds(kept[0], last) else Vocabulary(moment)
    return kept[1]


def _still_holds(then: Stamp, now: Stamp) -> bool:
    if then == now:
        return True
    if then[0] >= now[0] or not Edit.objects.filter(id=then[0], time=then[1]).exists():
        return False
    notes, since = Note.objects.filter(field__in=FIELDS), (then[0] + 1, now[0])
    subjects = [
        subject - FIRST_CONCEPT
        for edit in ("edit", "ended_by")
        for subject in notes.filter(**{f"{edit}__id__range": since}).values_list("subject", flat=True)
    ]
    return not Concept.objects.filter(id__among=subjects, type="term").exists()
