"""CREATE of tables, views, synonyms and database links."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lineage.sql.names import TableName
from lineage.sql.scope import Scope
from lineage.sql.script_results import ColumnDefinition, DatabaseLink, Synonym, TableDefinition, Trouble
from lineage.sql.statements.columns import ColumnList, DefinedColumn, read_columns
from lineage.sql.statements.cursor import Cursor
from lineage.sql.statements.external import link_files
from lineage.sql.statements.files import file_at, write_file
from lineage.sql.statements.recorder import SOME_COLUMN, place_of
from lineage.sql.statements.step import Step
from lineage.sql.statements.tables import Stored
from lineage.sql.statements.targets import (
    Mode,
    by_name,
    by_position,
    columns_of,
    copy_rows,
    target_named,
    write,
)
from lineage.sql.statements.temporary import FOREIGN, Temporary, empty_table, is_temporary_name
from lineage.sql.values import CONSTANT, Column, Relation, key_of, merge

_OBJECTS = ("TABLE", "VIEW", "SYNONYM", "ALIAS", "NICKNAME", "DATABASE LINK")
_OTHER_OBJECTS = (
    "PROCEDURE",
    "FUNCTION",
    "TRIGGER",
    "PACKAGE",
    "RULE",
    "TASK",
    "PIPE",
    "STREAM",
    "MACRO",
    "AS",
)
_QUERIES = ("SELECT", "SEL", "WITH", "VALUES", "TABLE", "FROM", "LOCKING", "LOCK")
_AFTER_QUERY = (
    *("WITH DATA", "WITH NO", "WITH CHECK", "WITH CASCADED", "WITH LOCAL", "WITH READ", "DEFINITION ONLY"),
    *(
        "DISTRIBUTED",
        "DISTRIBUTE ON",
        "ORGANIZE",
        "DATA INITIALLY",
        "ON COMMIT",
        "PRIMARY INDEX",
        "NO PRIMARY",
    ),
    *("UNIQUE PRIMARY", "NOT LOGGED", "WITH REPLACE"),
)


def create(step: Step, cursor: Cursor, scope: Scope) -> None:
    verb = cursor.word()
    cursor.skip()
    if verb in ("CT", "CV"):
        modifiers, kind = set(), "TABLE" if verb == "CT" else "VIEW"
    else:
        before = cursor.until(*_OBJECTS, *_OTHER_OBJECTS)
        modifiers, kind = {verb, *before.words[before.at : before.end]}, cursor.expect(*_OBJECTS)
    step.verb, step.moves_data = f"CREATE {kind}", False
    keeps_existing = cursor.take("IF NOT EXISTS")
    if kind == "DATABASE LINK":
        _create_link(step, cursor)
    elif kind not in ("TABLE", "VIEW"):
        _create_synonym(step, cursor, "PUBLIC" in modifiers)
    elif "EXTERNAL" in modifiers and cursor.copy().string():  # Netezza's unload to a file
        step.moves_data = True
        file = file_at(step, cursor)
        write_file(step, file, step.query(cursor.after("AS"), scope))
    else:
        _create_table(step, cursor, kind, modifiers, keeps_existing)


def define_from_query(step: Step, name: TableName, relation: Relation, *, temporary: bool = False) -> None:
    """SELECT … INTO a new table."""
    if temporary or is_temporary_name(name):
        _define_temporary(step, name, relation)
    else:
        _define_stored(step, step.tables.new_name(name), "table", relation, ColumnList())


def _create_table(step: Step, cursor: Cursor, word: str, modifiers: set[str], keeps_existing: bool) -> None:
    name = cursor.table()
    kind = _kind(word, modifiers, cursor)
    is_temporary = is_temporary_name(name) or _is_temporary(step, modifiers)
    name = name if is_temporary else step.tables.new_name(name)
    options, query = _split(cursor)
    listed, parents, partitions = _declared_columns(step, options.copy(), query)
    comment = _comment(options)
    if query and query.starts_query(_QUERIES):
        step.moves_data = True
        is_empty = query.has("WITH NO DATA", "DEFINITION ONLY") and kind == "table"
        _create_from_query(
            step, name, kind, query, listed, is_temporary, is_empty, "RECURSIVE" in modifiers, comment
        )
        link_files(step, name, options, writable=True)
        return
    if word == "VIEW" or (query and query.word() in ("EXECUTE", "EXEC")):
        raise (query or cursor).error()
    complete = _add_borrowed(step, listed)
    if is_temporary:
        step.tables.temporary.define(name, empty_table(listed.columns) if complete else FOREIGN, step.line)
    elif not (keeps_existing and step.tables.get(name)):
        columns = tuple(column.definition for column in listed.columns)
        definition = TableDefinition(
            name,
            kind,
            columns,
            step.line,
            step.last_line,
            complete and bool(columns),
            bool(listed.likes),
            comment,
        )
        generated = frozenset(key_of(column.definition.name) for column in listed.columns if column.generated)
        step.tables.define(Stored(definition, generated, partitions))
        trace_formulas(step, name, listed.columns)
        link_files(step, name, options, writable="WRITABLE" in modifiers)
    for parent in parents:  # reading a parent reads its children
        copy_rows(step, name, parent)
    is_copy = options.has("PARTITION OF", "CLONE") or (query and query.has("WITH DATA"))
    for _, model in listed.likes if is_copy else ():
        copy_rows(step, model, name)


def trace_formulas(step: Step, table: TableName, columns: Sequence[DefinedColumn]) -> None:
    """A computed column comes from its neighbours."""
    for column in columns:
        if column.formula:
            scope = Scope()
            scope.add([table.name], step.tracer.table(table))
            value = step.expression(column.formula, scope)
            write(step, table, [(column.definition.name, value)], CONSTANT, mode=Mode.CHANGE)


def _kind(word: str, modifiers: set[str], options: Cursor) -> str:
    if modifiers & {"MATERIALIZED", "DYNAMIC", "SUMMARY"} or options.has("DATA INITIALLY"):
        return "materialized view"
    return (
        "external table"
        if modifiers & {"EXTERNAL", "FOREIGN"} or options.has("ORGANIZATION EXTERNAL")
        else word.lower()
    )


def _is_temporary(step: Step, modifiers: set[str]) -> bool:
    """A created GLOBAL TEMPORARY table is a stored object, except where the word GLOBAL means nothing."""
    if "GLOBAL" in modifiers and "DECLARE" not in modifiers:
        return step.facts.parser in ("postgres", "snowflake")
    return bool(modifiers & {"TEMP", "TEMPORARY", "VOLATILE", "CACHE"})


def _split(cursor: Cursor) -> tuple[Cursor, Cursor | None]:
    """The clauses before a definition's AS, and what follows it."""
    start = cursor.at
    while cursor.until("AS", "SELECT") is not None and cursor:
        options = cursor.part(start, cursor.at)
        if cursor.word() == "SELECT":  # MySQL needs no AS
            return options, cursor
        cursor.skip()
        is_option = cursor.word(-2) in (
            "STORED",
            "STORE",
            "DEFINED",
            "NULL",
            "ESCAPE",
            "DELIMITER",
            "QUOTE",
            "NEWLINE",
        )
        if not is_option or cursor.starts_query():
            return options, cursor
    return cursor.part(start, cursor.end), None


def _declared_columns(
    step: Step, options: Cursor, query: Cursor | None
) -> tuple[ColumnList, list[TableName], int]:
    """The columns, the tables that this one is a part of, and how many columns are Hive partitions."""
    if options.word() == ",":  # Teradata's options come first
        while options.until("(") is not None and options and options.word(-1) == "=":
            options.skip()
    parents = [options.table()] if options.take("PARTITION OF") else []
    listed = ColumnList()
    if options.word() == "(" and not parents:
        listed = read_columns(step, options.group())
    inherited = options.after("INHERITS")
    parents += [item.table() for item in inherited.group().items()] if inherited else []
    listed.likes[:0] = [(0, parent) for parent in parents]
    if options.take_any("LIKE", "SAMEAS", "CLONE", "DEEP CLONE", "SHALLOW CLONE"):
        listed.likes.append((0, options.table()))
    elif query and query.word() != "(" and not query.starts_query(_QUERIES):
        listed.likes.append((0, query.copy().table()))  # Teradata's AS other WITH DATA
    partitions = options.after("PARTITIONED BY")
    if partitions.word() != "(" or not step.facts.has_structs:
        return listed, parents, 0
    # A partition without a type is one of the columns, or a function of one.
    typed = [
        column
        for column in read_columns(step, partitions.group()).columns
        if column.definition.data_type[:1].isalpha()
    ]
    listed.columns += typed
    return listed, parents, len(typed)


def _add_borrowed(step: Step, listed: ColumnList) -> bool:
    """Put in the columns of each LIKE. False if some are not known."""
    complete = True
    for position, written in reversed(listed.likes):
        model = target_named(step, written)
        if (names := columns_of(step, model)) is None:
            complete = False
            step.gap(
                Trouble.MISSING_DEFINITION,
                str(model),
                f"The columns of {model} are not known.",
                (),
                [place_of(model)],
            )
            continue
        stored = step.tables.get(model)
        definitions = stored.definition.columns if stored else [ColumnDefinition(n, step.line) for n in names]
        keys = {key_of(name) for name in names}
        listed.columns[position:] = [
            *(DefinedColumn(replace(definition, line=step.line)) for definition in definitions),
            *(column for column in listed.columns[position:] if key_of(column.definition.name) not in keys),
        ]
    return complete


def _comment(options: Cursor) -> str:
    rest = options.after("COMMENT")
    rest.take("=")
    return rest.string() or ""


def _create_from_query(
    step: Step,
    name: TableName,
    kind: str,
    query: Cursor,
    listed: ColumnList,
    is_temporary: bool,
    is_empty: bool,
    is_recursive: bool,
    comment: str,
) -> None:
    body, scope = query.until(*_AFTER_QUERY), Scope()
    if body.word() == "(" and body.word(1) != "(":  # clauses of storage may follow the brackets
        rest = body.copy()
        inside = rest.group()
        body = body if rest.sees("UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER BY", "LIMIT") else inside
    names = [column.definition.name for column in listed.columns]
    if kind.endswith("view") and not is_temporary:
        step.owner = name
    if not is_temporary:  # it exists, whatever becomes of its query
        columns = tuple(column.definition for column in listed.columns)
        step.pending = Stored(
            TableDefinition(name, kind, columns, step.line, step.last_line, bool(columns), False, comment)
        )
    if is_recursive:
        scope.ctes[key_of(name.name)] = Relation([Column(own, CONSTANT) for own in names])
        for _ in names:  # each round can move a source into another column
            found = step.query(body.copy(), scope)
            scope.ctes[key_of(name.name)] = Relation(
                [c.renamed(n) for n, c in by_position(step, name, names, found)], found.rows
            )
    relation = step.query(body, scope)
    if names and step.facts.parser == "mysql" and kind == "table":  # listed columns pair by name
        extra = [Column(own, CONSTANT) for own in names if key_of(own) not in relation.by_name]
        relation = Relation([*extra, *relation.columns], relation.rows)
    elif names:
        named = relation if relation.stars else Relation(relation.columns[: len(names)])
        placed = {key_of(own): column for own, column in by_position(step, name, names, named)}
        renamed = [placed.get(key_of(own), Column(own, CONSTANT)).renamed(own) for own in names]
        relation = Relation([*renamed, *relation.columns[len(named.columns) :]], relation.rows)
    if is_temporary:
        _define_temporary(step, name, relation, is_empty)
    else:
        _define_stored(step, name, kind, relation, listed, is_empty, comment)


def _define_temporary(step: Step, name: TableName, relation: Relation, is_empty: bool = False) -> None:
    if is_empty:
        blank = Relation([Column(column.name, CONSTANT) for column in relation.leading])
        step.tables.temporary.define(name, FOREIGN if relation.stars else Temporary(blank), step.line)
        return
    filled = Relation(relation.columns, merge([relation.rows, step.control]))
    step.tables.temporary.fill(name, Temporary(filled, tuple(dict.fromkeys(step.tables_read()))), step.line)


def _define_stored(
    step: Step,
    name: TableName,
    kind: str,
    relation: Relation,
    listed: ColumnList,
    is_empty: bool = False,
    comment: str = "",
) -> None:
    declared = {key_of(column.definition.name): column.definition for column in listed.columns}
    assignments = by_name(relation)
    columns = tuple(
        declared.get(key_of(own)) or ColumnDefinition(own, _line_of(step, column))
        for own, column in assignments
        if own != SOME_COLUMN
    )
    borrowed = "*" in step.cursor.words
    definition = TableDefinition(
        name, kind, columns, step.line, step.last_line, not relation.stars, borrowed, comment
    )
    step.tables.define(Stored(definition))
    step.pending = None
    if not is_empty:
        write(step, name, assignments, relation.rows)


def _line_of(step: Step, column: Column) -> int:
    line = column.place.span().line if column.place else step.line
    return line if step.line <= line <= step.last_line else step.line


def _create_synonym(step: Step, cursor: Cursor, public: bool) -> None:
    written = cursor.table()
    public = public or bool(
        written.schema and key_of(written.schema) == "PUBLIC" and step.facts.parser == "oracle"
    )
    name = TableName(written.name) if public else step.tables.new_name(written)
    cursor.until("FOR")
    cursor.expect("FOR")
    cursor.take("TABLE")
    target = cursor.table()
    target = (
        step.tables.new_name(target)
        if target.schema or target.link or public
        else replace(name, name=target.name)
    )
    step.tables.define_synonym(name, target, public)
    step.recorder.add(Synonym(name, target, step.line, public))


def _create_link(step: Step, cursor: Cursor) -> None:
    name = ".".join(part.text for part in cursor.dotted())
    account = cursor.after("CONNECT TO")
    user = account.name().text if account and not account.sees("CURRENT_USER") else ""
    connection = cursor.after("USING").string() or name
    if service := re.search(r"(?:SERVICE_NAME|SID)\s*=\s*([^\s)]+)", connection, re.IGNORECASE):
        connection = service[1]
    step.recorder.add(DatabaseLink(name, connection, user, step.line))
