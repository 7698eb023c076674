"""Writes the table of rules into the manual: `python -m ingest.sources.datastage.stages.manual`."""

from __future__ import annotations

import re
from pathlib import Path

from ingest.sources.datastage.stages.rules import TABLE

PAGE = Path(__file__).parents[4] / "docs" / "datastage-stages.md"
_HEAD = "| Stage | Type in the export | Values | Rows | Real exports |\n"


def updated(page: str) -> str:
    rows = [
        (
            rule.label,
            ", ".join(f"`{name}`" for name in types),
            rule.values,
            rule.rows,
            "Tried" if rule.is_tried else "Untested",
        )
        for types, rule in TABLE
    ]
    table = _HEAD + "|---|---|---|---|---|\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return re.sub(rf"{re.escape(_HEAD)}(?:\|.*\n)*", lambda _: table, page)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
