"""What file and database stages share: links that map by name to a stored thing's columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from catalog.refs import Ref
from ingest.sources.datastage.links import Column, Link
from ingest.sources.datastage.tracing import StageTrace, present
from lineage.vocabulary import Cause, Certainty

DECLARE = "Declare the columns on the job's links, and import it again."
REDEFINE = "Import the table's current definition, or correct the stage."


def member(trace: StageTrace, store: Ref, column: Column) -> Ref:
    ref = trace.job.resolver.column(store, column.name)
    attributes = present(data_type=column.data_type, position=column.position)
    return trace.analysis.mention(ref, column.record.line, **attributes)


def declared(trace: StageTrace, store: Ref, columns: Sequence[Column], reads: bool) -> Iterator[Column]:
    """Those that the table has. Where its definition lacks one, that is a gap and never a new column."""
    for column in columns:
        if trace.job.resolver.lacks(store, column.name):
            message = f"{store.name}, as it is defined, has no column {column.name}."
            ends = ([column.ref], []) if reads else ([], [column.ref])
            trace.gap(Cause.UNKNOWN_COLUMN, store.name, message, REDEFINE, column.record.line, *ends)
        else:
            yield column


def read_rows(trace: StageTrace, store: Ref, link: Link, line: int) -> None:
    trace.job.reads.append(store)
    trace.analysis.rows(store, link.ref, trace.scope, line)


def write_rows(trace: StageTrace, link: Link, store: Ref, line: int) -> None:
    trace.job.writes.append(store)
    trace.analysis.rows(link.ref, store, trace.scope, line)


def read_columns(
    trace: StageTrace,
    store: Ref,
    link: Link,
    columns: Sequence[Column],
    certainty: Certainty = Certainty.EXACT,
) -> None:
    for column in declared(trace, store, columns, reads=True):
        source = member(trace, store, column)
        trace.analysis.direct(source, column.ref, trace.scope, column.record.line, "", certainty)


def write_columns(
    trace: StageTrace,
    link: Link,
    store: Ref,
    columns: Sequence[Column],
    certainty: Certainty = Certainty.EXACT,
) -> None:
    for column in declared(trace, store, columns, reads=False):
        # A writer's words describe what is stored; a reader's describe what it wants.
        description = present(description=column.record.get("Description").strip())
        target = trace.analysis.mention(member(trace, store, column), column.record.line, **description)
        trace.analysis.direct(column.ref, target, trace.scope, column.record.line, "", certainty)
    if link.undeclared or not link.columns:
        message = f"columns that {link.name} does not declare may reach {store.name} at run time."
        subject = "Runtime column propagation"
        trace.gap(Cause.UNDECLARED_COLUMNS, subject, message, DECLARE, link.line, [store], link.undeclared)


def trace_write_rejects(trace: StageTrace, links: Sequence[Link]) -> None:
    """Rows that could not be written leave as they came, with the error's code and text."""
    trace.pass_rows(links)
    for column in (column for link in links for column in link.columns):
        if trace.copy_by_name(column):
            continue
        if any(word in column.name.lower() for word in ("errorcode", "errortext", "sqlcode", "sqlstate")):
            trace.analysis.origin(column.ref, trace.scope, column.record.line, "generated", column.name)
        else:
            for source in (source for link in trace.stage.inputs for source in link.columns):
                line = column.record.line
                trace.analysis.direct(source.ref, column.ref, trace.scope, line, "", Certainty.ASSUMED)
            message = f"the reject column {column.name} matches no input column."
            trace.gap(Cause.UNKNOWN_COLUMN, column.name, message, DECLARE, column.record.line, [column.ref])
