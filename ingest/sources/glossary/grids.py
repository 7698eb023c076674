"""CSV files and workbooks as rows of text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from catalog.limits import LARGEST_GLOSSARY, LARGEST_WORKBOOK, MOST_CELLS, MOST_COLUMNS, MOST_ROWS, in_words
from ingest.archives import ZIP_FAULTS, open_archive, open_member
from ingest.decoding import decode_lines
from ingest.documents import Refused
from ingest.sources.glossary.headings import is_header
from ingest.sources.mappings.manual import SEPARATORS

# How far down a header is looked for.
TOP = 60
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FIRST_MEMBERS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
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
            _check_expansion(raw)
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
    except (CalamineError, *ZIP_FAULTS, RuntimeError) as error:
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


def _check_expansion(raw: bytes) -> None:
    """The library makes room for every cell up to the farthest, however empty the sheet."""
    with open_archive(io.BytesIO(raw)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Refused("This is not an Excel workbook. Save it as .xlsx or CSV.")
        if sum(info.file_size for info in archive.infolist()) > LARGEST_WORKBOOK:
            raise Refused(f"A workbook may unpack to {in_words(LARGEST_WORKBOOK)} at most. Split it.")
        cells = 0
        for info in archive.infolist():
            if filled := _FILLED_CELL.findall(open_member(archive, info).read(info.file_size)):
                letters = {column.upper()[:9] for column, _ in filled}
                width = max(sum((c - 64) * 26**n for n, c in enumerate(it[::-1])) for it in letters)
                cells += width * max(int(row[:12]) for _, row in filled)
            if cells > MOST_CELLS:
                raise Refused(f"A workbook may span {MOST_CELLS:,} cells at most. Clear the farthest ones.")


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
