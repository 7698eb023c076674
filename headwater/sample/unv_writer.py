"""Writes the parts of a .unv universe that hold its design."""

from __future__ import annotations

import io
import struct
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_KINDS = {"dimension": b"\1\1", "detail": b"\1\2", "measure": b"\2\3"}


class Item(NamedTuple):
    """An object or a condition. In its SQL, 0x03 and a number is a table, and 0x02 and a number an object."""

    id: int
    kind: str
    name: str
    select: str = ""
    where: str = ""
    description: str = ""


def _number(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def _text(*values: str) -> bytes:
    return b"".join(struct.pack("<H", len(it.encode())) + it.encode() for it in values)


def _counted(records: Sequence[bytes]) -> bytes:
    return _number(len(records)) + b"".join(records)


@dataclass
class Universe:
    name: str
    connection: str
    engine: str
    # Numbered from 1.
    tables: Sequence[str]
    classes: Mapping[str, Sequence[Item]]
    description: str = ""
    aliases: Mapping[str, int] = field(default_factory=dict)
    derived: Mapping[str, str] = field(default_factory=dict)
    # An operator, or SQL with 0x01 for each column; then each column with its table's number.
    joins: Sequence[tuple[str, Sequence[tuple[str, int]]]] = ()

    def members(self) -> dict[str, bytes]:
        numbered = list(enumerate(self.tables, 1))
        tables = [
            _number(id) + bytes(19) + _text(name) + _number(self.aliases.get(name, 0)) + bytes(11)
            for id, name in numbered
        ]
        joins = [
            _number(id)
            + bytes(20)
            + _text(sql)
            + bytes(8)
            + _counted([_text(it) + _number(of) for it, of in terms])
            for id, (sql, terms) in enumerate(self.joins, 1)
        ]
        derived = [_number(id) + _text(self.derived[name]) for id, name in numbered if name in self.derived]
        classes = [_class(id, *each) for id, each in enumerate(self.classes.items(), 1)]
        about = bytes(8) + _text(self.name.replace(" ", "_"), self.name) + bytes(6) + _text(self.description)
        return {
            "ResourceHeader|/Descriptor;": _text("UNVRES") + bytes(12) + _text(self.connection),
            "Parameters;": about + bytes(50) + _text(self.engine, "ODBC"),
            "Tables;": bytes(10) + _counted(tables),
            "Virtual Tables;": _counted(derived),
            "Joins;": bytes(8) + _counted(joins) + bytes(4),
            "Objects;": bytes(12) + _counted(classes),
        }


def _class(id: int, name: str, items: Sequence[Item]) -> bytes:
    def head(item: Item) -> bytes:
        return _number(item.id) + _text(item.name) + _number(id) + _text(item.description) + bytes(4)

    objects = [
        head(it) + _text(it.select, it.where, "", "", "") + _KINDS[it.kind] + bytes(56)
        for it in items
        if it.kind in _KINDS
    ]
    conditions = [head(it) + _text(it.where) for it in items if it.kind not in _KINDS]
    return _number(id) + _text(name) + bytes(13) + _counted(objects) + _counted(conditions) + bytes(4)


def unv_file(members: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return bytes(14) + buffer.getvalue()
