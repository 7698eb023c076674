"""The @ functions in a universe's SQL, and in free-hand SQL."""

from __future__ import annotations

import re
from collections.abc import Callable

_NAMES = "select|where|aggregate_aware|derivedtable|prompt|variable|script|execute"
_CALL = re.compile(rf"@({_NAMES})\s*\(", re.IGNORECASE)
_BRACKETS = re.compile(r"[()]")
_BRACKETS_AND_STRINGS = re.compile(r"'[^']*'|[()]")
ASKS = re.compile(r"@(?:prompt|variable|script|execute)\s*\(", re.IGNORECASE)


def as_sql(text: str, refer: Callable[[str, str], str] | None = None) -> str:
    """Plain SQL, line for line. `refer` spells a @Select or @Where, given that word and its argument."""
    parts, done = [], 0
    while call := _CALL.search(text, done):
        name = call[1].lower()
        parts.append(text[done : call.start()])
        if name == "aggregate_aware":
            # The query decides which argument is used, so each is a source.
            end, sql = call.end(), "COALESCE("
        else:
            asks = bool(ASKS.match(call[0]))
            # An object's name may hold an apostrophe.
            end = _closing(text, call.end(), _BRACKETS_AND_STRINGS if asks else _BRACKETS)
            argument = text[call.end() : end - 1].strip()
            if not end or not (asks or refer or name == "derivedtable"):
                done = call.start()
                break
            sql = (
                "(NULL)" if asks else refer(name, argument) if refer and name != "derivedtable" else argument
            )
        parts.append(sql + "\n" * text.count("\n", call.start(), end))
        done = end
    return "".join([*parts, text[done:]])


def _closing(text: str, start: int, signs: re.Pattern[str]) -> int:
    depth = 1
    for sign in signs.finditer(text, start):
        depth += (sign[0] == "(") - (sign[0] == ")")
        if not depth:
            return sign.end()
    return 0
