"""An impact report as text and as sheets."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from catalog.asset_types import ASSET_TYPES
from lineage.analysis_text import closing_lines, closing_sheets, heading
from lineage.tabular import Json, Sheet, dotted

DETAILS = ("Values change", "Only rows change", "Through")


def _details(row: Json) -> list[str]:
    columns = (", ".join(it["name"] for it in row[name]) for name in ("value_columns", "filter_columns"))
    return [*columns, ", ".join(map(dotted, row["through"]))]


def _stewards(report: Json) -> dict[int, str]:
    return {steward["id"]: steward["name"] for steward in report["stewards"]}


def impact_text(report: Json) -> Iterator[str]:
    yield from heading(report, "impact of a change")
    yield from affected_lines(report)
    yield from closing_lines(report)


def affected_lines(report: Json) -> Iterator[str]:
    stewards = _stewards(report)
    for steward, its in groupby(report["affected"], lambda row: row["steward"]):
        yield from ("", stewards[steward])
        for type, rows in groupby(its, lambda row: row["asset"]["type"]):
            yield f"  {ASSET_TYPES[type].plural}"
            for row in rows:
                yield f"    {dotted(row['asset'])}  [{', '.join(row['uses'])}]"
                details = zip(DETAILS, _details(row), strict=True)
                yield from (f"      {title.lower()}: {text}" for title, text in details if text)


def impact_sheets(report: Json) -> Iterator[Sheet]:
    stewards = _stewards(report)
    rows = (
        (
            stewards[it["steward"]],
            dotted(it["asset"]),
            it["asset"]["type"],
            ", ".join(it["uses"]),
            *_details(it),
        )
        for it in report["affected"]
    )
    return closing_sheets(
        report, Sheet("Affected", ("Steward", "Asset", "Type", "Use", *DETAILS), rows, main=True)
    )
