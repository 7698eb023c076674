"""What file, queue and database stages share: links that map by name to a stored thing's columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from catalog.refs import Ref
from ingest.analysis import present
from ingest.sources.datastage.links import Column, Link, Unseen
from ingest.sources.datastage.tracing import DECLARE, StageTrace
from lineage.vocabulary import Cause, Certainty

REDEFINE = "Import the table's current definition, or correct the stage."


def database_name(column: Column) -> str:
    """A link's column cannot have `#` or `$` in its name, so the Designer writes their codes."""
    return column.name.replace("__035__", "#").replace("__036__", "$")


def _name_in(store: Ref, column: Column) -> str:
    return column.name if store.type == "file" else database_name(column)


def member(trace: StageTrace, store: Ref, column: Column) -> Ref:
    ref = trace.job.resolver.column(store, _name_in(store, column))
    attributes = present(data_type=column.data_type, position=column.position)
    return trace.analysis.mention(ref, column.record.line, **attributes)


def declared(trace: StageTrace, store: Ref, columns: Sequence[Column], reads: bool) -> Iterator[Column]:
    """Those that the table has. Where its definition lacks one, that is a gap and never a new column."""
    for column in columns:
        if not trace.job.resolver.lacks(store, _name_in(store, column)):
            yield column
        elif column.is_declared:
            message = f"{store.name}, as it is defined, has no column {column.name}."
            ends = ([column.ref], []) if reads else ([], [column.ref])
            trace.gap(Cause.UNKNOWN_COLUMN, store.name, message, REDEFINE, column.record.line, *ends)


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


def known_columns(trace: StageTrace, store: Ref) -> tuple[list[str], bool]:
    """What its definition, or else its writers, tell of its columns; and whether that is all of them."""
    definition = trace.job.resolver.definition_of(store)
    if definition and definition.complete:
        return definition.names, True
    facts = trace.job.context.ask(_written_to(store))
    names = [
        *(definition.names if definition else ()),
        *(n for fact in facts for n in fact.get("columns", ())),
    ]
    writers = {fact["writer"] for fact in facts if "writer" in fact}
    # A table may have columns that no job writes.
    is_all = store.type == "file" and bool(writers) and writers <= {fact.get("complete") for fact in facts}
    return list(dict.fromkeys(names)), is_all


def read_undeclared(trace: StageTrace, stores: Sequence[Ref], link: Link) -> None:
    """The stores, which are alike, bring columns of their own on to a link that propagates."""

    def supply(name: str) -> None:
        if not link.column(name) and not link.column(name.replace("#", "__035__").replace("$", "__036__")):
            column = trace.add_column(link, name)
            for store in stores:
                source = trace.job.resolver.column(store, name)
                trace.analysis.direct(source, column.ref, trace.scope, link.line, "", Certainty.INFERRED)

    known = {store: known_columns(trace, store) for store in stores}
    for name in (name for names, _ in known.values() for name in names):
        supply(name)
    if unknown := tuple(store for store, (_, is_all) in known.items() if not is_all):
        link.unseen.append(Unseen(unknown, supply))


def write_columns(
    trace: StageTrace,
    link: Link,
    store: Ref,
    certainty: Certainty = Certainty.EXACT,
    is_written: Callable[[Column], bool] = lambda column: True,
) -> None:
    def write(offered: Column) -> None:
        for column in declared(trace, store, [offered] if is_written(offered) else [], reads=False):
            # A writer's words describe what is stored; a reader's describe what it wants.
            description = present(description=column.record.get("Description").strip())
            target = trace.analysis.mention(member(trace, store, column), column.record.line, **description)
            trace.analysis.direct(column.ref, target, trace.scope, column.record.line, "", certainty)
            if not column.is_declared:
                trace.analysis.publish(topic, {"columns": [column.name]}, derived=True, is_lineage=True)

    topic, writer = _written_to(store), f"{link.ref.key} {trace.job.instance}"
    link.follow(write)
    fact = {"writer": writer, "columns": [_name_in(store, column) for column in link.declared]}
    trace.analysis.publish(topic, fact, is_lineage=True)
    definition = trace.job.resolver.definition_of(store)
    is_full = definition and definition.complete and all(map(link.column, definition.names))
    if (link.unseen or not link.columns) and not is_full:
        message = f"columns that {link.name} does not declare may reach {store.name} at run time."
        subject = "Runtime column propagation"
        trace.gap(Cause.UNDECLARED_COLUMNS, subject, message, DECLARE, link.line, [store], link.undeclared)
    elif store.type == "file":
        trace.analysis.publish(topic, {"complete": writer}, derived=link.propagates, is_lineage=True)


def _written_to(store: Ref) -> str:
    return f"columns written to {store.key}"
