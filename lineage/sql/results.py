"""What tracing a query gives back. Lines count from 1 in the SQL that was given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from lineage.sql.names import Name, TableName

ColumnsOf = Callable[[TableName], Sequence[str] | None]
"""Gives a table's column names in order, or None if its definition is unknown."""


class Role(StrEnum):
    """How a column decides which rows arrive."""

    FILTER = "filter"
    JOIN = "join"
    GROUP = "group"
    WINDOW = "window"
    SORT = "sort"
    """An ORDER BY that picks rows, because the query has a row limit."""


class Cause(StrEnum):
    SYNTAX = "syntax"
    UNDEFINED_TABLE = "undefined_table"
    UNDEFINED_FUNCTION = "undefined_function"
    UNKNOWN_COLUMN = "unknown_column"


@dataclass(frozen=True, slots=True)
class Source:
    """A stored column. It is not `certain` if it is one of several candidates for a name.

    A column of a known table has its declared spelling and counts as quoted.
    """

    table: TableName
    column: Name
    certain: bool = True


@dataclass(frozen=True, slots=True)
class BoundValue:
    """A value that the caller supplies: `ORCHESTRATE.name`, `:name`, or `?`, which has no name.

    `position` counts the statement's bound values from 0, in the order written.
    """

    name: str | None
    position: int
    line: int


class Formula(NamedTuple):
    """An expression on a value's way, named as its user names it. With no `text`, those past a limit."""

    name: str
    text: str
    line: int
    at: int


class Link(NamedTuple):
    """One formula goes into another. None is the source where it is `used`, and the result as `user`."""

    used: Formula | None
    user: Formula | None


Workings = tuple[Link, ...]


def together(workings: Iterable[Workings]) -> Workings:
    """Of one edge that was found several times, as on each pass of a loop."""
    return tuple(dict.fromkeys(link for links in workings for link in links))


def reworded(workings: Workings, change: Callable[[str], str]) -> Workings:
    return tuple(Link(*(it and it._replace(text=change(it.text)) for it in link)) for link in workings)


@dataclass(frozen=True, slots=True)
class Output:
    """One result column. `name` is None for an expression with no alias.

    With `is_star` it stands for any number of columns, those of a table whose definition is
    unknown, so later outputs have no known position. `QueryLineage.output` looks through it.
    With `incomplete`, a problem hides some of its sources; else no sources means a constant.
    A column that merely passes on a subquery's expression has that expression and its line.
    That of a UNION has its first arm's; `branches` gives every arm's, each with its own sources.
    """

    name: Name | None
    expression: str
    line: int
    sources: tuple[Source, ...] = ()
    bound: tuple[BoundValue, ...] = ()
    is_star: bool = False
    incomplete: bool = False
    branches: tuple["Output", ...] = ()
    workings: Callable[[Source | BoundValue | None], Workings] = field(
        default=lambda origin: (), compare=False, repr=False
    )
    """The formulas between a source and this output."""


@dataclass(frozen=True, slots=True)
class IndirectUse:
    """A column that decides which rows arrive, and the condition or key that uses it."""

    column: Source
    role: Role
    expression: str
    line: int


@dataclass(frozen=True, slots=True)
class BoundUse:
    """A bound value that decides which rows arrive, as in `WHERE id = ORCHESTRATE.id`."""

    value: BoundValue
    role: Role
    expression: str
    line: int


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that was not understood, and that may hide lineage."""

    message: str
    line: int
    cause: Cause = Cause.SYNTAX
    subject: str = ""
    """The function or column at fault."""


@dataclass(frozen=True, slots=True)
class QueryLineage:
    """A query's lineage. If it could not be `parsed`, only tables and problems are filled in."""

    outputs: tuple[Output, ...] = ()
    indirect: tuple[IndirectUse, ...] = ()
    tables: tuple[TableName, ...] = ()
    bound: tuple[BoundValue, ...] = ()
    bound_uses: tuple[BoundUse, ...] = ()
    problems: tuple[Problem, ...] = ()
    parsed: bool = True
    output: Callable[[str], Output | None] = field(default=lambda name: None, compare=False, repr=False)
    """Finds the output of a name, in any case; failing that, what an unexpanded `*` would give."""
