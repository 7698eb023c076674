"""What a backup and a restore must do differently on SQLite and PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction

from headwater.backup.archive import Model

# The name and definition of a table's indexes, but for those that belong to a constraint.
INDEXES = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = %s AND sql NOT NULL",
    "postgresql": """
        SELECT relname, pg_get_indexdef(indexrelid) FROM pg_index JOIN pg_class ON oid = indexrelid
        WHERE indrelid = %s::regclass AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)""",
}


def run(sql: str, *params: str | int | None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params or None)
        return list(cursor.fetchall()) if cursor.description else []


def quoted(name: str) -> str:
    return connection.ops.quote_name(name)


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read sees the same moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    run("BEGIN DEFERRED")  # Django's would take the lock for writing.
    try:
        yield
    finally:
        connection.rollback()


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction in which migrations can run: on SQLite, they need its checks of keys off beforehand."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


@contextmanager
def checked_afterwards(tables: Iterable[str]) -> Iterator[None]:
    """Indexes are built, and keys checked, once all the rows are in."""
    indexes = [index for table in tables for index in run(INDEXES[connection.vendor], table)]
    for name, _ in indexes:
        run(f"DROP INDEX {quoted(name)}")
    yield
    connection.check_constraints()
    for _, definition in indexes:
        run(definition)


def drop(tables: Iterable[str]) -> None:
    for table in tables:
        run(f"DROP TABLE {quoted(table)}" + " CASCADE" * (connection.vendor == "postgresql"))


def last_id(model: Model) -> int | None:
    if not (field := model._meta.auto_field):
        return None
    if connection.vendor == "sqlite":
        found = run("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", model._meta.db_table)
    else:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        found = run(sql, model._meta.db_table, field.column)
    return int(found[0][0] or 0)


def set_last_id(model: Model, last: int | None) -> None:
    if not (last and (field := model._meta.auto_field)):
        return
    if connection.vendor == "sqlite":
        run("DELETE FROM sqlite_sequence WHERE name = %s", model._meta.db_table)
        run("INSERT INTO sqlite_sequence VALUES (%s, %s)", model._meta.db_table, last)
    else:
        run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", model._meta.db_table, field.column, last)


def has_rows(tables: Sequence[str]) -> bool:
    return any(run(f"SELECT 1 FROM {quoted(table)} LIMIT 1") for table in tables)
