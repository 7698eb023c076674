"""Tests conditions on whole lists of assets: by index for one list, and by hash join for two."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from ingest.documents import Known
from ingest.sources.rules.conditions import (
    SIDES,
    Comparison,
    Condition,
    Group,
    Reference,
    alternatives,
    sides_of,
)

# Any asset may have these, so they are known even where none has a value.
_COMMON = ("name", "description", "datatype")
# An empty value is NULL.
Column = list[str]


@lru_cache(maxsize=10_000)
def plain(attribute: str) -> str:
    return "".join(attribute.replace("_", " ").casefold().split())


def comparable(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip().casefold()


class Table:
    """Assets, by their places in a list. No comparison holds on an attribute that none of them may have."""

    def __init__(
        self, assets: Sequence[Known], declared: Callable[[str], Iterable[str]] = lambda _: ()
    ) -> None:
        """`declared` gives the attributes that a model allows a type."""
        self.assets, self._declared = assets, declared
        self._columns: dict[tuple[int, str], Column | None] = {}
        self._indexes: dict[tuple[int, str], dict[str, set[int]]] = {}

    def column(self, reference: Reference) -> Column | None:
        key = parents, attribute = reference.parents, plain(reference.attribute)
        if key not in self._columns:
            owners: Sequence[Known | None] = self.assets
            for _ in range(parents):
                owners = [it and it.holder for it in owners]
            values = [it and _value(it, attribute) for it in owners]
            is_known = attribute in _COMMON or not values or any(it is not None for it in values)
            if not is_known:
                types = {it.ref.type for it in owners if it}
                is_known = attribute in {plain(it) for type in types for it in self._declared(type)}
            self._columns[key] = list(map(comparable, values)) if is_known else None
        return self._columns[key]

    def satisfying(self, condition: Condition) -> set[int]:
        if isinstance(condition, Group):
            first, *others = map(self.satisfying, condition.parts)
            return first.union(*others) if condition.operator == "OR" else first.intersection(*others)
        reference, is_equal, right = condition
        values = self.column(reference) or []
        if isinstance(right, Reference):
            pairs = enumerate(zip(values, self.column(right) or (), strict=False))
            return {at for at, (one, other) in pairs if one and other and (one == other) == is_equal}
        if (key := (reference.parents, plain(reference.attribute))) not in self._indexes:
            self._indexes[key] = defaultdict(set)
            for at, value in enumerate(values):
                self._indexes[key][value].add(at)
        index = self._indexes[key]
        equal = index[comparable(right)]
        return set(equal) if is_equal else set(range(len(values))).difference(equal, index[""])


def _value(asset: Known, attribute: str) -> Any:
    if attribute == "name":
        return asset.ref.name
    for listed in asset.attributes.get("properties", ()):
        if plain(listed["name"]) == attribute:
            return listed["value"]
    return next((value for name, value in asset.attributes.items() if plain(name) == attribute), None)


class Side(NamedTuple):
    table: Table
    # Those that the filter lets through.
    picked: set[int]


class Join(NamedTuple):
    """One way to meet a link's condition."""

    # Sources and targets that agree on all that must be equal.
    groups: list[tuple[list[int], list[int]]]
    must_differ: list[tuple[Column, Column]]
    has_equality: bool

    @property
    def size(self) -> int:
        """How many pairs it would look at, known before it looks at any."""
        return sum(len(sources) * len(targets) for sources, targets in self.groups)

    def pairs(self) -> Iterator[tuple[int, int]]:
        pairs: Iterator[tuple[int, int]] = (pair for group in self.groups for pair in product(*group))
        for columns in self.must_differ:
            pairs = _differing(pairs, *columns)
        return pairs


def _differing(pairs: Iterable[tuple[int, int]], left: Column, right: Column) -> Iterator[tuple[int, int]]:
    return (pair for pair in pairs if left[pair[0]] != right[pair[1]])


def joins(condition: Condition, source: Side, target: Side) -> Iterator[Join]:
    for parts in alternatives(condition):
        tables = dict(zip(SIDES, (source.table, target.table), strict=True))
        picked = dict(zip(SIDES, (source.picked, target.picked), strict=True))
        columns: dict[bool, list[tuple[Column, Column]]] = {True: [], False: []}
        for part in dict.fromkeys(parts):
            tests = [part]
            if isinstance(part, Comparison) and isinstance(part.right, Reference) and len(sides_of(part)) > 1:
                left, right = source.table.column(part.left), target.table.column(part.right)
                columns[part.is_equal].append((left or [], right or []))
                tests = [Comparison(it, False, None) for it in (part.left, part.right)]
            for test in tests:
                (side,) = sides_of(test)
                picked[side] = picked[side] & tables[side].satisfying(test)
        sources, targets = (
            _grouped(picked[side], [pair[place] for pair in columns[True]])
            for place, side in enumerate(SIDES)
        )
        groups = [(its, targets[key]) for key, its in sources.items() if key in targets]
        yield Join(groups, columns[False], bool(columns[True]))


def _grouped(places: set[int], columns: list[Column]) -> dict[tuple[str, ...], list[int]]:
    groups = defaultdict(list)
    for at in places:
        groups[tuple([column[at] for column in columns])].append(at)
    return groups
