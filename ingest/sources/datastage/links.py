"""The links between stages, and their columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from catalog.refs import Ref
from ingest.sources.datastage.records import Properties, Record

if TYPE_CHECKING:
    from ingest.sources.datastage.model import Stage

_LINK_KINDS = {"2": "reference", "3": "reject"}
# In the order of their ODBC codes, which start at -10.
_TYPE_NAMES = """
LongNVarChar NVarChar NChar Bit TinyInt BigInt LongVarBinary VarBinary Binary LongVarChar Unknown
Char Numeric Decimal Integer SmallInt Float Real Double Date Time Timestamp VarChar
"""
_SQL_TYPES = {str(code): name for code, name in enumerate(_TYPE_NAMES.split(), -10)}
_SIZED_TYPES = ("Char", "Binary", "Numeric", "Decimal")


def data_type(column: Record) -> str:
    name, precision = _SQL_TYPES.get(column.get("SqlType"), ""), column.get("Precision")
    if precision in ("", "0") or not name.endswith(_SIZED_TYPES):
        return name
    scale = column.get("Scale") or column.get("ColScale")
    has_scale = name in ("Numeric", "Decimal") and scale not in ("", "0")
    return f"{name}({precision},{scale})" if has_scale else f"{name}({precision})"


def is_key(column: Record) -> bool:
    return column.get("KeyPosition") not in ("", "0")


@dataclass(eq=False, slots=True)
class Column:
    name: str
    ref: Ref
    record: Record
    position: int
    data_type: str


@dataclass(eq=False)
class Link:
    name: str
    ref: Ref
    output_pin: Record
    columns: list[Column]
    input_pin: Record | None = None
    reader: Stage | None = None
    # What reaches this link without being declared on it: columns, or whole tables and files.
    undeclared: list[Ref] = field(default_factory=list)

    @property
    def line(self) -> int:
        return self.output_pin.line

    @property
    def kind(self) -> str:
        return _LINK_KINDS.get(self.input_pin.get("LinkType") if self.input_pin else "", "stream")

    @cached_property
    def propagates(self) -> bool:
        """Whether columns that it does not declare travel along it at run time."""
        pins = [pin for pin in (self.input_pin, self.output_pin) if pin]
        return not self.columns or any(Properties(pin, "MetaBag").get("RTColumnProp") == "1" for pin in pins)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        folded = {column.name.casefold(): column for column in self.columns}
        return folded | {column.name: column for column in self.columns}

    def column(self, name: str) -> Column | None:
        return self._by_name.get(name) or self._by_name.get(name.casefold())
