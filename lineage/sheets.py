"""The lineage report as sheets of rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lineage.tabular import Json, Row, Sheet, dotted

HOW = ("Job", "Stage", "Expression", "File", "Line")
ASSET_HEADER = (
    *("Asset", "Type", "Distance", "Kind", "Certainty", "Final", "Reached from"),
    *(*HOW, "Gaps", "Note"),
)
EDGE_HEADER = ("Source", "Target", "Kind", "Role", "Certainty", "Basis", "Instance", *HOW, "Note")
OWN_LOADER = "Read only by its own loader."
Assets = dict[int, Json]


def lineage_sheets(report: Json) -> list[Sheet]:
    assets = {asset["id"]: asset for asset in report["assets"]}
    return [
        Sheet("Summary", ("Item", "Value"), _summary(report, assets)),
        Sheet("Assets", ASSET_HEADER, _asset_rows(report, assets), main=True),
        Sheet("Edges", EDGE_HEADER, (_edge_row(edge, assets) for edge in report["edges"])),
        gaps_sheet(report["gaps"]),
    ]


def gaps_sheet(gaps: Iterable[Json]) -> Sheet:
    rows = (
        [it["message"], it["fix"], dotted(it["via"]), it["evidence"]["file"], it["evidence"]["line"]]
        for it in gaps
    )
    return Sheet("Gaps", ("Gap", "Fix", "Job", "File", "Line"), rows)


def drawn_by(edge: Json) -> str:
    return "Drawn by {author}: {reason}".format(**edge["manual"]) if edge["manual"] else ""


def _summary(report: Json, assets: Assets) -> list[Row]:
    ends = [(f"Only paths {end}", dotted(assets[report[end]])) for end in ("to", "through") if report[end]]
    return [
        ("Start", dotted(assets[report["start"]])),
        ("Answer", report["summary"]),
        *((name.capitalize(), report[name]) for name in ("direction", "level", "basis", "revision")),
        ("As of", report["as_of"]),
        *((f"{name.capitalize()} flow", _yes(report[name])) for name in ("indirect", "control")),
        *ends,
        ("Filters", report["filters"] or "none"),
        ("Assets reached", report["counts"]["reached"]),
        ("Assets listed", len(report["reached"])),
        ("Gaps passed", len(report["gaps"])),
        ("Hidden indirect uses", report["hidden_indirect"]),
        ("Edges marked as wrong", report["hidden_wrong"]),
    ]


def _asset_rows(report: Json, assets: Assets) -> Iterator[Row]:
    edges = {edge["id"]: edge for edge in report["edges"]}
    places = {
        row["asset"]: [row["asset"], *(it["id"] for it in assets[row["asset"]]["ancestors"][-1:])]
        for row in report["reached"]
    }
    listed = {place for its in places.values() for place in its}
    gaps_on = defaultdict(list)
    for gap in report["gaps"]:
        # A gap at the start, or marked on nothing that is listed, bears on the whole report.
        for asset in listed.intersection(gap["assets"]) or [None]:
            gaps_on[asset].append(gap["message"])

    for row in report["reached"]:
        asset, edge = assets[row["asset"]], edges[row["edge"]]
        gaps = (message for place in (None, *places[row["asset"]]) for message in gaps_on.get(place, ()))
        yield [
            dotted(asset),
            asset["type"],
            *(row[name] for name in ("distance", "kind", "certainty")),
            _yes(row["final"]),
            dotted(assets[row["reached_from"]]),
            *_how(edge, assets),
            " ".join(dict.fromkeys(gaps)),
            " ".join(filter(None, [OWN_LOADER * row["own_loader"], drawn_by(edge)])),
        ]


def _edge_row(edge: Json, assets: Assets) -> Row:
    return [
        *(dotted(assets[edge[end]]) for end in ("source", "target")),
        *(edge[name] for name in ("kind", "role", "certainty", "basis", "instance")),
        *_how(edge, assets),
        drawn_by(edge),
    ]


def _how(edge: Json, assets: Assets) -> Row:
    proof = edge["evidence"] or {"file": "", "line": ""}
    return [
        dotted(assets[edge["via"]]) if edge["via"] else "",
        assets[edge["step"]]["name"] if edge["step"] else "",
        edge["expression"],
        proof["file"],
        proof["line"],
    ]


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"
