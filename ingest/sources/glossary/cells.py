"""Paths and lists within one cell, read and written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

STEP = ">>"
_QUOTED = r'"(?:[^"]|"")*+"'
# An apostrophe may stand undoubled within single quotes, as in 'Owner's copy'.
_SINGLE_QUOTED = r"'(?:[^'\n]|'(?![ \t]*(?:[,;\n]|$))){0,2000}+'"
_BRACKETED = re.compile(r'\[\s*(".*")\s*\]', re.DOTALL)
_GUARDED = re.compile(r"'[=+\-@'\t]")


def split_path(text: str, step: str = STEP) -> tuple[str, ...]:
    """
    >>> split_path('Finance >> "In>>Out">>Net')
    ('Finance', 'In>>Out', 'Net')
    """
    parts = (found[1].strip() for found in _path_part(step).finditer(text))
    return tuple(_unquoted_part(part, step) for part in parts if part)


@cache
def _path_part(step: str) -> re.Pattern[str]:
    return re.compile(rf"\s*+({_QUOTED}\s*+|.*?)(?:{step}|\Z)", re.DOTALL)


def _unquoted_part(part: str, step: str) -> str:
    inside = part[1:-1].replace('""', '"')
    return inside if part == _quoted(inside) and _is_awkward(inside, step) else part


def _is_awkward(name: str, step: str) -> bool:
    return step in name or name.startswith(('"', step[0])) or name.endswith(step[0]) or name != name.strip()


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def join_path(path: Iterable[str], step: str = f" {STEP} ") -> str:
    return step.join(_quoted(name) if _is_awkward(name, step.strip()) else name for name in path)


def split_list(text: str, separators: str = ",;\n") -> list[str]:
    """
    >>> split_list("'a, b','c'"), split_list('["a";"b"]'), split_list("a; b")
    (['a, b', 'c'], ['a', 'b'], ['a', 'b'])
    """
    if bracketed := _BRACKETED.fullmatch(text):
        text, separators = bracketed[1], ",;"
    items = (
        (double[1:-1].replace('""', '"') or single[1:-1] or bare).strip()
        for double, single, bare in _list_item(separators).findall(text)
    )
    return [item for item in items if item]


@cache
def _list_item(separators: str) -> re.Pattern[str]:
    quoted = rf"(?:({_QUOTED})|({_SINGLE_QUOTED}))[ \t]*+(?:[,;\n]|\Z)"
    return re.compile(rf"\s*+(?:{quoted}|([^{separators}]*+)[{separators}]?)")


def list_item(text: str, is_prose: bool) -> str:
    """As it must stand in a list. Unquoted prose would be read as one value, lines and all."""
    return _quoted(text) if is_prose or re.search(r"""^["'\[]|[,;\n]""", text) else text


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking a CSV cell for a formula."""
    return text[1:] if _GUARDED.match(text) else text
