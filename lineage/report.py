"""A walk as a report, which the picture, the list, the exports and the API all show."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from catalog.asset_types import Part
from catalog.assets import AssetView, load_assets
from catalog.evidence import Evidence
from lineage.gaps import describe_gaps, gaps_marked_on, gaps_of_processes, gaps_of_step
from lineage.graph import INTERNAL, Arc, Graph
from lineage.models import Edge
from lineage.paths import Path, best_paths, ends
from lineage.verdicts import judge
from lineage.vocabulary import Basis, Certainty, Direction, Kind, Level
from lineage.walk import Aspect, Walk

Json = dict[str, Any]
EDGE_FIELDS = "id source target kind certainty via step instance basis role expression document line"
WORDS = {
    its.__name__.lower(): {member.value: member.word for member in its} for its in (Kind, Certainty, Basis)
}


@dataclass(frozen=True)
class Question:
    start: AssetView
    direction: Direction
    revision: int
    level: Level = Level.DATA
    indirect: bool = False
    final: bool = False
    limit: int | None = None
    basis: Basis = Basis.BOTH


def lineage_report(question: Question) -> Json:
    return Report(question).as_json()


def describe_edges(rows: Iterable[Json], revision: int) -> list[Json]:
    """Takes rows of `edge_values`."""
    edges = list(rows)
    evidence = Evidence((edge["document"] for edge in edges), revision)
    for edge in edges:
        edge["evidence"] = evidence.of(edge.pop("document"), edge.pop("line"))
        for name, words in WORDS.items():
            edge[name] = words[edge[name]]
    return edges


def edge_values(edges: QuerySet[Edge]) -> Any:
    return edges.order_by("id").values(*EDGE_FIELDS.split())


class Report:
    def __init__(self, question: Question) -> None:
        self.question, self.revision = question, question.revision
        part = question.start.part
        self.walk = self._walk(Level.STAGE if part in (Part.STEP, *INTERNAL) else question.level)
        if part == Part.PROCESS and not self.walk.first_hops:
            # A job that only reads, or only writes, has nothing to show between stored data.
            self.walk = self._walk(Level.STAGE)
        self.graph = self.walk.graph

    def _walk(self, level: Level) -> Walk:
        question = self.question
        return Walk(
            Graph(self.revision, level, question.direction),
            question.start.id,
            question.indirect,
            question.basis,
        )

    @cached_property
    def paths(self) -> dict[int, Path]:
        """The best path to each asset that is listed."""
        paths = sorted(best_paths(self.walk).values(), key=lambda path: path[:3])
        # A table that was reached for its rows is there already as the holder of its columns.
        holders = {self.graph.places[path.node.asset].holder for path in paths}
        listed: dict[int, Path] = {}
        for path in paths:
            if path.node.aspect != Aspect.ROWS or path.node.asset not in holders:
                listed.setdefault(path.node.asset, path)
        return listed

    @cached_property
    def finals(self) -> set[int]:
        return {node.asset for node in ends(self.walk)}

    def as_json(self) -> Json:
        question = self.question
        wanted = [path for asset, path in self.paths.items() if not question.final or asset in self.finals]
        shown = sorted(wanted, key=lambda path: path.distance)[: question.limit]
        edges = describe_edges(edge_values(Edge.objects.filter(id__among=self._edges(shown))), self.revision)
        gaps = self._gaps()
        named = {question.start.id, *(path.node.asset for path in shown)}
        named.update(edge[end] for edge in edges for end in ("source", "target", "via", "step"))
        named.update(asset for gap in gaps for asset in gap["assets"])
        assets = load_assets(named, self.revision)
        reached = self._rows(shown, assets)
        origins = [edge for edge in edges if edge["id"] in self.walk.origins]
        verdict, summary = judge(self.walk, question.start, len(self.paths), origins, len(gaps))
        return {
            "revision": self.revision,
            "start": question.start.id,
            "direction": question.direction.value,
            "level": self.graph.level.word,
            "indirect": question.indirect,
            "verdict": verdict.value,
            "summary": summary,
            "total": len(wanted),
            "hidden_indirect": len(self.walk.hidden),
            "hidden_basis": len(self.walk.on_other_basis),
            "reached": reached,
            "edges": edges,
            "gaps": gaps,
            "assets": [asset.as_json() for asset in assets.values()],
        }

    def _rows(self, shown: list[Path], assets: dict[int, AssetView]) -> list[Json]:
        def listed_before(path: Path) -> int | None:
            before = path.before
            while before and before.node.asset not in self.paths:
                before = before.before
            return before.node.asset if before else None

        return [
            {
                "asset": path.node.asset,
                "distance": path.distance,
                "kind": path.kind.word,
                "certainty": path.certainty.word,
                "final": path.node.asset in self.finals,
                "edge": path.arc.id,
                "previous": listed_before(path),
            }
            for path in sorted(shown, key=lambda path: (path.distance, assets[path.node.asset].path))
        ]

    def _edges(self, shown: list[Path]) -> set[int]:
        walk, places = self.walk, self.graph.places
        starts = {node.asset for node in walk.seeds}
        starts.update(hop.to.asset for seed in walk.seeds for hop in walk.hops[seed] if hop.arc is None)
        starts.update(hop.arc.near for hop in walk.first_hops if hop.arc)
        drawn = starts | {path.node.asset for path in shown}
        self.graph.load_places(drawn - places.keys())
        holders = {asset: holder for asset in drawn if (holder := places[asset].holder)}
        drawn.update(holders.values())
        arcs = {hop.arc for hops in (walk.first_hops, *walk.hops.values()) for hop in hops if hop.arc}
        arcs = {arc for arc in arcs if arc.near in drawn and arc.far in drawn}

        def boxes(arc: Arc) -> tuple[int, int]:
            return holders.get(arc.near, arc.near), holders.get(arc.far, arc.far)

        joined = {boxes(arc) for arc in arcs if arc.kind != Kind.ROWS}
        ids = {arc.id for arc in arcs if arc.kind != Kind.ROWS or boxes(arc) not in joined}
        everything = len(shown) == len(self.paths)
        ids.update(arc.id for arc in walk.origins.values() if everything or arc.near in drawn)
        return ids | {path.arc.id for path in shown}

    def _gaps(self) -> list[Json]:
        walk, question = self.walk, self.question
        passed = {node.asset for node in walk.hops}
        passed.update([holder for asset in passed if (holder := self.graph.places[asset].holder)])
        values_only = {} if question.indirect else {"indirect": False}
        marked = gaps_marked_on(passed, self.revision, direction=question.direction.value, **values_only)
        met = {gap.id: assets for gap, assets in marked.items()}
        own = gaps_of_processes(walk.processes, self.revision)
        if question.start.part == Part.STEP:
            own += gaps_of_step(question.start, self.revision)
        return [
            gap | {"assets": met.get(gap["id"], [])} for gap in describe_gaps({*marked, *own}, self.revision)
        ]
