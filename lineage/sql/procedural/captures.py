"""Results that a query leaves behind without INTO: psql's \\gset, SQL*Plus's NEW_VALUE, MySQL's `@a := x`."""

from typing import TYPE_CHECKING

from lineage.sql.procedural.code import Code
from lineage.sql.procedural.data import Datum, of_rows
from lineage.sql.values import UNKNOWN, Relation, key_of

if TYPE_CHECKING:
    from lineage.sql.procedural.machine import Machine


def placeholder_key(name: str) -> str:
    return f"${{{name.upper()}}}"


def watch_column(machine: "Machine", code: Code) -> None:
    """`CAPTURE_COLUMN column placeholder`, which stands for COLUMN … NEW_VALUE."""
    machine.watched_columns[code.tokens[1].text.upper()] = code.tokens[-1].text


def keep_row(machine: "Machine", code: Code) -> None:
    """`CAPTURE_ROW [prefix]`, which stands for \\gset."""
    for column in machine.last_rows.leading:
        if column.name:
            machine.variables.set(placeholder_key(code.key(1) + column.name.text), Datum(column.value))


def after_query(machine: "Machine", rows: Relation) -> None:
    machine.last_rows = of_rows(rows).rows()
    for column in machine.last_rows.leading:
        if column.name and (name := machine.watched_columns.get(key_of(column.name))):
            machine.variables.set(placeholder_key(name), Datum(column.value))


def inline_assignments(machine: "Machine", code: Code, rows: Relation | None) -> None:
    """An output of the statement's own SELECT is followed; any other that names a column is unknown."""
    items = code[1 : code.find(("FROM",))].split() if code.key(0) == "SELECT" else []
    columns = of_rows(rows).rows().leading if rows and items else []
    outputs = {item.tokens[0]: column.value for item, column in zip(items, columns, strict=False)}
    for at, token in enumerate(code.tokens):
        if token.key.startswith("@") and code.key(at + 1) == ":=":
            source = code[at + 2 : code.find((",", ")", "FROM", "AS"), at + 2)]
            if token in outputs:
                machine.variables.assign(code[at : at + 1], Datum(outputs[token]))
            elif any(part.is_name and not part.key.startswith("@") for part in source.tokens):
                machine.variables.assign(code[at : at + 1], Datum(UNKNOWN), adds=True)
