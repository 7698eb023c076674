"""Compares what one process does at two moments: its edges, and the expressions inside it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from catalog.asset_types import Part
from lineage.diff.changes import (
    Change,
    EdgeChange,
    EdgeKey,
    ExpressionChange,
    as_lines,
    differences,
    squeezed,
)
from lineage.graph import HOLD_ROWS, INTERNAL
from lineage.vocabulary import Certainty, Kind, Level


class End(NamedTuple):
    id: int
    part: str
    parent: int | None

    @property
    def box(self) -> int:
        return self.parent if self.parent and self.part == Part.MEMBER else self.id


class Flow(NamedTuple):
    """An edge without what is incidental: its line, and the name of its instance."""

    source: End
    target: End
    levels: int
    kind: int
    certainty: int
    basis: int
    role: str
    expression: str
    workings: str

    def texts(self) -> list[str]:
        formulas = json.loads(self.workings)[0] if self.workings else ()
        earlier = (
            f"{name} = {text}" if name else text for name, text, *_ in formulas if text != self.expression
        )
        return [self.expression, *earlier]


class Design:
    """One process at one moment."""

    def __init__(self, via: int, flows: Iterable[Flow], constraints: dict[int, str]) -> None:
        self.edges: dict[EdgeKey, list[Flow]] = defaultdict(list)
        self.into: dict[int, list[Flow]] = defaultdict(list)
        self.leaving: dict[int, list[Flow]] = defaultdict(list)
        self._constraints = constraints
        self._members: dict[int, set[End]] = defaultdict(set)
        for flow in flows:
            if flow.levels & Level.DATA and flow.kind != Kind.ROWS:
                self.edges[EdgeKey(flow.source.id, flow.target.id, Kind(flow.kind), via)].append(flow)
            if flow.levels & Level.STAGE and flow.kind not in (Kind.CONTROL, Kind.READS):
                self.into[flow.target.id].append(flow)
                self.leaving[flow.source.id].append(flow)
                for end in (flow.source, flow.target):
                    if end.parent and (
                        end.part == Part.VALUE or (end.part == Part.MEMBER and end is flow.target)
                    ):
                        self._members[end.parent].add(end)

    def formulas(self, asset: int) -> str:
        texts = (text for flow in self.into.get(asset, ()) for text in flow.texts())
        return as_lines([*texts, self._constraints.get(asset, "")])

    def inputs(self, asset: int) -> set[int]:
        return {it.source.id for it in self.into.get(asset, ()) if it.kind in (Kind.DIRECT, Kind.INDIRECT)}

    def roles(self, asset: int) -> str:
        return as_lines(it.role for it in self.into.get(asset, ()) if it.kind == Kind.INDIRECT)

    def roots(self, asset: int) -> set[int]:
        """The stored data that goes into it."""
        seen, todo, roots = {asset}, [asset], set()
        while todo:
            for flow in self.into.get(todo.pop(), ()):
                if flow.kind not in (Kind.DIRECT, Kind.INDIRECT):
                    continue
                if flow.source.part not in INTERNAL:
                    roots.add(flow.source.id)
                elif flow.source.id not in seen:
                    seen.add(flow.source.id)
                    todo.append(flow.source.id)
        return roots

    def arrivals(self, asset: int) -> set[End]:
        """The stored columns that its value goes into, and the tables and files whose rows it decides."""
        seen = {flow.target for flow in self.into.get(asset, ())}
        todo = [end.id for end in seen if end.part in INTERNAL] if seen else [asset]
        parents = {end.id: end.parent for end in seen}
        while todo:
            at = todo.pop()
            # A link that is passed on as a whole takes all of its columns along.
            whole = [it for it in self.leaving.get(parents.get(at) or 0, ()) if it.kind == Kind.DIRECT]
            for flow in (*self.leaving.get(at, ()), *whole):
                reached = {flow.target}
                if flow.kind == Kind.DIRECT and flow.target.part == Part.STREAM:
                    reached |= self._members[flow.target.id]
                for end in reached - seen:
                    seen.add(end)
                    if end.part in INTERNAL:
                        parents[end.id] = end.parent
                        todo.append(end.id)
        return {end for end in seen if end.part not in INTERNAL}

    def feeds(self, asset: int) -> set[int]:
        return {
            it.id
            for end in self.arrivals(asset)
            for it in (self._members[end.id] if end.part in HOLD_ROWS else ()) or (end,)
        }

    def is_stored(self, asset: int) -> bool:
        return any(flow.target.part not in INTERNAL for flow in self.into.get(asset, ()))


class Rewiring(NamedTuple):
    """A plain copy, or a step whose text does not show what changed. Its inputs are named in its place."""

    change: ExpressionChange
    inputs: tuple[set[int], set[int]]
    roles: tuple[str, str]


class Comparison:
    def __init__(self, via: int, before: Design, after: Design, also: Collection[int] = ()) -> None:
        """`also` are links whose constraints changed, which may name no column and so be on no edge."""
        self._via, self._sides = via, (before, after)
        self.rewirings: list[Rewiring] = []
        steps = {*before.into, *after.into}
        steps.update(it for it in also if it in before.leaving or it in after.leaving)
        found = [change for asset in sorted(steps) if (change := self._step(asset))]
        self.expressions = _without_renames(found)
        self.edges = list(self._edges())

    def _step(self, asset: int) -> ExpressionChange | None:
        before, after = self._sides
        old, new = (
            side.formulas(asset) if asset in side.into or asset in side.leaving else None
            for side in self._sides
        )
        is_stored = before.is_stored(asset) or after.is_stored(asset)
        if is_stored and not (asset in before.into and asset in after.into):
            return None  # Its edges say it all.
        same_text = old == new or squeezed(old or "") == squeezed(new or "")
        inputs, roles = (before.inputs(asset), after.inputs(asset)), (before.roles(asset), after.roles(asset))
        # Another way from the same stored data, as through a renamed link, changes nothing.
        is_rewired = (
            same_text
            and None not in (old, new)
            and not is_stored
            and (
                roles[0] != roles[1] or (inputs[0] != inputs[1] and before.roots(asset) != after.roots(asset))
            )
        )
        if same_text and not is_rewired:
            return None
        feeds = frozenset(before.feeds(asset) | after.feeds(asset))
        change = ExpressionChange(Change.of(old, new), self._via, asset, old or "", new or "", feeds)
        if is_rewired:
            self.rewirings.append(Rewiring(change, inputs, roles))
        elif "" in (old, new):
            copied = inputs[0] if not old else set(), inputs[1] if not new else set()
            self.rewirings.append(Rewiring(change, copied, roles))
        return change

    def _edges(self) -> Iterator[EdgeChange]:
        before, after = self._sides
        passing: dict[int, list[tuple[int, set[int]]]] = defaultdict(list)
        for step in (it.asset for it in self.expressions):
            if not (before.is_stored(step) or after.is_stored(step)):
                roots = before.roots(step) | after.roots(step)
                for end in before.arrivals(step) | after.arrivals(step):
                    passing[end.id].append((step, roots))
        for key in {*before.edges, *after.edges}:
            old, new = before.edges.get(key), after.edges.get(key)
            fields = differences(_described(old), _described(new))
            if not (old and new):
                yield EdgeChange(Change.of(old, new), key, fields, latest=_described(new or old))
                continue
            # What no column goes into, such as a rate in a variable, bears on every edge that it joins.
            through = [step for step, roots in passing[key.target] if key.source in roots or not roots]
            unsaid = set()
            if {it.basis for it in old} != {it.basis for it in new}:
                unsaid.add("certainty")  # A run has confirmed a guess.
            if not self.expressions and all(it.levels == Level.DATA for it in (*old, *new)):
                unsaid.add("expression")  # Of several on its way, the document's order picks the one shown.
            fields = [it for it in fields if it.name not in unsaid]
            if fields or through:
                yield EdgeChange(Change.CHANGED, key, fields, through, latest=_described(new))


def _described(flows: list[Flow] | None) -> dict[str, str]:
    if not flows:
        return {}
    return {
        "expression": as_lines(text for flow in flows for text in flow.texts()),
        "role": as_lines(flow.role for flow in flows),
        "certainty": Certainty(min(flow.certainty for flow in flows)).word,
    }


def _without_renames(changes: list[ExpressionChange]) -> list[ExpressionChange]:
    """A formula that feeds the same columns from a stage of another name is the same formula."""

    def meaning(it: ExpressionChange) -> tuple[str, frozenset[int]]:
        return squeezed(it.before + it.after), it.feeds

    added, removed = (
        {meaning(it) for it in changes if it.change == side} for side in (Change.ADDED, Change.REMOVED)
    )
    moved = added & removed
    return [it for it in changes if it.change == Change.CHANGED or meaning(it) not in moved]
