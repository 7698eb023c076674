"""What can be said of a statement that is not understood: the tables that its tokens show."""

from collections.abc import Set
from contextlib import suppress
from dataclasses import replace

from lineage.sql.names import TableName
from lineage.sql.parsing import UnreadableError
from lineage.sql.salvage import tables_in_tokens
from lineage.sql.script_results import Edge, EdgeKind, Read, Trouble
from lineage.sql.statements.recorder import place_of
from lineage.sql.statements.step import Step
from lineage.sql.statements.targets import target_named
from lineage.sql.statements.temporary import FOREIGN, combined
from lineage.sql.values import UNKNOWN, Column, Relation

_FILLERS = frozenset({"INTO", "OVERWRITE", "TABLE", "IF", "NOT", "EXISTS", "ONLY", "IGNORE", "FROM"})
_BEFORE_TARGET = frozenset({"INSERT", "INS", "INTO", "UPDATE", "UPD", "MERGE", "DELETE", "DEL", "COPY"})
_NOT_TARGETS = frozenset(
    {
        "SET",
        "VALUES",
        "ALL",
        "FIRST",
        "WHERE",
        "WHEN",
        "OF",
        "ON",
        "OR",
        "DIRECTORY",
        "LOCAL",
        "TOP",
        "SELECT",
    }
)


def record_unread(step: Step, message: str, trouble: Trouble) -> None:
    tables = step.tables
    if step.on_failure:
        step.on_failure()
    targets = [target_named(step, name) for name in _written(step)]
    named = [*tables_in_tokens(step.text), *_after(step, {"USING"})]
    sources: dict[TableName, None] = {}
    for name in named:
        if temporary := tables.temporary.get(name):
            sources.update(dict.fromkeys(temporary.tables))
        elif (table := tables.qualified(name)) not in targets:
            sources[table] = None
    stored = []
    for target in targets:
        if temporary := tables.temporary.get(target):
            columns = [combined(column, Column(None, UNKNOWN)) for column in temporary.relation.leading]
            relation = (
                FOREIGN.relation if temporary.relation.stars else Relation(columns, temporary.relation.rows)
            )
            known = tuple(dict.fromkeys([*temporary.tables, *sources]))
            tables.temporary.fill(target, replace(temporary, relation=relation, tables=known), step.line)
        else:
            stored.append(place_of(target))
    read = [place_of(source) for source in sources]
    for source in read:
        step.recorder.note(Read(source, step.owner, step.line))
        for place in stored:
            for kind in (EdgeKind.DIRECT, EdgeKind.ROWS):
                step.recorder.note(Edge(source, place, kind, step.owner, step.line, certainty="assumed"))
    step.gap(trouble, message, message, stored, read)


def _written(step: Step) -> list[TableName]:
    if step.cursor.word() in ("CREATE", "REPLACE", "ALTER") and (created := _after(step, {"TABLE", "VIEW"})):
        return created[:1]
    is_query = (
        step.cursor.word() in ("SELECT", "SEL") and step.into_variables and "tsql" not in step.facts.mends
    )
    return [] if is_query else _after(step, _BEFORE_TARGET)


def _after(step: Step, words: Set[str]) -> list[TableName]:
    found: dict[TableName, None] = {}
    whole = step.cursor
    for at, word in enumerate(whole.words):
        if word in ("RETURNING", "RETURN"):
            break
        if word in words and not (at and whole.words[at - 1] in ("FOR", "KEY", "THEN", "DO", "ON")):
            rest = whole.part(at + 1, whole.end)
            while rest.word() in _FILLERS:
                rest.skip()
            with suppress(UnreadableError):
                if rest.word() not in _NOT_TARGETS:
                    found[rest.table()] = None
    return list(found)
