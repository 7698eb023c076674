"""What every export format comes down to: records of fields, with named collections of records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


class Text(NamedTuple):
    """A value and its place in the document."""

    value: str
    line: int
    # Whether its line breaks are the document's too, rather than escapes.
    spans_lines: bool = False

    def line_at(self, own_line: int) -> int:
        return self.line + own_line - 1 if self.spans_lines else self.line


class Record(Protocol):
    @property
    def line(self) -> int: ...

    def get(self, key: str) -> str:
        """A field's value; empty if there is none."""
        ...

    def text(self, key: str) -> Text: ...

    def collection(self, name: str) -> Sequence[Record]: ...

    @property
    def children(self) -> Sequence[Record]: ...


@dataclass(frozen=True)
class ImpliedRecord:
    """What the engine takes for granted, so that the export leaves it out."""

    line: int
    fields: dict[str, str]
    children: Sequence[Record] = ()

    def get(self, key: str) -> str:
        return self.fields.get(key, "")

    def text(self, key: str) -> Text:
        return Text(self.get(key), self.line)

    def collection(self, name: str) -> Sequence[Record]:
        return ()


@dataclass(slots=True)
class Option:
    """An entry of a nested list, such as one sort key with its direction."""

    name: str
    value: str
    children: list[Option] = field(default_factory=list)

    def child(self, name: str) -> str:
        return next((child.value for child in self.children if child.name == name), "")


def parse_options(name: str, value: str) -> list[Option]:
    """The entries of a property, be it a nested list or one plain value."""
    if not value.startswith("\x02"):
        return [Option(name, value.strip())] if value.strip() else []
    root = Option("", "")
    path = [root]
    for entry in value.split("\x01")[1:]:
        body = entry.lstrip("\x03")
        entry_name, entry_value, *_ = [*body.split("\x02"), ""]
        del path[max(len(entry) - len(body), 1) :]
        path[-1].children.append(option := Option(entry_name.strip(), entry_value.strip()))
        path.append(option)
    return [option for option in root.children if option.value]


class Properties:
    """The name and value pairs of a stage or pin. Names match whatever their case and padding."""

    def __init__(self, record: Record, collection: str = "Properties") -> None:
        self._line = record.line
        self._pairs: dict[str, list[Record]] = {}
        for pair in record.collection(collection):
            self._pairs.setdefault(pair.get("Name").strip().lower(), []).append(pair)

    def text(self, name: str) -> Text:
        pairs = self._pairs.get(name.lower())
        return pairs[0].text("Value") if pairs else Text("", self._line)

    def options(self, name: str) -> list[Option]:
        if not (pairs := self._pairs.get(name.lower())):
            return []
        return [option for pair in pairs for option in parse_options(name, pair.get("Value"))]

    def values(self, name: str) -> list[str]:
        return [option.value for option in self.options(name)]

    def get(self, name: str) -> str:
        return next(iter(self.values(name)), "")
