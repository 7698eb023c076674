"""Names of data sets, their options, and lists of variables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ingest.sources.sas.tokens import Token, Tokens, at, closing, inside, settings

_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")
_LONGEST_RANGE = 5000
BY_TYPE = ("_numeric_", "_character_", "_char_")


class DataSet(NamedTuple):
    libref: str
    member: str
    line: int
    options: Tokens = ()
    # It stands for all whose names start so.
    is_prefix: bool = False

    def __str__(self) -> str:
        return f"{self.libref}.{self.member}" if self.libref else self.member

    def option(self, *names: str) -> list[Tokens]:
        return [value for name, value in settings(self.options) if name in names]


def data_set_at(tokens: Tokens, start: int = 0) -> tuple[DataSet | None, int]:
    """The data set named here, and where it ends."""
    first, libref, end = at(tokens, start), "", start + 1
    member = first.value
    if first.kind == "string":
        libref, _, member = member.replace("\\", "/").removesuffix(".sas7bdat").rpartition("/")
        libref = f"{libref}/"
    elif first.kind == "format" and at(tokens, end).is_name:  # a blank after the dot
        libref, member, end = member.rstrip("."), tokens[end].value, end + 1
    elif not first.is_name:
        return None, end
    elif at(tokens, end).key == "." and at(tokens, end + 1).is_name:
        libref, member, end = member, tokens[end + 1].value, end + 2
    is_prefix = at(tokens, end).key == ":"
    end += is_prefix
    if at(tokens, end).key != "(":
        return DataSet(libref, member, first.line, (), is_prefix), end
    return DataSet(libref, member, first.line, inside(tokens, end), is_prefix), closing(tokens, end) + 1


def data_sets(tokens: Tokens) -> list[DataSet]:
    """Those of a list, up to the statement's own options."""
    found: list[DataSet] = []
    index = 0
    while index < len(tokens) and tokens[index].key != "/" and at(tokens, index + 1).key != "=":
        is_range = bool(found) and at(tokens, index - 1).key == "-"
        data_set, index = data_set_at(tokens, index)
        if data_set:
            members = _numbered(found[-1].member, data_set.member)[1:] if is_range else [data_set.member]
            found += [data_set._replace(member=member) for member in members]
    return found


def _numbered(first: str, last: str) -> list[str]:
    """
    >>> _numbered("q08", "q10")
    ['q08', 'q09', 'q10']
    """
    start, end = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if not start or not end or not 0 <= int(end[2]) - int(start[2]) < _LONGEST_RANGE:
        return [first, last]
    return [f"{start[1]}{number:0{len(start[2])}}" for number in range(int(start[2]), int(end[2]) + 1)]


class Variables(NamedTuple):
    names: list[str]
    # Whether it may also mean columns that nothing lists, as `amt:` does.
    is_open: bool
    # Whether it goes by the columns' types, which are not followed, or is not known at all.
    is_unknown: bool


def variable_list(tokens: Tokens, known: Iterable[str] = ()) -> Variables:
    names: list[str] = []
    columns, is_open, is_unknown = list(known), False, False
    keys = [name.lower() for name in columns]
    for index, token in enumerate(tokens):
        before = at(tokens, index - 1).key
        if not token.is_name:
            continue
        if token.key in BY_TYPE or re.fullmatch(r"&\w+\.", token.key):
            is_unknown = True
        elif token.key == "_all_" or at(tokens, index + 1).key == ":":
            prefix = "" if token.key == "_all_" else token.key
            names, is_open = names + [it for it in columns if it.lower().startswith(prefix)], True
        elif before == "-" and names:
            names += _numbered(names[-1], token.value)[1:]
        elif before == "--" and names and names[-1].lower() in keys and token.key in keys:
            names += columns[keys.index(names[-1].lower()) + 1 : keys.index(token.key) + 1]
        else:
            names.append(token.value)
            is_unknown |= before == "--"
    return Variables(names, is_open, is_unknown)


def renamings(tokens: Tokens) -> Iterator[tuple[str, str]]:
    """Of `a=b x1-x3=y1-y3`."""

    def side(index: int, step: int) -> list[str]:
        ends: list[Token] = [at(tokens, index + step)]
        if at(tokens, index + 2 * step).key == "-":
            ends = [*ends, at(tokens, index + 3 * step)][::step]
        return _numbered(ends[0].value, ends[1].value) if len(ends) > 1 else [ends[0].value]

    for index, token in enumerate(tokens):
        if token.key == "=":
            yield from ((old, new) for old, new in zip(side(index, -1), side(index, 1), strict=False) if new)


def by_variables(tokens: Tokens) -> list[str]:
    keywords = ("descending", "notsorted", "groupformat")
    return variable_list([token for token in tokens if token.key not in keywords]).names
