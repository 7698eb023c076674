"""Records held in memory, and their spelling as DSX, in which all formats are masked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ingest.sources.datastage.dsx import FENCE
from ingest.sources.datastage.records import Text

_UNWRITABLE = re.compile(rf"[\x00-\x08\x0b-\x1f]|=(?={re.escape(FENCE[1:])})")
_NOT_IN_A_KEY = re.compile(r"\W|^(?=(?:BEGIN|END|COMMENT)$)|^$")
_CONTROL_CHARACTER = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:x0*([1-8BCEFbcef]|1[0-9A-Fa-f])|0*([1-8]|1[124-9]|2\d|3[01]));"
)


@dataclass(eq=False, slots=True)
class Node:
    """A `Record` that does not come from DSX text."""

    member_of: str = ""
    line: int = 1
    fields: dict[str, Text] = field(default_factory=dict)
    children: list[Node] = field(default_factory=list)

    def get(self, key: str) -> str:
        text = self.fields.get(key)
        return text.value if text else ""

    def text(self, key: str) -> Text:
        return self.fields.get(key) or Text("", self.line)

    def collection(self, name: str) -> list[Node]:
        return [child for child in self.children if child.member_of == name]


def spell(node: Node, block: str, indent: str = "") -> Iterator[tuple[str, Text | None]]:
    """The node as DSX, in runs of whole lines, each with the value that it spells."""
    yield f"{indent}BEGIN {block}\n", None
    for key, text in node.fields.items():
        value = escape_controls(text.value.replace("\\", "\\\\"))
        spelled = f"{FENCE}\n{value}\n{FENCE}" if "\n" in value else '"' + value.replace('"', '\\"') + '"'
        yield f"{indent}   {_key(key)} {spelled}\n", text
    for name, members in groupby(node.children, lambda child: child.member_of):
        if name:
            yield f'{indent}   {_key(name)} ""\n', None
        for member in members:
            yield from spell(member, "DSSUBRECORD" if name else "DSRECORD", indent + "   ")
    yield f"{indent}END {block}\n", None


def _key(name: str) -> str:
    return name if name.isalnum() and not name.isupper() else _NOT_IN_A_KEY.sub("_", name)


def escape_controls(value: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"\\({ord(match[0]):X})", value)


def as_xml_1_0(text: str) -> str:
    """Characters that only XML 1.1 allows, written as DataStage's own escapes."""

    def escape(match: re.Match[str]) -> str:
        code = int(match[1], 16) if match[1] else int(match[2]) if match[2] else ord(match[0])
        return f"\\({code:X})"

    return _CONTROL_CHARACTER.sub(escape, text)
