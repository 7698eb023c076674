"""What an expression of the DATA step, or of a WHERE, names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ingest.sources.sas.data_sets import variable_list
from ingest.sources.sas.macros.values import PLACEHOLDER
from ingest.sources.sas.tokens import CLOSERS, OPENERS, Tokens, at, find

_OPERATORS = re.compile(r"and|or|not|in|notin|eq|ne|gt|lt|ge|le|of")
# These are operators only after an operand; elsewhere they may be variables.
_INFIX = re.compile(r"min|max|like|between|contains|is|to|by|while|until|escape")
_GENERATED = re.compile(
    r"\b(?:today|date|datetime|time|monotonic|ranuni|rand|uuidgen|now)\s*\(|\b(?:_n_|sysdate|count|current_\w+)\b",
    re.IGNORECASE,
)


def names_in(tokens: Tokens, known: Iterable[str] = ()) -> Iterator[str]:
    for index, token in enumerate(tokens):
        before, after = at(tokens, index - 1), at(tokens, index + 1)
        if token.key == "of":
            rest = tokens[index + 1 :]
            yield from variable_list(rest[: find(rest, ",", ")")], known).names
        follows_operand = before.key in CLOSERS or (
            before.kind not in ("", "sign") and not _OPERATORS.fullmatch(before.key)
        )
        is_operator = _OPERATORS.fullmatch(token.key) or (
            _INFIX.fullmatch(token.key) and (follows_operand or before.key == "not")
        )
        is_other = (
            after.key in (*OPENERS, ":")
            or (after.key == "." and not after.lead)
            or (before.key == "." and not token.lead and at(tokens, index - 2).key not in ("first", "last"))
            or (token.key in ("null", "missing") and before.key in ("is", "not"))
            or token.key in ("same", "also", "_all_")
            or PLACEHOLDER.fullmatch(token.key)
        )
        if token.is_name and not is_operator and not is_other:
            yield token.value


def origin_of(expression: str) -> str:
    """What kind of origin an expression with no column is."""
    if _GENERATED.search(expression):
        return "generated"
    return "parameter" if PLACEHOLDER.search(expression) or "symget" in expression.lower() else "constant"
