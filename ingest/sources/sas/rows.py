"""Rows on their way from one table to another: which columns they have, and what feeds each.

A table with no definition has columns that nothing lists. They pass unseen until a later step names one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from catalog.refs import Ref
from lineage.sql.results import Workings
from lineage.vocabulary import Certainty

# The role of a feed whose source, a whole table, may or may not have the column.
DOUBT = "doubt"


class Feed(NamedTuple):
    """With no source, the value is made here. `role` is that of an origin or of an indirect edge."""

    source: Ref | None
    expression: str = ""
    line: int = 0
    certainty: Certainty = Certainty.EXACT
    role: str = ""
    workings: Workings = ()


def weakened(feeds: Iterable[Feed], certainty: Certainty) -> list[Feed]:
    return [feed._replace(certainty=max(feed.certainty, certainty)) for feed in feeds]


def deciding(feeds: Iterable[Feed], role: str, expression: str, line: int) -> list[Feed]:
    known = (feed for feed in feeds if feed.source and feed.role != DOUBT)
    return [Feed(feed.source, expression, line, feed.certainty, role) for feed in known]


def by_key(names: Iterable[str]) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for name in names:
        keyed.setdefault(name.lower(), name)
    return keyed


@dataclass(frozen=True, eq=False)
class Rows:
    # The columns that are known, by their lower case.
    names: dict[str, str] = field(default_factory=dict)
    supply: Callable[[str], list[Feed]] = lambda name: []
    # Where further columns may come from, each with the names that were left behind on the way.
    unseen: dict[Ref, frozenset[str]] = field(default_factory=dict)
    # The tables, files and links that the rows are read from.
    holders: tuple[Ref, ...] = ()
    decisions: tuple[Feed, ...] = ()
    # They were asked for only for their columns, as with `obs=0`.
    is_layout: bool = False

    def has(self, name: str) -> bool:
        return name.lower() in self.names

    def may_have(self, name: str) -> bool:
        return self.has(name) or any(name.lower() not in hidden for hidden in self.unseen.values())

    def feeds(self, name: str) -> list[Feed]:
        return self.supply(self.names.get(name.lower(), name)) if self.may_have(name) else []

    def decided_by(self, feeds: Iterable[Feed]) -> Rows:
        return replace(self, decisions=(*self.decisions, *feeds))

    def keyed_by(self, names: Iterable[str], role: str, line: int) -> Rows:
        return self.decided_by(it for name in names for it in deciding(self.feeds(name), role, name, line))

    def keeping(self, names: Iterable[str]) -> Rows:
        kept = by_key(name for name in names if self.may_have(name))
        in_order = {key: name for key, name in self.names.items() if key in kept}
        return replace(
            self, names=in_order | {k: it for k, it in kept.items() if k not in in_order}, unseen={}
        )

    def dropping(self, names: Iterable[str]) -> Rows:
        dropped = frozenset(by_key(names))
        return replace(
            self,
            names={key: name for key, name in self.names.items() if key not in dropped},
            unseen={origin: hidden | dropped for origin, hidden in self.unseen.items()},
        )

    def renaming(self, pairs: Iterable[tuple[str, str]]) -> Rows:
        new_of = {old.lower(): (old, new) for old, new in pairs if self.may_have(old)}
        old_of = {new.lower(): old for old, new in new_of.values()}
        names = [new_of[key][1] if key in new_of else name for key, name in self.names.items()]
        return replace(
            self.dropping(new_of),
            names=by_key([*names, *(new for _, new in new_of.values())]),
            supply=lambda name: self.feeds(old_of.get(name.lower(), name)),
        )


def together(parts: Sequence[Rows], are_alike: bool = True, keys: Iterable[str] = ()) -> Rows:
    """Columns meet by name. Parts that `are_alike` are stacked; of others, one that has a column gives it."""
    if len(parts) == 1:
        return parts[0]
    shared = by_key(keys)

    def supply(name: str) -> list[Feed]:
        sure = [part for part in parts if part.has(name) or name.lower() in shared]
        possible = [part for part in parts if part not in sure and part.may_have(name)]
        certainty = Certainty.INFERRED if sure or len(possible) > 1 else Certainty.EXACT
        guessed = (feed for part in (possible if are_alike or not sure else ()) for feed in part.feeds(name))
        return [*(feed for part in sure for feed in part.feeds(name)), *weakened(guessed, certainty)]

    return Rows(
        by_key(name for part in parts for name in part.names.values()),
        supply,
        unseen_of([part for part in parts if part.holders] or parts),
        holders_of(parts),
        tuple(feed for part in parts for feed in part.decisions),
        are_layouts(parts),
    )


def are_layouts(parts: Sequence[Rows]) -> bool:
    return bool(parts) and all(part.is_layout for part in parts)


def unseen_of(parts: Iterable[Rows]) -> dict[Ref, frozenset[str]]:
    unseen: dict[Ref, frozenset[str]] = {}
    for part in parts:
        for origin, hidden in part.unseen.items():
            unseen[origin] = unseen.get(origin, hidden) & hidden
    return unseen


def holders_of(parts: Iterable[Rows]) -> tuple[Ref, ...]:
    return tuple(dict.fromkeys(holder for part in parts for holder in part.holders))
