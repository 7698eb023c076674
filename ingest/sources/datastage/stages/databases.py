"""Database connectors, whose settings are an XML document in a property."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from lxml import etree

from catalog.refs import Ref
from ingest.resolver import Connection
from ingest.sources.datastage.links import Link, is_key
from ingest.sources.datastage.parameters import PLACEHOLDER, publish_password_use
from ingest.sources.datastage.records import Properties, Record, Text
from ingest.sources.datastage.stages import stores
from ingest.sources.datastage.stages.processing import trace_unknown
from ingest.sources.datastage.stages.queries import Select
from ingest.sources.datastage.stages.statements import moves_no_data, tables_named
from ingest.sources.datastage.tracing import CORRECT, REVIEW, StageTrace
from lineage.sql import parse_table_name
from lineage.vocabulary import Cause

_DECLARATION = re.compile(r"\s*<\?xml[^>]*\?>")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_SIDE_STATEMENTS = {
    "BeforeSQL": "Before SQL",
    "AfterSQL": "After SQL",
    "BeforeSQLNode": "Before SQL (node)",
    "AfterSQLNode": "After SQL (node)",
}
_CUSTOM_WRITES = {
    "InsertStatement": "Insert",
    "UpdateStatement": "Update",
    "DeleteStatement": "Delete",
    "PlSqlStatement": "PL/SQL",
    "UserDefinedSQL": "User-defined SQL",
    "Statements": "User-defined SQL",
}
_TABLE_ACTIONS = {"0": "Append", "1": "Create", "2": "Replace", "3": "Truncate"}


@dataclass(frozen=True)
class WriteMode:
    label: str
    # Whether key columns choose the rows to change, and whether keys and other columns are written.
    matches_keys: bool = False
    writes_keys: bool = True
    writes_values: bool = True
    is_custom: bool = False


_WRITE_MODES = {
    "0": WriteMode("Insert"),
    "1": WriteMode("Update", True, writes_keys=False),
    "2": WriteMode("Delete", True, writes_keys=False, writes_values=False),
    "3": WriteMode("Insert, then update", True),
    "4": WriteMode("Update, then insert", True),
    "5": WriteMode("Delete, then insert", True),
    "6": WriteMode("Bulk load"),
    "7": WriteMode("User-defined SQL", is_custom=True),
    "8": WriteMode("Insert new rows only", True),
    "9": WriteMode("Insert new rows only", True),
}


class Settings:
    """A connector's settings for one link: the link's own first, then the stage's."""

    def __init__(self, trace: StageTrace, pin: Record) -> None:
        self._expand = trace.parameters.expand
        self.line = trace.stage.record.line
        self._documents: list[tuple[etree._Element, Text]] = []
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        for properties in (Properties(pin), trace.stage.properties):
            text = properties.text("XMLProperties")
            if text.value.strip():
                # The declaration says UTF-16 whatever the export's encoding.
                xml = _CONTROL_CHARACTERS.sub(" ", _DECLARATION.sub("", text.value, 1))
                self._documents.append((etree.fromstring(xml, parser), text))

    def elements(self, path: str) -> Iterator[tuple[etree._Element, Text]]:
        """Each element on the path that has text of its own, with its parameters put in."""
        for root, text in self._documents:
            for element in root.iterfind(path):
                if element.text and element.text.strip():
                    line = text.line_at(cast(int, element.sourceline))
                    yield element, Text(self._expand(element.text), line, text.spans_lines)

    def text(self, path: str) -> Text:
        return next((text for _, text in self.elements(path)), Text("", self.line))

    def get(self, *paths: str) -> str:
        return next((value for path in paths if (value := self.text(path).value.strip())), "")

    def spelled(self, path: str) -> str:
        return next((element.text or "" for element, _ in self.elements(path)), "")


def _is_file(statement: etree._Element) -> bool:
    """Whether the statement's text is the path of a file that holds it."""
    return statement.tag == "File" or any(
        "FromFile" in str(child.tag) and (child.text or "").strip() == "1" for child in statement
    )


@dataclass(frozen=True)
class Connector:
    dialect: str
    # The settings that may name the database, best first.
    database: tuple[str, ...]

    def __call__(self, trace: StageTrace) -> None:
        stage = trace.stage
        # A server stage can write and read; a parallel one that writes has only reject outputs.
        rejects = stage.outputs if stage.inputs and stage.type.endswith("PX") else []
        ends = [(link, link.input_pin or link.output_pin) for link in stage.inputs]
        ends += [(link, link.output_pin) for link in stage.outputs if link not in rejects]
        try:
            accesses = [_Access(trace, self, link, Settings(trace, pin)) for link, pin in ends]
        except etree.XMLSyntaxError:
            message = "its settings are not well-formed XML."
            inputs, outputs = ([link.ref for link in links] for links in (stage.inputs, stage.outputs))
            trace.gap(Cause.OPAQUE_STEP, stage.type, message, CORRECT, stage.record.line, outputs, inputs)
            return
        tables = [t for a in accesses for t in (a.write() if a.link in stage.inputs else a.read())]
        for access in accesses:
            access.report_side_statements(tables)
        stores.trace_write_rejects(trace, rejects)


class _Access:
    """One link's way into or out of the database."""

    def __init__(self, trace: StageTrace, connector: Connector, link: Link, settings: Settings) -> None:
        self._trace, self.link, self._settings = trace, link, settings
        name = settings.get(*(f"Connection/{setting}" for setting in connector.database))
        self._connection = Connection(name, connector.dialect, settings.get("Connection/Username"))
        trace.show("Connection", name)
        trace.show("User", self._connection.user)
        publish_password_use(settings.spelled("Connection/Password"), trace.analysis)

    def read(self) -> list[Ref]:
        trace, link, settings = self._trace, self.link, self._settings
        custom = [*settings.elements("Usage//SelectStatement"), *settings.elements("Usage//PlSqlStatement")]
        generates = settings.get("Usage/GenerateSQL")
        if custom and generates != "1":
            element, sql = custom[0]
            if _is_file(element) or PLACEHOLDER.fullmatch(sql.value.strip()):
                self._report_statement("Select", element, sql, [link.ref], [])
                return []
            trace.sql.append({"label": "Select", "text": sql.value.strip()})
            select = Select(trace, link, self._connection, sql)
            select.trace()
            return list(select.tables.values())
        table, line = self._table() if generates != "0" else (None, settings.line)
        if table is None:
            message = f"{link.name} has neither a table nor a SELECT to read."
            trace.gap(Cause.MISSING_DEFINITION, "Table name", message, CORRECT, line, [link.ref])
            return []
        stores.read_rows(trace, table, link, line)
        stores.read_columns(trace, table, link, link.columns)
        if link.propagates:
            link.undeclared.append(table)
        for element, clause in (
            *settings.elements("Usage//WhereClause"),
            *settings.elements("Usage//OtherClause"),
        ):
            # Under a SelectStatement these are only the SQL builder's notes.
            if next(element.iterancestors("SelectStatement"), None) is None:
                message = f"the clause {clause.value.strip()} is not traced."
                trace.gap(Cause.UNPARSED_SQL, "Select clause", message, REVIEW, clause.line, (), [table])
        return [table]

    def write(self) -> list[Ref]:
        trace, link, settings = self._trace, self.link, self._settings
        code = settings.get("Usage/WriteMode") or "0"
        mode = _WRITE_MODES.get(code, WriteMode(f"Mode {code}", is_custom=True))
        if (self._connection.dialect, code) == ("oracle", "8"):
            mode = WriteMode("PL/SQL block", is_custom=True)
        trace.show("Write mode", mode.label)
        trace.show("Table action", _TABLE_ACTIONS.get(settings.get("Usage/TableAction"), ""))
        if mode.is_custom or (settings.get("Usage/GenerateSQL") == "0" and code != "6"):
            return self._custom_write()
        table, line = self._table()
        if table is None:
            message = f"{link.name} has no table to write."
            trace.gap(Cause.MISSING_DEFINITION, "Table name", message, CORRECT, line, (), [link.ref])
            return []
        keys = [column for column in link.columns if is_key(column.record)]
        stores.write_rows(trace, link, table, line)
        if mode.writes_values:
            written = [column for column in link.columns if mode.writes_keys or column not in keys]
            stores.write_columns(trace, link, table, written)
        for key in stores.declared(trace, table, keys if mode.matches_keys else (), reads=False):
            condition = f"{mode.label} by {key.name}"
            for column in (key.ref, stores.member(trace, table, key)):
                trace.analysis.indirect(column, table, trace.scope, key.record.line, "join", condition)
        return [table]

    def _custom_write(self) -> list[Ref]:
        trace, link, tables = self._trace, self.link, []
        inputs = [link.ref, *link.undeclared]
        statements = [
            (_CUSTOM_WRITES.get(str(element.tag), "User-defined SQL"), element, sql)
            for element, sql in self._settings.elements("Usage/SQL//*")
            if (element.tag in _CUSTOM_WRITES or element.tag == "File") and not sql.value.strip().isdecimal()
        ]
        for label, element, sql in statements:
            tables += self._report_statement(label, element, sql, [], inputs)
        if not tables and (named := self._table()[0]):
            tables = [named]
            statements = []
        if not statements:
            message = f"how {link.name} is written is not traced."
            trace.gap(
                Cause.UNPARSED_SQL, "Custom write", message, REVIEW, self._settings.line, tables, inputs
            )
        for table in dict.fromkeys(tables):
            stores.write_rows(trace, link, table, self._settings.line)
        return tables

    def report_side_statements(self, tables: Sequence[Ref]) -> None:
        for switch in ("Usage/BeforeAfter", "Usage/BeforeAfterSQL"):
            if self._settings.get(switch) in ("0", ""):
                continue
            for element, sql in self._settings.elements(f"{switch}/*"):
                if label := _SIDE_STATEMENTS.get(str(element.tag)):
                    if not _is_file(element) and moves_no_data(sql.value):
                        self._trace.sql.append({"label": label, "text": sql.value.strip()})
                    else:
                        self._report_statement(label, element, sql, [], [], tables or [self.link.ref])

    def _report_statement(
        self,
        label: str,
        element: etree._Element,
        sql: Text,
        sources_of: Sequence[Ref],
        targets_of: Sequence[Ref],
        fallback: Sequence[Ref] = (),
    ) -> list[Ref]:
        """Records a gap on the tables that the statement names, and returns those that it writes."""
        trace, text = self._trace, sql.value.strip()
        written: list[Ref] = []
        read: list[Ref] = []
        if _is_file(element):
            trace.show(f"{label} file", text)
            cause, subject, fix = Cause.MISSING_DEFINITION, text, REVIEW
            message = f"its {label} statement is in the file {text}, which is not part of the export."
        elif parameter := PLACEHOLDER.fullmatch(text):
            cause, subject, fix = (
                Cause.UNRESOLVED_PARAMETER,
                parameter[1],
                f"Import a value for {parameter[1]}.",
            )
            message = f"its {label} statement is the parameter {subject}, which has no value."
        else:
            trace.sql.append({"label": label, "text": text})
            written, read = ([self._named(name, sql.line) for name in names] for names in tables_named(text))
            cause, subject, fix = Cause.UNPARSED_SQL, label, REVIEW
            message = f"its {label} statement may move data, and is not traced."
        unsure = () if written else fallback
        trace.gap(
            cause,
            subject,
            message,
            fix,
            sql.line,
            [*sources_of, *written, *unsure],
            [*targets_of, *read, *unsure],
        )
        return written

    def _table(self) -> tuple[Ref | None, int]:
        name = self._settings.text("Usage/TableName")
        self._trace.show("Table", name.value.strip())
        return self._named(name.value, name.line) if name.value.strip() else None, name.line

    def _named(self, name: str, line: int) -> Ref:
        return _table(self._trace, name, self._connection, line)


def _table(trace: StageTrace, name: str, connection: Connection, line: int) -> Ref:
    return trace.job.resolver.table(parse_table_name(name, connection.dialect, PLACEHOLDER), connection, line)


@dataclass(frozen=True)
class UntracedDatabase:
    """A database stage whose columns are not traced. Its gap still stands on the tables that it names."""

    dialect: str

    def __call__(self, trace: StageTrace) -> None:
        trace_unknown(trace)
        stage = trace.stage
        for link in (*stage.inputs, *stage.outputs):
            writes = link in stage.inputs
            if not writes and link.kind == "reject":
                continue
            pin = link.input_pin if writes and link.input_pin else link.output_pin
            for table in dict.fromkeys(self._tables(trace, pin, writes)):
                trace.show("Table", table.name)
                if writes:
                    stores.write_rows(trace, link, table, pin.line)
                else:
                    stores.read_rows(trace, table, link, pin.line)
                message = (
                    f"it {'writes' if writes else 'reads'} {table.name}, but the columns are not traced."
                )
                ends = ([table], []) if writes else ([], [table])
                trace.gap(Cause.OPAQUE_STEP, stage.type, message, REVIEW, pin.line, *ends)

    def _tables(self, trace: StageTrace, pin: Record, writes: bool) -> list[Ref]:
        places = (Properties(pin), trace.stage.properties)
        try:
            settings = Settings(trace, pin)
        except etree.XMLSyntaxError:
            return []

        def first(*names: str) -> str:
            values = (place.get(name) for name in names for place in places)
            return trace.parameters.expand(next(filter(None, values), ""))

        publish_password_use(
            " ".join([settings.spelled("Connection/Password"), *places[0].values("password")]), trace.analysis
        )
        logins = [option.child("user") for option in places[0].options("dboptionssel")]
        database = settings.get("Connection/Database", "Connection/Server", "Connection/DataSource")
        user = settings.get("Connection/Username") or trace.parameters.expand("".join(logins[:1]))
        connection = Connection(
            database or first("dbname", "data_source", "server", "database"),
            self.dialect,
            user or first("user", "username"),
        )
        query = "" if writes else settings.get("Usage//SelectStatement") or first("query")
        if query and settings.get("Usage/GenerateSQL") != "1" and first("selection") != "table":
            trace.sql.append({"label": "Select", "text": query})
            names = tables_named(query)[1]
        else:
            names = [settings.get("Usage/TableName") or first("tablename", "table")]
            names = names if names[0] else tables_named(f"{first('insert')};{first('update')}")[0]
        return [_table(trace, name, connection, pin.line) for name in names]
