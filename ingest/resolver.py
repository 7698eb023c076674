"""Names tables and files for every kind of source, so that all of them meet on the same assets."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass

from catalog.refs import Ref
from ingest.analysis import Analysis
from ingest.documents import DEFAULT_SOURCE, Context
from lineage.sql.dialects import DIALECTS
from lineage.sql.names import TableName
from lineage.vocabulary import Cause

MISSING_USER = "[missing_user]"
MISSING_SERVER = "[missing_server]"
WINDOWS_PATH = re.compile(r"^[A-Za-z]:|\\")


@dataclass(frozen=True)
class Connection:
    """How a process reaches a database, after its parameters are put in. Empty means not given."""

    name: str
    dialect: str = ""
    user: str = ""

    @property
    def default_schema(self) -> str:
        facts = DIALECTS.get(self.dialect)
        if facts is None:
            return ""
        return (self.user if facts.user_is_schema else facts.default_schema) or ""


@dataclass
class Resolver:
    """Resolves the names in one process, and records a gap for each that is incomplete."""

    context: Context
    analysis: Analysis
    source: str
    process: Ref
    # How the process's tool spells a parameter that has no value; group 1 is the parameter's name.
    placeholder: re.Pattern[str]

    def table(self, name: TableName, connection: Connection, line: int) -> Ref:
        """A table; its columns are `table.child("column", name)`."""
        database = name.link or (name.database.text if name.database else connection.name)
        # Over a link the default schema is the link's user, which the statement does not tell.
        schema = name.schema.text if name.schema else "" if name.link else connection.default_schema
        table, inferred = name.name.text, False
        identity = self._identity(table.casefold(), own_part=table)
        if not self._only_parameters(table):
            if database and schema:
                place = {"source": self.source.casefold(), "database": database, "schema": schema}
                self.analysis.publish(_tables_named(table), place)
            elif only := self._only_table(database, schema, table):
                (database, schema), inferred = only, True
        parent = Ref("database", database or MISSING_SERVER).child("schema", schema or MISSING_USER)
        ref = self.analysis.mention(Ref("table", table, parent, identity, inferred), line)
        if not database:
            message = f"The connection for {table} names no server or database."
            fix = "Name the database in the connection, and import again."
            self._gap(Cause.MISSING_CONNECTION, table, message, fix, ref, line)
        elif not schema:
            message = f"Nothing tells which schema of {database} holds {table}."
            fix = "Import a document that names this table with its schema."
            self._gap(Cause.MISSING_SCHEMA, database, message, fix, ref, line)
        self._report_parameters(ref, line)
        return ref

    def file(self, host: str, path: str, line: int) -> Ref:
        """A file, data set or hashed file; its fields are `file.child("field", name)`."""
        plain = path.replace("\\", "/").casefold() if WINDOWS_PATH.search(path) else path
        plain = posixpath.normpath(plain)
        stem = posixpath.splitext(posixpath.basename(self.placeholder.sub("\0", plain)))[0]
        identity = f"{plain}\0{self.process.key}" if "\0" in stem and not _has_words(stem) else plain
        ref = self.analysis.mention(Ref("host", host).child("file", path, identity), line)
        self._report_parameters(ref, line)
        return ref

    def _identity(self, identity: str, own_part: str) -> str:
        # Two processes that both say "#name#" may well mean two things.
        return f"{identity}\0{self.process.key}" if self._only_parameters(own_part) else identity

    def _only_parameters(self, name: str) -> bool:
        rest, parameters = self.placeholder.subn("", name)
        return parameters > 0 and not _has_words(rest)

    def _only_table(self, database: str, schema: str, table: str) -> tuple[str, str] | None:
        """The database and schema of the one known table that fits an incomplete name."""
        # A database is the same in every source; without one, look no further than the source's own.
        for source in (None,) if database else (self.source.casefold(), DEFAULT_SOURCE):
            places = {
                (place["database"].casefold(), place["schema"].casefold()): (
                    place["database"],
                    place["schema"],
                )
                for place in self.context.ask(_tables_named(table))
                if source in (None, place["source"])
                and database.casefold() in ("", place["database"].casefold())
                and schema.casefold() in ("", place["schema"].casefold())
            }
            if places:
                return next(iter(places.values())) if len(places) == 1 else None
        return None

    def _report_parameters(self, ref: Ref, line: int) -> None:
        spelled = ".".join(ref.path) if ref.type == "table" else ref.name
        for parameter in dict.fromkeys(match[1] for match in self.placeholder.finditer(spelled)):
            message = f"The parameter {parameter} has no value, so {spelled} is not fully named."
            fix = f"Import a value for {parameter}."
            self._gap(Cause.UNRESOLVED_PARAMETER, parameter, message, fix, ref, line)

    def _gap(self, cause: Cause, subject: str, message: str, fix: str, ref: Ref, line: int) -> None:
        # Others may read or write the same thing under its full name.
        self.analysis.gap(cause, subject, message, fix, self.process, line, [ref], [ref])


def _tables_named(table: str) -> str:
    return f"tables named {table.casefold()}"


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)
