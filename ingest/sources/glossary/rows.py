"""What a glossary file says, whatever its format."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# Starts the key of a custom attribute, before its name.
NAMED = "custom:"


class Reference(NamedTuple):
    """Names a concept or an asset. An empty type fits any."""

    type: str
    path: tuple[str, ...]
    # IBM's id.
    rid: str = ""
    # Of a steward: person or group.
    kind: str = ""


class Cell(NamedTuple):
    """Text as typed. Only its field tells whether it is a list, a path, a date or a number."""

    text: str
    # Its file is of a kind in which 1.234 may well be a thousand and more.
    decimal_comma: bool = False


Given = str | Reference | Cell


@dataclass(eq=False)
class Row:
    """One concept, or what is said of one asset."""

    type: str
    name: str
    # None if the file has no place for it. An empty path is the top level.
    parent: Reference | None = None
    rid: str = ""
    line: int = 0
    file: str = ""
    values: dict[str, list[Given]] = field(default_factory=dict)
    # What names this row in a field of its own, such as a term's assigned assets under "terms".
    named_by: dict[str, list[Given]] = field(default_factory=dict)
    # For a concept that is new.
    defaults: dict[str, str] = field(default_factory=dict)
    # What the file holds that has no place here.
    remarks: list[str] = field(default_factory=list)
    refusal: str = ""

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, self.name) if self.parent else (self.name,)

    def add(self, key: str, values: Iterable[Given]) -> None:
        """A key that starts with "<" is the field of whatever names this row."""
        if given := [value for value in values if value]:
            into = self.named_by if key.startswith("<") else self.values
            into.setdefault(key.removeprefix("<"), []).extend(given)
