"""A change to one field of one asset. Forms, imports, drafts, history and undo are all lists of these."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import Q, QuerySet

from catalog.models import Note

# A text, or an asset's id.
Value = str | int
Values = dict[tuple[int, str], list[Value]]


class Change(NamedTuple):
    """Takes away what only `before` has, and adds what only `after` has.

    A field with one value must still hold `before`, or the change conflicts. A concept that is yet to be
    made has a negative id.
    """

    subject: int
    field: str
    before: tuple[Value, ...]
    after: tuple[Value, ...]

    def reversed(self) -> Change:
        return self._replace(before=self.after, after=self.before)

    @property
    def assets(self) -> list[int]:
        return [it for it in (self.subject, *self.before, *self.after) if isinstance(it, int)]

    def moved(self, places: Mapping[int, int]) -> Change:
        before, after = (
            tuple(places.get(it, it) if isinstance(it, int) else it for it in its)
            for its in (self.before, self.after)
        )
        return Change(places.get(self.subject, self.subject), self.field, before, after)


class Problem(NamedTuple):
    subject: int
    field: str
    message: str


class Invalid(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(" ".join(dict.fromkeys(problem.message for problem in problems[:5])))
        self.problems = problems


class Conflict(Exception):
    """Somebody else changed these first. Each has their value as `before`, and ours as `after`."""

    def __init__(self, changes: list[Change]) -> None:
        super().__init__("Somebody else has changed this in the meantime.")
        self.changes = changes


def values_of(notes: QuerySet[Note]) -> Values:
    values: Values = defaultdict(list)
    for subject, field, text, target in notes.order_by("id").values_list(
        "subject", "field", "text", "target"
    ):
        values[subject, field].append(target or text)
    return values


def standing_values(subjects: Iterable[int]) -> Values:
    return values_of(Note.objects.standing().filter(subject__among=subjects))


def differences(before: Values, after: Values) -> list[Change]:
    return [
        Change(*key, tuple(old), tuple(new))
        for key in dict.fromkeys([*after, *before])
        if set(old := before.get(key, [])) != set(new := after.get(key, []))
    ]


def changes_of(edit: int, **conditions: int) -> list[Change]:
    notes = Note.objects.filter(Q(edit=edit) | Q(ended_by=edit), **conditions)
    return differences(values_of(notes.filter(ended_by=edit)), values_of(notes.filter(edit=edit)))
