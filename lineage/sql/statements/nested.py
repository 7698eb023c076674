"""A write that stands in FROM: T-SQL's `(MERGE … OUTPUT …) AS changes` and DB2's `FINAL TABLE (INSERT …)`."""

from collections.abc import Callable

from sqlglot.tokenizer_core import TokenType

from lineage.sql.scope import Scope
from lineage.sql.statements.cursor import Cursor
from lineage.sql.statements.step import Step
from lineage.sql.tokens import joined
from lineage.sql.values import Relation

WRITES = frozenset({"INSERT", "UPDATE", "DELETE", "MERGE"})
_ROWS = "ROWS OF THE NESTED WRITE"


def run_nested_write(
    step: Step, cursor: Cursor, scope: Scope, trace: Callable[[Step, Cursor, Scope], Relation | None]
) -> Cursor:
    """Trace any such write, and give the statement with the name of its rows in its place."""
    words = cursor.words
    for at in range(cursor.at + 2, cursor.end - 2):
        if words[at + 1] in WRITES and words[at] == "(" and words[at - 1] in ("FROM", "TABLE"):
            rest = cursor.part(at, cursor.end)
            if cursor.word() == "WITH":
                raise rest.error()
            rows = trace(step, rest.group(), Scope(scope))
            scope.ctes[_ROWS] = rows or step.tracer.table(list(step.written)[-1])
            first = at - 2 if words[at - 1] == "TABLE" else at
            tokens = step.text.tokens
            text = step.text.with_tokens(
                [
                    *tokens[cursor.at : first],
                    joined(tokens[first], tokens[rest.at - 1], TokenType.IDENTIFIER, _ROWS),
                    *rest.tokens,
                ]
            )
            return Cursor.over(text)
    return cursor
