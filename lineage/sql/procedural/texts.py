"""The strings that an expression may give, so that dynamic SQL can be read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, product, takewhile
from math import prod
from typing import TYPE_CHECKING

from lineage.sql.procedural.code import STRING, Code
from lineage.sql.values import Relation

if TYPE_CHECKING:
    from lineage.sql.procedural.machine import Machine

Texts = tuple[str, ...] | None
"""None if nothing is known; empty for NULL. A part that is known only at run time is a `HOLE`."""

_SET_OPERATORS = ("UNION", "EXCEPT", "MINUS", "INTERSECT")
MAX_TEXTS = 32
MAX_LENGTH = 200_000
_EDGE = "\N{LATIN LETTER LATERAL CLICK}"  # a letter, so that a hole reads as part of a name
HOLE = re.compile(rf"{_EDGE}(\d*){_EDGE}")
"""Group 1 numbers the value that goes there, if it is known."""


def hole(number: int | None = None) -> str:
    return f"{_EDGE}{'' if number is None else number}{_EDGE}"


def summary(texts: Sequence[str]) -> str:
    """One text for all of them: their common start, then a hole."""
    first, last = (re.split(r"(\W)", text[:MAX_LENGTH]) for text in (min(texts), max(texts)))
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(first[:-1], last, strict=False))
    return "".join(word for word, _ in shared) + hole()


def _bounded(texts: Sequence[str]) -> Texts:
    distinct = tuple(dict.fromkeys(texts))
    is_large = len(distinct) > MAX_TEXTS or any(len(text) > MAX_LENGTH for text in distinct)
    return (summary(distinct),) if is_large else distinct


def either(first: Texts, second: Texts) -> Texts:
    if first == second or (not first and not second):
        return first if first == second else None
    return _bounded([text for texts in (first, second) for text in ((hole(),) if texts is None else texts)])


def texts_of(machine: "Machine", code: Code) -> Texts:
    code = code.unwrapped()
    pieces = code.split(machine.grammar.concatenation)
    if len(pieces) > 1:
        return _applied(machine, pieces, lambda *parts: "".join(parts))
    if code and all(token.key == STRING for token in code.tokens):
        return ("".join(token.text for token in code.tokens),)
    if code.key(0) == "NULL":
        return ()
    if len(code) == 1 and code.key(0).isdigit():
        return (code.text,) if machine.grammar.concatenation == "||" else None
    if datum := machine.variables.named_by(code):
        return datum.texts
    if code.key(0) == "CASE" and code.key(len(code) - 1) == "END":
        return _one_of(machine, _results(code[1:-1]))
    if len(cast := code.split("::")) == 2 and len(cast[1]) == 1:
        return texts_of(machine, cast[0])
    if called := machine.calls.evaluate(code):
        return called.texts
    parts, after = code.dotted()
    if code.key(after) != "(" or code.closer(after) != len(code) - 1:
        return None
    return _function(machine, parts[-1].text.upper(), code.inside(after))


def with_texts(machine: "Machine", query: Code, rows: Relation) -> Relation:
    """The rows of `SELECT 'DROP TABLE ' || name FROM …`, with the strings that its columns may hold."""
    items = query[1 + (query.key(1) == "DISTINCT") : query.find(("INTO", "FROM"))].split()
    is_plain = query.key(0) == "SELECT" and query.find(_SET_OPERATORS) == len(query)
    if not is_plain or rows.stars or len(items) != len(rows.columns):
        return rows
    columns = rows.leading.copy()
    for at, item in enumerate(items):
        last = len(item) - 1
        if last and item.is_name(last) and item.key(last - 1) not in (".", machine.grammar.concatenation):
            item = item[: last - (item.key(last - 1) == "AS")]  # without its alias
        if item.key(0) == STRING and (texts := texts_of(machine, item)):
            # A hole's number tells of variables only, and these may hold columns.
            columns[at] = replace(columns[at], texts=tuple(HOLE.sub(hole(), text) for text in texts))
    return Relation(columns, rows.rows)


def _results(case: Code) -> list[Code]:
    starts = (at + 1 for at in case.outermost() if case.key(at) in ("THEN", "ELSE"))
    return [case[start : case.find(("WHEN", "ELSE"), start)] for start in starts]


def _one_of(machine: "Machine", choices: Sequence[Code]) -> Texts:
    found = [texts_of(machine, choice) for choice in choices]
    if all(texts is None for texts in found):
        return None
    return _bounded([text for pair in zip(choices, found, strict=True) for text in _filled(machine, *pair)])


def _filled(machine: "Machine", code: Code, texts: Texts) -> tuple[str, ...]:
    return (machine.hole_for(code),) if texts is None else texts or ("",)


def _applied(machine: "Machine", arguments: Sequence[Code], function: Callable[..., str]) -> Texts:
    found = [texts_of(machine, argument) for argument in arguments]
    if all(texts is None for texts in found) and function is not _quoted:
        return None
    choices = [_filled(machine, *pair) for pair in zip(arguments, found, strict=True)]
    if prod(map(len, choices)) > MAX_TEXTS:
        choices = [texts if len(texts) == 1 else (summary(texts),) for texts in choices]
    return _bounded([function(*chosen) for chosen in product(*choices)])


def _function(machine: "Machine", name: str, listed: Code) -> Texts:
    arguments = listed.split()
    if not arguments:
        return None
    if name in ("CHR", "CHAR", "NCHAR") and listed.text.isdecimal() and len(listed.text) < 4:
        return (chr(int(listed.text)),)
    if name in ("CAST", "CONVERT"):
        return texts_of(machine, listed[: listed.find(("AS",))] if name == "CAST" else arguments[:2][-1])
    if name in ("COALESCE", "NVL", "ISNULL", "IFNULL", "IIF", "IFF", "IF"):
        return _one_of(machine, arguments[1:] if name in ("IIF", "IFF", "IF") else arguments)
    function, most = _FUNCTIONS.get(name, (None, 0))
    return _applied(machine, arguments, function) if function and len(arguments) <= most else None


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _identifier(text: str) -> str:
    return text if re.fullmatch(r"[a-z_][a-z0-9_]*", text) or HOLE.search(text) else f'"{text}"'


def _replaced(text: str, old: str = "", new: str = "") -> str:
    if HOLE.search(old) or text.count(old) * len(new) > MAX_LENGTH:
        return hole()
    return text.replace(old, new) if old else text


def _formatted(template: str, *arguments: str) -> str:
    positions = count()

    def argument(match: re.Match[str]) -> str:
        if match[2] == "%":
            return "%"
        at = int(match[1]) - 1 if match[1] else next(positions)
        text = arguments[at] if 0 <= at < len(arguments) else hole()
        return {"L": _quoted, "I": _identifier}.get(match[2], str)(text)

    return re.sub(r"%(?:(\d{1,3})\$)?([sdIL%])", argument, template)


_FUNCTIONS: dict[str, tuple[Callable[..., str], int]] = {
    "CONCAT": (lambda *parts: "".join(parts), 1000),
    "CONCAT_WS": (lambda separator, *parts: separator.join(parts), 1000),
    **dict.fromkeys(["REPLACE", "OREPLACE"], (_replaced, 3)),
    **dict.fromkeys(["FORMAT", "FORMATMESSAGE"], (_formatted, 100)),
    **dict.fromkeys(["QUOTE_LITERAL", "QUOTE_NULLABLE", "QUOTE", "ENQUOTE_LITERAL"], (_quoted, 1)),
    **dict.fromkeys(["TRIM", "TO_CHAR", "TO_CLOB", "SIMPLE_SQL_NAME", "SQL_OBJECT_NAME"], (str.strip, 1)),
    "QUOTE_IDENT": (_identifier, 1),
    "QUOTENAME": (lambda text, mark="[": _quoted(text) if mark == "'" else f"[{text}]", 2),
    "LTRIM": (str.lstrip, 1),
    "RTRIM": (str.rstrip, 1),
    "UPPER": (str.upper, 1),
    "LOWER": (str.lower, 1),
}
"""The functions of strings that are worked out, each with the most arguments that it takes."""
