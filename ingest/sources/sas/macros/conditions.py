"""Evaluates what %IF and %EVAL are given. None means that only a run could tell."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from ingest.sources.sas.macros.values import PLACEHOLDER, options, unquoted

_TOKEN = re.compile(r"""(?:"[^"]*"|'[^']*'|&\w+\.|[^\s()=<>^~¬+*/|&#-])+|[<>^~¬]=|\S""")
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    spelling: compare
    for spellings, compare in (
        ("= eq", operator.eq),
        ("^= ~= ¬= ne", operator.ne),
        ("< lt", operator.lt),
        ("<= le", operator.le),
        ("> gt", operator.gt),
        (">= ge", operator.ge),
    )
    for spelling in spellings.split()
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: int(left / right),
}
_OR, _AND, _NOT = {"or", "|"}, {"and", "&"}, {"not", "^", "~", "¬"}
# Loosest first.
_LEVELS = (_OR, _AND, set(_COMPARISONS), {"+", "-"}, {"*", "/"})
_SIGNS = {"(", ")", "in", "#", *_NOT}.union(*_LEVELS)


def number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,15}", text) else None


def evaluate(text: str) -> int | None:
    results = {_evaluate(option) for option in options(text)}
    return results.pop() if len(results) == 1 else None


def _evaluate(text: str) -> int | None:
    tokens = _TOKEN.findall(unquoted(text))[::-1]
    if len(tokens) > 200:
        return None
    value = _operation(tokens, 0)
    return None if tokens else number(value)


def _operation(tokens: list[str], level: int) -> str | None:
    if level == len(_LEVELS):
        return _operand(tokens)
    left = _operation(tokens, level + 1)
    while tokens and tokens[-1].lower() in _LEVELS[level]:
        result = _apply(tokens.pop().lower(), left, _operation(tokens, level + 1))
        left = None if result is None else str(int(result))
    return left


def _operand(tokens: list[str]) -> str | None:
    first = tokens[-1].lower() if tokens else ""
    if first == "(":
        tokens.pop()
        value = _operation(tokens, 0)
        return value if tokens and tokens.pop() == ")" else None
    if first in _NOT or first == "-":
        tokens.pop()
        inner = number(_operand(tokens))
        return None if inner is None else str(-inner if first == "-" else int(not inner))
    words = []
    while tokens and tokens[-1].lower() not in _SIGNS:
        words.append(tokens.pop())
    return None if PLACEHOLDER.search(text := " ".join(words)) else text


def _apply(sign: str, left: str | None, right: str | None) -> int | None:
    one, other = number(left), number(right)
    if sign in _OR:
        return 1 if one or other else None if None in (one, other) else 0
    if sign in _AND:
        return 0 if 0 in (one, other) else None if None in (one, other) else 1
    if one is None or other is None:
        is_text = sign in _COMPARISONS and left is not None and right is not None
        return _COMPARISONS[sign](left, right) if is_text else None
    return None if (sign, other) == ("/", 0) else (_COMPARISONS | _ARITHMETIC)[sign](one, other)
