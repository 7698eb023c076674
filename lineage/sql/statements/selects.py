"""SELECT as a statement, and the clauses that hand rows on: INTO, RETURNING and OUTPUT."""

from collections.abc import Sequence

from lineage.sql.names import Name
from lineage.sql.scope import Scope
from lineage.sql.statements.cursor import Cursor
from lineage.sql.statements.derived import Heading, define_by_rows
from lineage.sql.statements.files import file_at, write_file
from lineage.sql.statements.step import Step
from lineage.sql.statements.targets import insert
from lineage.sql.statements.temporary import is_temporary_name
from lineage.sql.values import Relation, merge

_AFTER_OUTPUTS = (
    "FROM",
    "WHERE",
    "GROUP BY",
    "HAVING",
    "ORDER BY",
    "UNION",
    "LIMIT",
    "FETCH",
    "FOR",
    "OPTION",
)
_AFTER_OUTPUT_CLAUSE = ("FROM", "WHERE", "SELECT", "VALUES", "DEFAULT", "OPTION", "OUTPUT")
ISOLATION = ("WITH UR", "WITH CS", "WITH RS", "WITH RR", "WITH NC")
RETURNING = ("RETURNING", "RETURN", "THEN RETURN")


def select(step: Step, cursor: Cursor, scope: Scope) -> Relation:
    if cursor.word() == "TABLE":
        return step.query(cursor, scope)
    is_tsql = "tsql" in step.facts.mends
    before = cursor.until("INTO", "BULK COLLECT INTO")
    if not cursor.take_any("INTO", "BULK COLLECT INTO"):
        return step.tracer.query(
            step.parse(*(_without_assignments(step, before) if is_tsql else [before])), scope
        )
    target = cursor.until(*_AFTER_OUTPUTS)
    if before.end - before.at == 1 and step.into_variables:  # PL/pgSQL's SELECT INTO a, b x, y FROM …
        cursor.at = target.at
        cursor.take("STRICT")
        while cursor.dotted() and cursor.take(","):
            pass
        target.end = cursor.at
    relation = step.tracer.query(step.parse(before, cursor), scope)
    names_variables = step.into_variables or step.facts.parser in ("oracle", "mysql", "teradata")
    if target.take_any("OUTFILE", "DUMPFILE"):
        write_file(step, file_at(step, target), relation)
    elif not is_tsql and (names_variables or target.word()[:1] in (":", "@")):
        _into_variables(step, target)
    else:
        step.verb = "SELECT INTO"
        target.take_any("LOCAL", "GLOBAL", "UNLOGGED")
        temporary = bool(target.take_any("TEMPORARY", "TEMP"))
        target.take("TABLE")
        name = target.table()
        temporary |= is_temporary_name(name)
        define_by_rows(
            step, Heading(name if temporary else step.tables.new_name(name), temporary=temporary), relation
        )
    return relation


def take_outputs(step: Step, cursor: Cursor) -> list[Cursor]:
    """Pass T-SQL's OUTPUT clauses, which stand in the middle of a write."""
    clauses = []
    while output_words(step) and cursor.take("OUTPUT"):
        clauses.append(cursor.until(*_AFTER_OUTPUT_CLAUSE))
    return clauses


def output_words(step: Step) -> tuple[str, ...]:
    return ("OUTPUT",) if "tsql" in step.facts.mends else ()


def returned(
    step: Step, cursor: Cursor, outputs: Sequence[Cursor], target: Relation, scope: Scope
) -> Relation | None:
    """The rows that a write hands on. `cursor` is the rest of the statement, with any RETURNING."""
    returning = cursor.after(*RETURNING)
    clauses = [*outputs, *([returning.until("LOG ERRORS")] if returning else [])]
    relation = None
    for clause in clauses:
        inner = Scope(scope.outer, members=dict(scope.members), relations=list(scope.relations))
        for version in ("inserted", "deleted") if outputs else ("old", "new"):
            inner.members.pop(version.upper(), None)
            inner.name([Name(version)], target)
        items = clause.until("INTO", "BULK COLLECT INTO")
        relation = Relation(step.outputs(items, inner), merge(scope.rows))
        if not clause.take_any("INTO", "BULK COLLECT INTO"):
            continue
        if outputs:
            table = clause.table()
            insert(step, table, clause.names() if clause else None, relation)
        else:
            _into_variables(step, clause)
    return relation


def _into_variables(step: Step, cursor: Cursor) -> None:
    cursor.take("STRICT")
    step.into = tuple(item.sql for item in cursor.items())


def _without_assignments(step: Step, cursor: Cursor) -> list[Cursor]:
    """T-SQL's `SELECT @a = x, @b += y`, less what makes it an assignment."""
    parts, start = [], cursor.at
    rest = cursor.after("SELECT")
    for item in rest.until(*_AFTER_OUTPUTS).items():
        if item.take_any("DISTINCT", "ALL") or item.word() == "TOP":
            item.until("@")
        first = item.at
        if item.word() != "@" or "=" not in (item.word(2), item.word(3)):
            continue
        name = item.name().text
        if item.take("="):
            parts.append(cursor.part(start, first))
        elif item.word() in ("+", "-", "*", "/") and item.word(1) == "=":
            parts.append(cursor.part(start, item.at + 1))
            item.at += 2
        else:
            continue
        step.into += (name,)
        start = item.at
    return [*parts, cursor.part(start, cursor.end)]
