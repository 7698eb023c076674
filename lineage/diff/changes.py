"""What a diff is made of."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from django.db.models import QuerySet

from catalog.versioning import Moment, Row, VersionedManager
from lineage.vocabulary import Kind

LITERAL_OR_SPACE = re.compile(r"""('[^']*'|"[^"]*")|(?<=\w)(\s+)(?=\w)|\s+""")


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"

    @classmethod
    def of(cls, before: object, after: object) -> Change:
        return cls.ADDED if before is None else cls.REMOVED if after is None else cls.CHANGED


class Span(NamedTuple):
    """Two moments, in either order."""

    before: Moment
    after: Moment

    def differing(self, rows: VersionedManager[Row]) -> tuple[QuerySet[Row], QuerySet[Row]]:
        """The rows that stand at only one of the two."""
        low, high = sorted(moment.revision for moment in self)
        return rows.added_in(low, high).filter(removed__gt=high), rows.removed_in(low, high).filter(
            added__lte=low
        )


class Focus(NamedTuple):
    """Where to look for one asset's part of a diff."""

    # It, and all that ever stood under it.
    assets: Collection[int]
    # Those that ever named it.
    documents: Collection[int]


class FieldChange(NamedTuple):
    name: str
    before: str
    after: str


@dataclass
class AssetChange:
    change: Change
    asset: int
    # Of a changed one. None differ where the change is in its columns, edges or expressions.
    fields: list[FieldChange] = field(default_factory=list)


@dataclass
class ExpressionChange:
    change: Change
    via: int
    # What it works out: a column, a variable, or the rows of a link or table.
    asset: int
    before: str
    after: str
    # The stored columns whose values or rows depend on it.
    feeds: frozenset[int]


class EdgeKey(NamedTuple):
    source: int
    target: int
    kind: Kind
    # None for a link that a steward drew.
    via: int | None


@dataclass
class EdgeChange:
    """Of an edge at the data level."""

    change: Change
    key: EdgeKey
    fields: list[FieldChange] = field(default_factory=list)
    # The assets inside its process whose changed expressions it passes.
    through: list[int] = field(default_factory=list)
    manual: bool = False
    # Its expression, role and certainty as they last were, changed or not.
    latest: dict[str, str] = field(default_factory=dict)


def squeezed(text: str) -> str:
    """The same for two texts that differ only in layout."""
    return LITERAL_OR_SPACE.sub(lambda match: match[1] or (" " if match[2] else ""), text)


def as_lines(texts: Iterable[str]) -> str:
    """Each text once, in an order that does not depend on the document's."""
    return "\n".join(text for _, text in sorted({squeezed(it): it.strip() for it in texts if it}.items()))


def differences(before: dict[str, str], after: dict[str, str]) -> list[FieldChange]:
    fields = (FieldChange(name, before.get(name, ""), after.get(name, "")) for name in before | after)
    return [it for it in fields if it.before != it.after and squeezed(it.before) != squeezed(it.after)]
