"""What changed in lineage between two moments. It compares meaning, not rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from catalog.asset_types import Part
from catalog.assets import AssetView, last_known, load_assets
from catalog.versioning import Moment
from lineage.diff import rows, showing
from lineage.diff.changes import (
    AssetChange,
    Change,
    EdgeChange,
    ExpressionChange,
    FieldChange,
    Focus,
    Span,
    as_lines,
    differences,
)
from lineage.diff.flows import Comparison, Design, Flow, Rewiring
from lineage.graph import INTERNAL
from lineage.vocabulary import Basis, Kind, Level

SECTIONS = {Part.PROCESS: "processes", Part.STORE: "stores", Part.MEMBER: "columns"}


class Diff:
    """All is read at once, so `after` may be an unpublished revision that is undone later.

    `assets`, `expressions` and `edges` hold ids. `views` has each as it is after, else as it was before.
    """

    def __init__(self, before: Moment, after: Moment, focus: Focus | None = None) -> None:
        self.before, self.after = self._span = Span(before, after)
        self.expressions: list[ExpressionChange] = []
        self.edges: list[EdgeChange] = list(rows.link_changes(self._span))
        # Edges that rest on recorded runs alone are no change of design, and are only counted.
        self.run_edges = 0
        self.views: dict[int, AssetView] = {}
        self._rewirings: list[Rewiring] = []
        self._run_only: set[int] = set()

        touched = rows.touched_assets(self._span, focus)
        self._old, self._new = (rows.described(touched, moment) for moment in self._span)
        self._changes = {
            asset: AssetChange(Change.of(old, new), asset, differences(old, new) if old and new else [])
            for asset in touched
            if (old := self._old.get(asset)) != (new := self._new.get(asset))
        }
        self._name(self._changes)
        self._compare_processes(focus)
        self._name(id for it in self.edges for id in (it.key.source, it.key.target, it.key.via, *it.through))
        self._name(id for it in self.expressions for id in (it.via, it.asset, *it.feeds))
        self._name(id for it in self._rewirings for side in it.inputs for id in side)
        # A manual link may name an asset whose whole history was pruned.
        self.edges = [
            it
            for it in self.edges
            if {it.key.source, it.key.target, it.key.via} - {None} <= self.views.keys()
        ]
        self._word_rewirings()
        self._changes = {id: it for id, it in self._changes.items() if self._is_worth_saying(it)}
        if focus:
            self._keep_to(set(focus.assets))
        self._mark_holders(focus)
        self.assets = sorted(self._changes.values(), key=lambda it: self._order(it.asset))
        self.expressions.sort(key=lambda it: (it.change != Change.CHANGED, self._order(it.via, it.asset)))
        self.edges.sort(
            key=lambda it: (
                it.change != Change.CHANGED,
                self._order(it.key.via, it.key.target, it.key.source),
                it.key.kind,
            )
        )

    @property
    def is_empty(self) -> bool:
        return not (self.assets or self.expressions or self.edges)

    def sections(self) -> dict[str, list[Any]]:
        sections: dict[str, list[Any]] = {name: [] for name in (*SECTIONS.values(), "details")}
        for it in self.assets:
            sections[SECTIONS.get(self.views[it.asset].part, "details")].append(it)
        return sections | {"expressions": self.expressions, "edges": self.edges}

    def counts(self) -> dict[str, dict[str, int]]:
        counted = {name: Counter(it.change for it in its) for name, its in self.sections().items()}
        return {name: {change.value: its[change] for change in Change} for name, its in counted.items()}

    def as_json(self, limit: int | None = 200, offset: int = 0) -> dict[str, Any]:
        """Counts everything, and lists at most `limit` of each section."""
        page = slice(offset, None if limit is None else offset + limit)
        listed = {
            name: [showing.as_json(it, self.views) for it in its[page]]
            for name, its in self.sections().items()
        }
        ends = {"before": self.before, "after": self.after}
        return {
            **{name: {"revision": it.revision, "time": it.time.isoformat()} for name, it in ends.items()},
            "counts": self.counts(),
            "run_edges": self.run_edges,
            **listed,
        }

    def as_text(self, limit: int | None = None) -> list[str]:
        return list(showing.diff_lines(self.as_json(limit)))

    def _name(self, assets: Iterable[int | None]) -> None:
        wanted = {id for id in assets if id and id not in self.views}
        for moment in (self.after, self.before):
            self.views = load_assets(wanted - self.views.keys(), moment) | self.views
        # A manual link outlives its ends.
        if gone := wanted - self.views.keys():
            self.views |= last_known(gone)

    def _order(self, *assets: int | None) -> list[str]:
        return ["\0".join(self.views[id].path).casefold() if id else "" for id in assets]

    def _process_of(self, asset: int) -> int | None:
        return next((it.id for it in self.views[asset].ancestors if it.part == Part.PROCESS), None)

    def _compare_processes(self, focus: Focus | None) -> None:
        constraints = [
            {id: its.get("constraint", "") for id, its in side.items() if its["type"] == "link"}
            for side in (self._old, self._new)
        ]
        constrained = {
            id for id, it in self._changes.items() if any(f.name == "constraint" for f in it.fields)
        }
        also = {via for id in constrained if (via := self._process_of(id))}
        processes, documents = rows.touched_processes(self._span, focus, also)
        lasting = set(rows.described(processes, self.before)) & set(rows.described(processes, self.after))
        old, new = (rows.flows_of(processes, documents, lasting, moment) for moment in self._span)
        old_gaps, new_gaps = (rows.gaps_of(documents, moment) for moment in self._span)
        self._set_runs_aside(old, new)
        for via in processes:
            if via in lasting and old_gaps[via].keys() != new_gaps[via].keys():
                gaps = FieldChange("gaps", as_lines(old_gaps[via].values()), as_lines(new_gaps[via].values()))
                self._changes.setdefault(via, AssetChange(Change.CHANGED, via)).fields.append(gaps)
            if old[via] != new[via] or via in also:
                designs = Design(via, old[via], constraints[0]), Design(via, new[via], constraints[1])
                comparison = Comparison(via, *designs, constrained)
                self.edges += comparison.edges
                self.expressions += comparison.expressions if via in lasting else ()
                self._rewirings += comparison.rewirings
        self._name(self._changes)

    def _set_runs_aside(self, *sides: dict[int, set[Flow]]) -> None:
        in_runs: set[int] = set()
        designed: set[int] = set()
        seen = []
        for side in sides:
            edges = set()
            for via, flows in side.items():
                for flow in flows:
                    ends = (flow.source.id, flow.source.box, flow.target.id, flow.target.box)
                    if flow.basis != Basis.OPERATIONAL:
                        designed.update(ends)
                        continue
                    in_runs.update(ends)
                    if flow.levels & Level.DATA and flow.kind in (Kind.DIRECT, Kind.INDIRECT):
                        edges.add((flow.source.id, flow.target.id, flow.kind, via))
                side[via] = {flow for flow in flows if flow.basis != Basis.OPERATIONAL}
            seen.append(edges)
        self.run_edges, self._run_only = len(seen[0] ^ seen[1]), in_runs - designed

    def _word_rewirings(self) -> None:
        for change, inputs, roles in self._rewirings:
            names = (", ".join(sorted(".".join(self.views[id].path[-2:]) for id in side)) for side in inputs)
            change.before, change.after = (
                f"{text}\n{role or 'from'}: {its}".strip() if its and (text or role) else text or its
                for text, role, its in zip((change.before, change.after), roles, names, strict=True)
            )

    def _is_worth_saying(self, it: AssetChange) -> bool:
        view = self.views[it.asset]
        if it.change == Change.CHANGED:
            it.fields = [field for field in it.fields if field.name != "constraint"]
            return bool(it.fields)
        in_runs = it.asset in self._run_only or (view.parent and view.parent.id in self._run_only)
        return view.part not in INTERNAL and not (view.virtual and in_runs)

    def _keep_to(self, assets: set[int]) -> None:
        self._changes = {id: it for id, it in self._changes.items() if id in assets}
        self.edges = [it for it in self.edges if assets & {it.key.source, it.key.target, it.key.via}]
        passed = {step for it in self.edges for step in it.through}
        self.expressions = [
            it for it in self.expressions if it.asset in passed or assets & {it.via, it.asset, *it.feeds}
        ]

    def _mark_holders(self, focus: Focus | None) -> None:
        """A table changes with its columns, and a process with all that it does."""
        holders = {it.key.via for it in self.edges if not it.manual} | {it.via for it in self.expressions}
        for id in self._changes:
            view = self.views[id]
            holders.add(view.parent.id if view.part == Part.MEMBER and view.parent else self._process_of(id))
        for holder in holders:
            if holder and (not focus or holder in focus.assets):
                self._changes.setdefault(holder, AssetChange(Change.CHANGED, holder))
