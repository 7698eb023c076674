"""Teradata's syntax that sqlglot lacks."""

from sqlglot.parser import Parser
from sqlglot.tokenizer_core import TokenType

from lineage.sql.mends.tools import Change, Mend, absorb, each, partner, phrase, retyped
from lineage.sql.tokens import OPERAND_ENDS, SqlText


def _teradata_attributes(text: SqlText, index: int) -> Change:
    """`day (FORMAT 'YYYYMMDD') (CHAR(8))` and `a + b (NAMED total)`."""
    if text.kind(index - 1) not in OPERAND_ENDS:
        return None
    first, second = text.word(index + 1), text.kind(index + 2)
    if first == "NAMED" and text.kind(index + 3) is TokenType.R_PAREN:
        return 4, [retyped(text.tokens[index], TokenType.ALIAS, "AS"), text.tokens[index + 2]]
    may_be_call = text.kind(index - 1) is TokenType.VAR and text.touches(index)
    is_type = text.kind(index + 1) in Parser.TYPE_TOKENS and (
        (second is TokenType.L_PAREN and text.kind(index + 3) is TokenType.NUMBER)
        or (second in (TokenType.R_PAREN, TokenType.COMMA) and not (may_be_call and first == "DATE"))
    )
    case_word = text.word(index + 2) if first == "NOT" else first
    if (
        is_type
        or (first in ("FORMAT", "TITLE") and second is TokenType.STRING)
        or case_word in ("CASESPECIFIC", "UPPERCASE")
        or (case_word in ("CS", "UC") and not may_be_call)
    ):
        return absorb(text, index, partner(text, index) - index + 1)
    return None


def _teradata_locking(text: SqlText, index: int) -> Change:
    """`LOCKING TABLE sales.orders FOR ACCESS`."""
    for last in range(index + 2, index + 8):
        if text.word(last - 1) in ("FOR", "IN") and text.word(last) in ("ACCESS", "READ", "WRITE"):
            return last - index + 1 + (text.word(last + 1) in ("MODE", "NOWAIT")), []
    return None


def _interval_qualifier(text: SqlText, index: int) -> Change:
    """`(ended - began) DAY(4) TO SECOND(6)`."""
    at = index + 1
    at += 3 if text.kind(at) is TokenType.L_PAREN else 0
    has_end = text.word(at) == "TO"
    if text.kind(index - 1) is not TokenType.R_PAREN or not (has_end or at > index + 1):
        return None
    if has_end:
        at += 5 if text.kind(at + 2) is TokenType.L_PAREN else 2
    return absorb(text, index, at - index)


def _character_set(text: SqlText, index: int) -> Change:
    """`CAST(a AS CHAR(3) CHARACTER SET LATIN)`."""
    return (3, []) if text.word(index + 1) == "SET" else None


TERADATA_MENDS: list[tuple[str, Mend]] = [
    ("(", _teradata_attributes),
    *each("YEAR MONTH DAY HOUR MINUTE", _interval_qualifier),
    ("CHARACTER", _character_set),
    phrase("RESET WHEN", TokenType.COMMA),  # its condition is one more key of the window
    *each("LOCKING LOCK", _teradata_locking),
]
