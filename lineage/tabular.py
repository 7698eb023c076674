"""A report as rows, for CSV and Excel."""

from __future__ import annotations

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]
Row = list[str | int]
HEADER: Row = [
    *("Asset", "Type", "Distance", "Kind", "Certainty", "Final", "Reached from"),
    *("Job", "Stage", "Expression", "File", "Line", "Gaps"),
]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
EXCEL_ROWS = 1_048_575


def asset_rows(report: Json) -> Iterator[Row]:
    assets = {asset["id"]: asset for asset in report["assets"]}
    edges = {edge["id"]: edge for edge in report["edges"]}
    near = "target" if report["direction"] == "upstream" else "source"
    # A gap at the start, or marked on nothing that is listed, bears on the whole report.
    listed = {row["asset"] for row in report["reached"]}
    boxes = {
        row["asset"]: [it["id"] for it in assets[row["asset"]]["ancestors"][-1:]] for row in report["reached"]
    }
    listed.update(box for its in boxes.values() for box in its)
    gaps_on = defaultdict(list)
    for gap in report["gaps"]:
        for asset in listed.intersection(gap["assets"]) or [None]:
            gaps_on[asset].append(gap["message"])

    for row in report["reached"]:
        asset, edge = assets[row["asset"]], edges[row["edge"]]
        gaps = (message for place in (None, row["asset"], *boxes[row["asset"]]) for message in gaps_on[place])
        yield [
            dotted(asset),
            asset["type"],
            *(row[name] for name in ("distance", "kind", "certainty")),
            "yes" if row["final"] else "no",
            dotted(assets[edge[near]]),
            dotted(assets[edge["via"]]),
            assets[edge["step"]]["name"] if edge["step"] else "",
            edge["expression"],
            edge["evidence"]["file"],
            edge["evidence"]["line"],
            " ".join(dict.fromkeys(gaps)),
        ]


def dotted(asset: Json) -> str:
    return ".".join(asset["path"])


def as_csv(report: Json) -> bytes:
    text = io.StringIO()
    for_spreadsheet = ([_not_a_formula(cell) for cell in row] for row in asset_rows(report))
    csv.writer(text).writerows([HEADER, *for_spreadsheet])
    return text.getvalue().encode()


def _not_a_formula(cell: str | int) -> str | int:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def as_xlsx(report: Json) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped]  # Slow to import, and few commands need it.

    rows = list(asset_rows(report))
    gaps = [
        [it["message"], it["fix"], dotted(it["via"]), it["evidence"]["file"], it["evidence"]["line"]]
        for it in report["gaps"]
    ]
    summary = [[report["summary"], report["revision"], report["total"], report["hidden_indirect"]]]
    sheets: dict[str, list[Any]] = {
        "Summary": [["Answer", "Revision", "Assets", "Hidden indirect uses"], *summary]
    }
    for number, start in enumerate(range(0, len(rows) or 1, EXCEL_ROWS), 1):
        sheets["Assets" if number == 1 else f"Assets {number}"] = [HEADER, *rows[start : start + EXCEL_ROWS]]
    sheets["Gaps"] = [["Gap", "Fix", "Job", "File", "Line"], *gaps]

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, (header, *body) in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, header, bold)
            sheet.freeze_panes(1, 0)
            for row, cells in enumerate(body, 1):
                for column, cell in enumerate(cells):
                    # `write` would take "=…" and "{=…}" for formulas.
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, column, cell)
            sheet.autofit(500)
    return output.getvalue()


FILE_FORMATS: dict[str, tuple[Callable[[Json], bytes], str]] = {
    "csv": (as_csv, "text/csv; charset=utf-8"),
    "xlsx": (as_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
