"""Binds a custom SELECT to a link's columns."""

from __future__ import annotations

from functools import partial

from catalog.refs import Ref
from ingest.resolver import Connection
from ingest.sources.datastage.links import Column, Link
from ingest.sources.datastage.parameters import PLACEHOLDER
from ingest.sources.datastage.records import Text
from ingest.sources.datastage.stages import stores
from ingest.sources.datastage.tracing import CORRECT, REVIEW, StageTrace, present
from lineage.sql import Output, Source
from lineage.vocabulary import Cause, Certainty


class Select:
    def __init__(self, trace: StageTrace, link: Link, connection: Connection, sql: Text) -> None:
        from lineage.sql.query import trace_query  # sqlglot is slow to load, and many imports need none.

        self._trace, self._link, self._connection, self._sql = trace, link, connection, sql
        columns_of = partial(trace.job.resolver.columns, connection=connection)
        self._query = trace_query(sql.value, connection.dialect, columns_of, placeholder=PLACEHOLDER)
        self.tables = {
            name: trace.job.resolver.table(name, connection, sql.line) for name in self._query.tables
        }

    def trace(self) -> None:
        trace, link, query, sql = self._trace, self._link, self._query, self._sql
        tables = list(self.tables.values())
        for table in tables:
            stores.read_rows(trace, table, link, sql.line)
        bound = self._bind() if query.parsed else []
        if query.problems or not query.parsed:
            unsure = [column.ref for column, output in bound if output.incomplete] or [link.ref]
            for problem in query.problems:
                message = f"its SELECT is not fully understood. {problem.message}"
                line = sql.line_at(problem.line)
                trace.gap(Cause.UNPARSED_SQL, trace.stage.name, message, REVIEW, line, unsure, tables)
        for use in query.indirect:
            line = sql.line_at(use.line)
            source = self._column(use.column, line)
            certainty = Certainty.EXACT if use.column.certain else Certainty.INFERRED
            trace.analysis.indirect(
                source, link.ref, trace.scope, line, use.role.value, use.expression, certainty
            )
        if query.bound:
            message = "its SELECT takes values from each row of the stream, and those are not traced."
            streams = [
                other.ref for other in (link.reader.inputs if link.reader else []) if other is not link
            ]
            trace.gap(Cause.OPAQUE_STEP, "Sparse lookup", message, REVIEW, sql.line, [link.ref], streams)
        if link.propagates:
            taken = [output for _, output in bound]
            for output in query.outputs:
                if output.is_star:
                    link.undeclared += tables
                elif output not in taken:
                    link.undeclared += [self._column(source, sql.line) for source in output.sources]

    def _bind(self) -> list[tuple[Column, Output]]:
        columns, outputs, trace = self._link.columns, self._query.outputs, self._trace
        by_name = [self._query.output(column.name) for column in columns]
        aligned = len(outputs) == len(columns) and not any(output.is_star for output in outputs)
        bound = []
        for index, (column, output) in enumerate(zip(columns, by_name, strict=True)):
            certainty = Certainty.EXACT
            if output is None:
                message = f"its SELECT has no column named {column.name}."
                if aligned and outputs[index] not in by_name:
                    output, certainty = outputs[index], Certainty.INFERRED
                    message += f" It is matched by position to {output.expression}."
                trace.gap(
                    Cause.UNKNOWN_COLUMN,
                    f"{trace.job.ref.name}.{trace.stage.name}",
                    message,
                    CORRECT,
                    self._sql.line,
                    [column.ref],
                )
            if output:
                self._feed(column, output, certainty)
                bound.append((column, output))
        return bound

    def _feed(self, column: Column, output: Output, certainty: Certainty) -> None:
        trace, line = self._trace, self._sql.line_at(output.line)
        is_copy = all(_is_only(output.expression, source) for source in output.sources)
        unsure = []
        for source in output.sources:
            ref = self._column(source, line)
            if is_copy and source.certain:
                trace.analysis.mention(ref, line, **present(data_type=column.data_type))
            unsure += [] if source.certain else [ref]
            weakest = certainty if source.certain else Certainty.INFERRED
            trace.analysis.direct(
                ref, column.ref, trace.scope, line, "" if is_copy else output.expression, weakest
            )
        if unsure:
            message = f"its SELECT does not say which table holds {unsure[0].name}."
            fix = "Import the definitions of the tables that the SELECT reads."
            trace.gap(Cause.MISSING_DEFINITION, unsure[0].path[-2], message, fix, line, [column.ref])
        if not (output.sources or output.incomplete or output.bound):
            role = "parameter" if PLACEHOLDER.search(output.expression) else "constant"
            is_literal = output.expression[:1] in "'-.0123456789#" or output.expression.upper() == "NULL"
            trace.analysis.origin(
                column.ref, trace.scope, line, role if is_literal else "generated", output.expression
            )

    def _column(self, source: Source, line: int) -> Ref:
        if source.table not in self.tables:
            self.tables[source.table] = self._trace.job.resolver.table(source.table, self._connection, line)
        return self._trace.job.resolver.column(self.tables[source.table], source.column.text)


def _is_only(expression: str, source: Source) -> bool:
    """Whether the expression is just this column or a star, qualified or not."""
    qualifier, _, name = expression.rpartition(".")
    is_plain = all(character.isalnum() or character in '_$#."[]`' for character in qualifier)
    return is_plain and name.strip('"[]`').casefold() in ("*", source.column.text.casefold())
