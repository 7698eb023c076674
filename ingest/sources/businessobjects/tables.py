"""A universe's tables, aliases and derived tables, as its objects' SQL sees them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from catalog.refs import Ref
from ingest.analysis import Analysis
from ingest.documents import Context
from ingest.sources.businessobjects.macros import as_sql
from ingest.sources.businessobjects.outline import Entry
from ingest.sources.businessobjects.tracing import REVIEW, Tracer, connection_to
from lineage.sql import QueryLineage, Source, TableName
from lineage.vocabulary import Cause

# The made-up table whose columns stand for other objects.
OBJECTS = "universe_objects__"
_PART = r'(?:[^\W\d][\w$#]*+|"[^"\n]*"|\[[^\]\n]*\]|`[^`\n]*`)'
_QUALIFIER = re.compile(rf"'[^']*'|(?<![\w$#.])(\.?(?:{_PART}\.{{1,2}})++)")
# A table with an owner but no database is written ".owner.table".
_NO_DATABASE = re.compile(r"(\bfrom\s+|\bjoin\s+|,\s*)\.(?=[^\W\d])", re.IGNORECASE)


def _key(name: str) -> str:
    return re.sub(r'["`\[\]]', "", name).strip(".").casefold()


class Tables(Tracer):
    def __init__(self, context: Context, analysis: Analysis, source: str, ref: Ref, universe: Entry) -> None:
        said = universe.first("connection")
        to = connection_to(said.value or ref.name, said["database"], said["schema"])
        super().__init__(context, analysis, source, ref, to)
        self._named = {_key(it.value): it for it in universe.all("table", "alias", "derived table")}
        self._derived = {
            _key(it.value): ref.child("derived_table", it.value) for it in universe.all("derived table")
        }
        self._queries: dict[str, QueryLineage] = {}
        self._wanted: dict[Ref, str] = {}
        # In a derived table's own SQL, its name is the database's table.
        self._inside = ""
        self.referred: dict[str, Ref] = {}

    def select(self, expression: str, uses: Sequence[str]) -> tuple[QueryLineage, list[str]]:
        """Traces an expression over the tables that it names or `uses`. Also returns their names."""
        used = {
            key: number for number, key in enumerate({_key(it): 0 for it in uses if _key(it) in self._named})
        }

        def qualifier(match: re.Match[str]) -> str:
            if not match[1] or (key := _key(match[1])) not in self._named:
                return match[0]
            return f"table_{used.setdefault(key, len(used))}__."

        sql = _QUALIFIER.sub(qualifier, expression)
        tables = [f"{self._original(key)} table_{number}__" for key, number in used.items()]
        tables += [OBJECTS] * (OBJECTS in sql)
        query = self.trace(f"SELECT {sql}\n" + f"FROM {', '.join(tables)}" * bool(tables))
        return query, list(used)

    def _original(self, key: str) -> str:
        name = (self._named[key]["of"] or self._named[key].value).lstrip(".")
        return f'"{name}"' if re.fullmatch(r'[^."`\[]*[ -][^."]*', name) else name

    def _derived_key(self, table: TableName) -> str:
        key = _key(str(table))
        return key if key in self._derived and key != self._inside else ""

    def columns(self, table: TableName) -> Sequence[str] | None:
        if str(table) == OBJECTS:
            return list(self.referred)
        if not (key := self._derived_key(table)):
            return super().columns(table)
        outputs = self._queries.get(key, QueryLineage()).outputs
        names = [it.name.text for it in outputs if it.name]
        return names if names and len(names) == len(outputs) else None

    def store(self, table: TableName, line: int) -> Ref | None:
        if str(table) == OBJECTS:
            return None
        return self._derived.get(self._derived_key(table)) or super().store(table, line)

    def column(self, source: Source, line: int) -> Ref:
        if str(source.table) == OBJECTS:
            return self.referred[source.column.text]
        if key := self._derived_key(source.table):
            return self._want(key, source.column.text)
        return super().column(source, line)

    def _want(self, key: str, name: str) -> Ref:
        column = self._derived[key].child("derived_column", name)
        self._wanted.setdefault(column, key)
        return column

    def trace_derived(self) -> None:
        for key in sorted(self._derived, key=lambda it: "@derivedtable" in self._named[it]["sql"].casefold()):
            entry, ref, self._inside = self._named[key], self._derived[key], key
            sql = entry.first("sql")
            self.analysis.define(ref, entry.line, derivation=sql.value)
            if name := entry["procedure"]:
                message = f"{ref.name} is the result of the stored procedure {name}, which is not traced."
                self.analysis.gap(Cause.OPAQUE_STEP, name, message, REVIEW, ref, entry.line, [ref])
                continue
            query = self._queries[key] = self.trace(_NO_DATABASE.sub(r"\1", as_sql(sql.value)))
            self.rows(query, ref, sql.line)
            self.problems(query, [ref], sql.line)
            for output in query.outputs:
                if output.name:
                    self._want(key, output.name.text)
            if not query.parsed:
                self.whole_tables(query, ref, sql.line)
        self._inside = ""

    def feed_derived(self) -> None:
        """Last, since only their users name the columns behind a `*`."""
        done = 0
        while waiting := list(self._wanted.items())[done:]:
            done += len(waiting)
            for column, key in waiting:
                self._inside, line = key, self._named[key].first("sql").line
                query = self._queries.get(key, QueryLineage(parsed=False))
                self.analysis.define(column, line)
                if output := query.output(column.name):
                    self.feed(output, column, line)
                elif query.parsed:
                    table = self._derived[key]
                    message = f"The derived table {table.name} has no column {column.name}."
                    self.analysis.gap(
                        Cause.UNKNOWN_COLUMN, table.name, message, REVIEW, table, line, [column]
                    )
