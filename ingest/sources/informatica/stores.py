"""The rules for what reads or writes stored data: sources, their qualifiers, look-ups and targets."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from catalog.refs import Ref
from ingest.analysis import present
from ingest.connections import Connection
from ingest.sources.informatica.designs import data_type, fields_of
from ingest.sources.informatica.expressions import read_expression, without_comments
from ingest.sources.informatica.graph import Port
from ingest.sources.informatica.library import name_of
from ingest.sources.informatica.naming import (
    connection_of,
    file_of,
    files_written,
    is_file,
    sources_of,
    table_name,
    table_of,
)
from ingest.sources.informatica.queries import BRACED_JOIN, Select, is_known, run_statements
from ingest.sources.informatica.tracing import REVIEW, Step
from lineage.sql import Name, TableName
from lineage.vocabulary import Cause, Certainty

_WHERE = re.compile(r"^\s*(?:where|and)\b", re.IGNORECASE)
_TARGET_PORT = re.compile(r":TU\.", re.IGNORECASE)
_BOUND_PORT = re.compile(r"\?(\w+)\?")
_SUBSTITUTED_PORT = re.compile(r"~\w+~")
_ACTIONS = {
    **dict.fromkeys(("DD_INSERT", "0"), "insert"),
    **dict.fromkeys(("DD_UPDATE", "1"), "update"),
    **dict.fromkeys(("DD_DELETE", "2"), "delete"),
}
_STATUS_PORTS = ("sqlerror", "numrowsaffected", "scriptresult", "scripterror")
_QUERY = re.compile(r"(?:\s|--[^\n]*+|/\*.*?\*/|\()*+(?:select|with)\b", re.IGNORECASE | re.DOTALL)


def _store(step: Step) -> Ref:
    return file_of(step) if is_file(step) else table_of(step, connection_of(step))


def _column(step: Step, store: Ref, port: Port) -> Ref:
    attributes = {} if port.element is None else present(data_type=data_type(port.element))
    return step.analysis.mention(step.resolver.column(store, port.name), port.line, **attributes)


def _has_override(step: Step) -> bool:
    return bool(step.setting("Sql Query")) and not any(
        is_file(Step(step.canvas, it)) for it in sources_of(step.node)
    )


def _defined(step: Step) -> dict[str, list[str]]:
    """The columns of the mapping's sources and targets. A qualifier's own sources come first."""
    nodes = [*step.canvas.graph.nodes.values(), *sources_of(step.node)]
    stores = (it for it in nodes if it.tag in ("SOURCE", "TARGET") and it.definition is not None)
    return {it.found.name.casefold(): [name_of(field) for field in fields_of(it.definition)] for it in stores}


def _run_beside(step: Step, tables: Callable[[], Sequence[Ref]]) -> None:
    for label in ("Pre SQL", "Post SQL"):
        if sql := step.setting(label):
            run_statements(step, label, sql, connection_of(step), tables)


def source(step: Step) -> None:
    for link in step.node.outputs:
        if _has_override(Step(step.canvas, link.reader)):
            for column in link.columns.values():
                step.made(column, "constant", f"Not read: {link.reader.name} has a query of its own")
            continue
        store = _store(step)
        step.analysis.rows(store, link.ref, step.scope, step.line)
        for port, column in link.columns.items():
            step.analysis.direct(_column(step, store, port), column, step.scope, step.line)


def qualifier(step: Step) -> None:
    sources = [Step(step.canvas, it) for it in dict.fromkeys(sources_of(step.node))]
    if _has_override(step):
        step.show_sql("SQL query", sql := step.setting("Sql Query"))
        select = Select(step, "SQL query", sql, connection_of(step), _defined(step))
        connected = {port for port, _ in step.outputs()}
        bound = select.bind([port for port in step.node.ports.values() if port in connected])
        for port, column in step.outputs():
            select.feed(port, column, bound)
        select.trace_rows()
        _run_beside(step, lambda: select.tables)
        return
    for port, column in step.outputs():
        step.copy([port], column)
    if sources and not any(map(is_file, sources)):
        _filter_sources(step, sources)
        _run_beside(step, lambda: [_store(it) for it in sources])


def _filter_sources(step: Step, sources: list[Step]) -> None:
    join, filter = step.setting("User Defined Join"), step.setting("Source Filter")
    if not join:
        _join_by_keys(step, sources)
    conditions = {"User-defined join": join, "Source filter": filter}
    _filter(step, sources, connection_of(step), conditions, _defined(step))


def _join_by_keys(step: Step, sources: list[Step]) -> None:
    by_name = {it.node.found.name.casefold(): it for it in sources}
    for child in sources:
        for port in child.node.ports.values():
            parent = by_name.get(port.get("REFERENCEDTABLE").casefold())
            if parent and parent is not child and (key := port.get("REFERENCEDFIELD")):
                columns = [_column(step, _store(child), port), step.resolver.column(_store(parent), key)]
                step.choose(columns, "join", " = ".join(".".join(it.path[-2:]) for it in columns))


def _filter(
    step: Step,
    read: list[Step],
    connection: Connection,
    conditions: dict[str, str],
    defined: dict[str, list[str]],
) -> None:
    """Traces conditions as part of the SELECT that the tool would build around them."""
    for label, condition in conditions.items():
        if not condition:
            continue
        step.show_sql(label, condition)
        if not is_known(step, label.lower(), condition, step.links, [_store(it) for it in read]):
            continue
        joins = [it[1] for it in BRACED_JOIN.finditer(condition)]
        tables = dict.fromkeys(joins or (_in_from(it, connection, condition) for it in read))
        rest = _WHERE.sub("", BRACED_JOIN.sub("", condition)).strip()
        where = "WHERE" * bool(rest and not re.match(r"(?i)order\s+by\b", rest))
        sql = f"SELECT 1 FROM {', '.join(tables)} {where} {rest}"
        Select(step, label.lower(), sql, connection, defined).trace_rows()


def _in_from(step: Step, connection: Connection, condition: str) -> str:
    """A condition may call a table by its instance's or its definition's name."""
    name = table_name(step, connection)
    called = (step.node.name, step.node.found.name)
    alias = next((it for it in called if re.search(rf"(?i)\b{re.escape(it)}\.", condition)), name.name.text)
    return _spelled(name) + ("" if alias.casefold() == name.name.text.casefold() else f" {alias}")


def _spelled(table: TableName) -> str:
    def part(name: Name) -> str:
        return f'"{name.text}"' if name.quoted or not re.fullmatch(r"[\w$#]+", name.text) else name.text

    path = ".".join(part(it) for it in (table.database, table.schema, table.name) if it)
    return f"{path}@{table.link}" if table.link else path


def lookup(step: Step) -> None:
    node, condition = step.node, step.written("Lookup condition")
    if not node.outputs:
        return
    step.show("Condition", condition)
    compared = [node.ports.get(name.casefold(), name) for name in read_expression(condition).ports]
    keys = [it for it in compared if isinstance(it, Port)]
    for name in (it for it in compared if isinstance(it, str)):
        step.unknown(name, "its condition", step.links)
    step.choose((node.incoming[it] for it in keys if it in node.incoming), "lookup", condition)
    read = [(port, column) for port, column in step.outputs() if port.has("LOOKUP")]
    is_dynamic = step.written("Dynamic Lookup Cache") == "YES"
    keys += _compared_with_cache(step) if is_dynamic else []
    _look_up(step, read, list(dict.fromkeys(it for it in keys if it.has("LOOKUP"))), condition)
    for port, column in step.outputs():
        if port.has("INPUT"):
            step.copy([port], column)
        elif not port.has("LOOKUP"):
            step.made(column, "generated", port.name)
        elif is_dynamic:
            _cache(step, port, column)


def _associated(port: Port) -> str:
    return port.get("REF_FIELD") or port.get("EXPRESSION")


def _is_sequence(port: Port) -> bool:
    return _associated(port).casefold() == "sequence-id"


def _compared_with_cache(step: Step) -> list[Port]:
    """NewLookupRow tells whether a row differs from the cache in these, so they decide what becomes of it."""
    if all(port.has("INPUT") or port.has("LOOKUP") for port, _ in step.outputs()):
        return []
    cached = (it for it in step.node.ports.values() if it.has("LOOKUP") and _associated(it))
    ports = [it for it in cached if not _is_sequence(it) and it.get("IGNORE_IN_COMPARE") != "YES"]
    for port in ports:
        given = step.uses(_associated(port), f"the port {port.name}", step.links).sources
        step.choose(given, "lookup", f"{port.name} = {_associated(port)}")
    return ports


def _cache(step: Step, port: Port, column: Ref) -> None:
    """A dynamic cache takes in the rows that pass."""
    text = _associated(port)
    if _is_sequence(port):
        step.made(column, "generated", text)
    elif not text:
        message, inputs = f"nothing says what its cache takes in for {port.name}.", step.inputs
        step.gap(Cause.UNKNOWN_COLUMN, port.name, message, REVIEW, [column], inputs)
    else:
        shown = "" if text.casefold() in step.node.ports else text
        for source in step.uses(text, f"the port {port.name}", [column]).sources:
            step.analysis.direct(source, column, step.scope, port.line, shown)


def _look_up(step: Step, read: list[tuple[Port, Ref]], keys: list[Port], condition: str) -> None:
    ports = [port for port in step.node.ports.values() if port.has("LOOKUP")]
    if step.written("Source Type") == "Source Qualifier":
        _look_up_pipeline(step, read, keys, condition)
    elif not is_file(step) and (sql := step.setting("Lookup Sql Override")):
        step.show_sql("SQL override", sql)
        select = Select(step, "SQL override", sql, connection_of(step), _defined(step))
        bound = select.bind(ports, by_name=True)
        for port, column in read:
            select.feed(port, column, bound)
        for port in keys:
            if port in bound:
                step.choose(select.columns(bound[port][0]), "lookup", condition)
            else:
                select.feed(port, step.links[0], bound)
        select.trace_rows()
    else:
        store = _store(step)
        for link in step.links:
            step.analysis.rows(store, link, step.scope, step.line)
        for port, column in read:
            step.analysis.direct(step.resolver.column(store, port.name), column, step.scope, port.line)
        step.choose((step.resolver.column(store, port.name) for port in keys), "lookup", condition)
        if not is_file(step):
            _filter(
                step, [step], connection_of(step), {"Source filter": step.setting("Lookup Source Filter")}, {}
            )


def _look_up_pipeline(step: Step, read: list[tuple[Port, Ref]], keys: list[Port], condition: str) -> None:
    """It reads the ports of a source qualifier that nothing else is connected to."""
    name = step.node.instance.get("ASSOCIATED_DSQ") or step.setting("Lookup table name")
    if not (feeder := step.canvas.graph.named(name)):
        message = f"it looks up the source qualifier {name}, which is not in the mapping."
        step.gap(Cause.MISSING_DEFINITION, name, message, REVIEW, step.links)
        return
    link = feeder.link_to(step.node, "", step.line)
    link.kind = "reference"
    # The qualifier's query binds by position to all that the look-up has of it, used or not.
    for port in step.node.ports.values():
        if port.has("LOOKUP") and port.key in feeder.ports:
            link.carry(feeder.ports[port.key])
    for port, column in read:
        step.analysis.direct(link.carry(feeder.port(port.name)), column, step.scope, port.line)
    step.choose([link.carry(feeder.port(port.name)) for port in keys], "lookup", condition)


def target(step: Step) -> None:
    node = step.node
    if not node.inputs:
        return
    stores = files_written(step) if is_file(step) else [_store(step)]
    for store in stores:
        for link in node.inputs:
            step.analysis.rows(link.ref, store, step.scope, step.line)
    if is_file(step):
        for store in stores:
            _write(step, store)
        return
    (store,), override, action = stores, step.setting("Update Override"), _only_action(step)
    if action == "update" and step.written("Update as Insert") == "YES":
        action = "insert"
    elif action == "update" and step.written("Update else Insert") == "YES":
        action = ""
    if override and action in ("", "update"):
        sql = _TARGET_PORT.sub(":", override)
        run_statements(step, "Update override", sql, connection_of(step), lambda: [store])
    if action == "delete":
        keys = [column for port, column in node.incoming.items() if "PRIMARY" in port.get("KEYTYPE")]
        step.choose(keys or node.incoming.values(), "filter", "DD_DELETE", [store])
    elif not (override and action == "update"):
        _write(step, store)
    _run_beside(step, lambda: [store])


def _write(step: Step, store: Ref) -> None:
    for port, column in step.node.incoming.items():
        step.analysis.direct(column, _column(step, store, port), step.scope, step.line)


def _only_action(step: Step) -> str:
    """Insert, update or delete, if all rows that reach the target do that."""
    treated = step.run.session.settings.get("treat source rows as", "data driven").casefold()
    if treated != "data driven":
        return treated if treated in _ACTIONS.values() else ""
    strategies = (
        Step(step.canvas, it.writer).written("Update Strategy Expression") for it in step.node.inputs
    )
    actions = {_ACTIONS.get(without_comments(it).upper(), "") for it in strategies if it}
    return actions.pop() if len(actions) == 1 else ""


def sql_transformation(step: Step) -> None:
    node = step.node
    named = () if node.definition is None else node.definition.iter("*")
    values = (it.get("VALUE", "") for it in named if name_of(it).replace(" ", "_").casefold() == "sql_query")
    sql = step.canvas.parameters.expand(next(filter(None, values), "")).strip()
    results = []
    for port, column in step.outputs():
        passed = port if port.has("INPUT") else node.ports.get(port.key.removesuffix("_output"))
        if passed and passed.has("INPUT"):
            step.copy([passed], column)
        elif port.key in _STATUS_PORTS:
            step.made(column, "generated", port.name)
        else:
            results.append((port, column))
    if not sql or _SUBSTITUTED_PORT.search(sql):
        message = "its SQL is put together as it runs."
        step.gap(Cause.DYNAMIC_SQL, node.name, message, REVIEW, [it for _, it in results], step.inputs)
        for _, column in results:
            for source in node.incoming.values():
                step.analysis.direct(source, column, step.scope, step.line, certainty=Certainty.ASSUMED)
    elif _QUERY.match(sql):
        step.show_sql("SQL query", sql)
        select = Select(step, "SQL query", _BOUND_PORT.sub(r":\1", sql), connection_of(step), _defined(step))
        outputs = (it for it in node.ports.values() if not it.has("INPUT") and it.key not in _STATUS_PORTS)
        bound = select.bind([it for it in outputs if it.key.removesuffix("_output") not in _inputs(step)])
        for port, column in results:
            select.feed(port, column, bound)
        select.trace_rows()
    else:
        run_statements(step, "SQL query", _BOUND_PORT.sub(r":\1", sql), connection_of(step), list)
        if results:
            message = "it returns rows from something other than one query."
            step.gap(Cause.OPAQUE_STEP, node.type, message, REVIEW, [it for _, it in results], step.inputs)


def _inputs(step: Step) -> set[str]:
    return {port.key for port in step.node.ports.values() if port.has("INPUT")}
