"""CSV files and workbooks as rows of text."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from catalog.limits import LARGEST_GLOSSARY, MOST_COLUMNS, MOST_ROWS
from ingest.archives import ZIP_FAULTS
from ingest.decoding import decode_lines
from ingest.documents import Refused
from ingest.sources.glossary.headings import is_header
from ingest.sources.glossary.workbook_size import check_size
from ingest.sources.mappings.manual import SEPARATORS

# How far down a header is looked for.
TOP = 60
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FIRST_MEMBERS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/")
_TOO_LONG = f"A file may have {MOST_ROWS:,} rows at most. Split it."
csv.field_size_limit(LARGEST_GLOSSARY)


class Line(NamedTuple):
    # As a spreadsheet counts.
    number: int
    cells: list[str]
    # What is wrong with it.
    fault: str = ""


class Grid(NamedTuple):
    # Empty for a CSV file.
    sheet: str
    # Those that hold anything.
    lines: list[Line]
    separator: str = ""


def is_workbook(head: bytes, file_name: str) -> bool:
    is_named = file_name.lower().endswith((".xlsx", ".xlsm", ".xls"))
    if head.startswith(b"PK"):
        return is_named or (head[30:].startswith(_FIRST_MEMBERS) and b"xl/" in head)
    return is_named and head.startswith(OLD_EXCEL)


def read_grids(raw: bytes) -> list[Grid]:
    return _sheets(raw) if raw.startswith((b"PK\3\4", OLD_EXCEL)) else [csv_grid(decode_lines(raw))]


def csv_grid(text: str, strict: bool = True) -> Grid:
    """The start of a file, which may end anywhere, is not read strictly."""

    def fit(separator: str) -> tuple[bool, int]:
        top = [[cell.strip() for cell in row] for row in islice(_reader(text[:100_000], separator), TOP)]
        return any(map(is_header, top)), min((len(row) for row in top[-5:] if row), default=0)

    separator = max(sorted(SEPARATORS, key=lambda it: it != ","), key=fit)
    lines = []
    for number, cells in enumerate(_reader(text, separator), 1):
        if any(cells := [cell.strip() for cell in cells]):
            lines.append(Line(number, cells))
        if strict and (len(lines) > MOST_ROWS or any(cells[MOST_COLUMNS:])):
            raise Refused(f"A file may have {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns at most.", number)
    if strict:
        _check_quotes(text, separator)
    return Grid("", lines, separator)


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _check_quotes(text: str, separator: str) -> None:
    """An open quote takes the rows below it into its cell, where they would be lost."""
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    for number in range(1, len(text) + 2):
        start = rows.line_num
        try:
            next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            # Within one line, as in `"Net" amount`, nothing is lost.
            if rows.line_num > start + 1 or "end of data" in str(error):
                raise Refused("A closing quote is missing in this row.", number) from None


def _sheets(raw: bytes) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if raw.startswith(b"PK"):
            check_size(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        grids = []
        for name in [it.name for it in book.sheets_metadata if (it.typ, it.visible) == shown]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            _fill_down(rows, sheet.merged_cell_ranges or [])
            lines = (_line(number, row) for number, row in enumerate(rows, 1))
            grids.append(Grid(name, [line for line in lines if any(line.cells)]))
            if sum(len(grid.lines) for grid in grids) > MOST_ROWS:
                raise Refused(_TOO_LONG)
        return grids
    except (CalamineError, *ZIP_FAULTS, ValueError, RuntimeError) as error:
        raise Refused(f"The workbook is damaged or has a password ({error}). Save it as .xlsx.") from None


def _fill_down(rows: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A category that is merged over several rows is that of each."""
    done: set[tuple[int, int]] = set()
    for (top, column), (bottom, _) in merged:
        for number in range(top + 1, min(bottom + 1, len(rows))):
            if (number, column) in done or column >= len(rows[number]):
                break
            done.add((number, column))
            rows[number][column] = rows[top][column]


def _line(number: int, values: Sequence[object]) -> Line:
    errors = [str(it.value) for it in values if type(it) is not str and hasattr(it, "value")]
    fault = f"A cell holds the error {errors[0]}." if errors else ""
    return Line(number, [it.strip() if type(it) is str else _text(it) for it in values], fault)


def _text(value: object) -> str:
    if isinstance(value, float):
        # Excel shows 15 digits; the rest is the noise of binary fractions.
        return format(Decimal(f"{value:.15g}"), "f")
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)
