"""Rewrites, on the tokens, the vendor syntax that sqlglot's parser lacks.

A mend looks at one token. If it applies, it says how many tokens go and which take their place.
It keeps every column and every offset, so lineage and evidence are those of the SQL as written.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from lineage.sql.tokens import NAMES, OPERAND_ENDS, SqlText, joined

Change = tuple[int, list[Token]] | None
Mend = Callable[[SqlText, int], Change]

_OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACE})
_CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACE})


def _as(token: Token, kind: TokenType, text: str | None = None) -> Token:
    return joined(token, token, kind, text or token.text)


def _partner(text: SqlText, index: int, step: int = 1) -> int:
    """The bracket that pairs with this one. Brackets are known to balance."""
    depth = 0
    while True:
        kind = text.tokens[index].token_type
        depth += (kind in _OPENERS) - (kind in _CLOSERS)
        if not depth:
            return index
        index += step


def _absorb(text: SqlText, index: int, length: int) -> Change:
    """Drop a suffix that holds no column, but keep it in the text of its expression."""
    text.suffixes[text.tokens[index - 1].end] = text.tokens[index + length - 1].end
    return length, []


def _keyword_as_name(text: SqlText, index: int) -> Change:
    """`t.order` and `1 AS JOIN`."""
    if text.kind(index + 1) in NAMES or not text.word(index + 1):
        return None
    ends_alias = text.kind(index + 2) in (TokenType.COMMA, TokenType.FROM, None)
    if text.kind(index) is TokenType.DOT or ends_alias:
        text.tokens[index + 1] = _as(text.tokens[index + 1], TokenType.VAR)
    return None


def _odbc_escape(text: SqlText, index: int) -> Change:
    """`{fn UCASE(a)}`, `{d '2020-01-31'}` and `{oj a LEFT JOIN b ON …}`."""
    is_escape = text.word(index + 1) in ("FN", "D", "T", "TS", "OJ", "GUID")
    if not is_escape or text.kind(index + 2) is TokenType.COLON:
        return None
    close = _partner(text, index)
    text.tokens[close] = _as(text.tokens[close], TokenType.R_PAREN, ")")
    return 2, [_as(text.tokens[index], TokenType.L_PAREN, "(")]


def _database_link(text: SqlText, index: int) -> Change:
    """`orders@hq.example`."""
    follows_name = text.kind(index - 1) in NAMES or (text.touches(index) and text.word(index - 1))
    if not follows_name or not text.name(index + 1):
        return None
    last = index + 1
    while text.kind(last + 1) in (TokenType.DOT, TokenType.PARAMETER) and text.name(last + 2):
        last += 2
    link = "".join(token.text for token in text.tokens[index + 1 : last + 1])
    text.links[text.tokens[index - 1].start] = link
    return _absorb(text, index, last - index + 1)


def _table_of_query(text: SqlText, index: int) -> Change:
    """`TABLE (SELECT …)` is a lateral subquery."""
    if text.kind(index + 1) is TokenType.L_PAREN and text.word(index + 2) in ("SELECT", "VALUES"):
        is_first = text.kind(index - 1) is TokenType.FROM
        return 1, [] if is_first else [_as(text.tokens[index], TokenType.LATERAL)]
    return None


def _infix_concat(text: SqlText, index: int) -> Change:
    """`a CONCAT b`."""
    follows_operand = text.kind(index - 1) in OPERAND_ENDS
    return (1, [_as(text.tokens[index], TokenType.DPIPE)]) if follows_operand else None


def _labelled_duration(text: SqlText, index: int) -> Change:
    """`due + 30 DAYS`. With no sign before the amount, the word is an alias."""
    if text.kind(index - 1) not in OPERAND_ENDS:
        return None
    start = index - 1
    if text.kind(start) is TokenType.R_PAREN:
        start = _partner(text, start, -1)
        start -= bool(text.word(start - 1))
    while text.kind(start - 1) is TokenType.DOT:
        start -= 2
    is_signed = text.kind(start - 1) in (TokenType.PLUS, TokenType.DASH)
    return _absorb(text, index, 1) if is_signed else None


def _array_of_object_ids(text: SqlText, index: int) -> Change:
    """`roles::oid[]`."""
    if text.kind(index + 1) is TokenType.OBJECT_IDENTIFIER and text.kind(index + 2) is TokenType.L_BRACKET:
        text.tokens[index + 1] = _as(text.tokens[index + 1], TokenType.TEXT, "TEXT")
    return None


def _unnest_opening_a_join(text: SqlText, index: int) -> Change:
    """`FROM (unnest(keys) k JOIN …)`, which sqlglot accepts only of other functions."""
    before = index - 1
    while text.kind(before) is TokenType.L_PAREN:
        before -= 1
    if before < index - 1 and text.kind(before) in (TokenType.FROM, TokenType.JOIN):
        return 1, [_as(text.tokens[index], TokenType.VAR, "BUILTIN_UNNEST")]
    return None


def _teradata_attributes(text: SqlText, index: int) -> Change:
    """`day (FORMAT 'YYYYMMDD') (CHAR(8))` and `a + b (NAMED total)`."""
    if text.kind(index - 1) not in OPERAND_ENDS:
        return None
    first, second = text.word(index + 1), text.kind(index + 2)
    if first == "NAMED" and text.kind(index + 3) is TokenType.R_PAREN:
        return 4, [_as(text.tokens[index], TokenType.ALIAS, "AS"), text.tokens[index + 2]]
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
        return _absorb(text, index, _partner(text, index) - index + 1)
    return None


def _teradata_locking(text: SqlText, index: int) -> Change:
    """`LOCKING TABLE sales.orders FOR ACCESS`."""
    for last in range(index + 2, index + 8):
        if text.word(last - 1) in ("FOR", "IN") and text.word(last) in ("ACCESS", "READ", "WRITE"):
            return last - index + 1 + (text.word(last + 1) in ("MODE", "NOWAIT")), []
    return None


# (function, number of arguments) -> the argument that is a keyword, though it looks like a column
_WORD_ARGUMENTS = {
    **dict.fromkeys([("DATEADD", 3), ("DATEDIFF", 3), ("DATEPART", 2), ("DATENAME", 2)], 0),
    **dict.fromkeys([("TIMESTAMPADD", 3), ("TIMESTAMPDIFF", 3), ("CONVERT", 3)], 0),
    **dict.fromkeys([("CHAR", 2), ("CONVERT", 2)], 1),
}


def _word_argument(text: SqlText, index: int) -> Change:
    """`DATEADD(day, 1, due)`, where the parser's own idea of the function may be another's."""
    if text.kind(index + 1) is not TokenType.L_PAREN or text.kind(index - 1) is TokenType.ALIAS:
        return None
    starts, at = [index + 2], index + 2
    while text.kind(at) not in _CLOSERS:
        if text.kind(at) is TokenType.COMMA:
            starts.append(at + 1)
        at = (_partner(text, at) if text.kind(at) in _OPENERS else at) + 1
    function = text.word(index)
    if len(starts) == 1:
        return None
    position = _WORD_ARGUMENTS.get((function, len(starts)))
    if function == "CONVERT" and text.kind(starts[0]) in Parser.TYPE_TOKENS:
        position = 0
    if position is not None and text.word(word := starts[position]):
        is_sized = text.kind(word + 1) is TokenType.L_PAREN
        text.tokens[word] = _as(text.tokens[word], TokenType.VAR if is_sized else TokenType.STRING)
        if is_sized and text.word(word + 2) == "MAX":
            text.tokens[word + 2] = _as(text.tokens[word + 2], TokenType.STRING)
    return 1, [_as(text.tokens[index], TokenType.VAR, f"BUILTIN_{function}")]


def _phrase(pattern: str, kind: TokenType | None = None) -> tuple[str, Mend]:
    """Drop a phrase, or make it one token. `A|B` is either word, and `_` is any token."""
    first, *rest = pattern.split()

    def mend(text: SqlText, index: int) -> Change:
        after = index + len(rest) + 1
        if after > len(text.tokens) or not all(
            choices == "_" or text.word(at) in choices.split("|")
            for at, choices in enumerate(rest, index + 1)
        ):
            return None
        if kind:
            return after - index, [joined(text.tokens[index], text.tokens[after - 1], kind, first)]
        names_cte = text.kind(after) in (TokenType.ALIAS, TokenType.L_PAREN)  # WITH rs AS (…)
        return None if names_cte else (after - index, [])

    return first, mend


def _sequence_value(text: SqlText, index: int) -> Change:
    """`NEXTVAL FOR sales.order_ids` and `PREVIOUS VALUE FOR sales.order_ids`."""
    last = index + 2 + (text.word(index + 1) == "VALUE")
    if text.word(last - 1) != "FOR" or not text.name(last):
        return None
    while text.kind(last + 1) is TokenType.DOT and text.name(last + 2):
        last += 2
    return last - index + 1, [joined(text.tokens[index], text.tokens[last], TokenType.NULL, "NULL")]


def _each(words: str, mend: Mend) -> list[tuple[str, Mend]]:
    return [(word, mend) for word in words.split()]


_UNITS = "YEAR MONTH DAY HOUR MINUTE SECOND MICROSECOND"
_REGISTERS = "DATE|TIME|TIMESTAMP|TIMEZONE|SCHEMA|SQLID|USER|SERVER|PATH|MEMBER"
_EVERYWHERE = [*_each(". AS", _keyword_as_name), ("{", _odbc_escape)]

MENDS: dict[str, list[tuple[str, Mend]]] = {
    "oracle": [
        ("@", _database_link),
        ("TABLE", _table_of_query),
        _phrase("WITH READ ONLY"),
        _phrase("WITH CHECK OPTION"),
    ],
    "db2": [
        _phrase(f"CURRENT {_REGISTERS}", TokenType.CURRENT_TIMESTAMP),
        _phrase("WITH UR|CS|RS|RR"),
        _phrase("USE AND KEEP _ LOCKS"),
        _phrase("FOR READ|FETCH ONLY"),
        _phrase("OPTIMIZE FOR _ ROW|ROWS"),
        _phrase("SKIP LOCKED DATA"),
        ("CONCAT", _infix_concat),
        *_each("NEXT NEXTVAL PREVIOUS PREVVAL", _sequence_value),
        *_each(f"{_UNITS} {_UNITS.replace(' ', 'S ')}S", _labelled_duration),
    ],
    "postgres": [("::", _array_of_object_ids), ("UNNEST", _unnest_opening_a_join)],
    "teradata": [("(", _teradata_attributes), *_each("LOCKING LOCK", _teradata_locking)],
    "word_arguments": [(name, _word_argument) for name in {name for name, _ in _WORD_ARGUMENTS}],
}
"""The mends of each kind of syntax, each under the token that sets it off."""

_QUOTED = frozenset({TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.IDENTIFIER})


@cache
def _by_trigger(kinds: frozenset[str]) -> dict[str, list[Mend]]:
    mends = defaultdict(list)
    for trigger, mend in _EVERYWHERE + [pair for kind in sorted(kinds) for pair in MENDS[kind]]:
        mends[trigger].append(mend)
    return dict(mends)


def mend_tokens(text: SqlText) -> None:
    """Apply the dialect's mends to a text whose brackets balance."""
    mends = _by_trigger(text.facts.mends)
    kept: list[Token] = []
    resume = 0
    for index, token in enumerate(text.tokens):
        if index < resume:
            continue
        for mend in mends.get(token.text.upper(), ()):
            if token.token_type not in _QUOTED and (change := mend(text, index)):
                resume = index + change[0]
                kept += change[1]
                break
        else:
            kept.append(token)
    text.tokens = kept
