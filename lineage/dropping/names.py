"""Reads a list of names as people paste them."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from catalog.asset_types import STORED, Part
from catalog.assets import AssetView, load_in_order
from catalog.models import Entry
from catalog.search import named
from catalog.versioning import Moment

MOST_NAMES = 500
LONGEST_TEXT = 100_000
LONGEST_NAME = 1000
# Database, schema, table and column.
MOST_PARTS = 4
QUOTES = re.compile("[\"'`\\[\\]\u2018\u2019\u201c\u201d]")
INVISIBLE = re.compile("[\0\ufeff\u200b-\u200d\u2060\ud800-\udfff]")
CELL = re.compile(r'(?:"[^"\t]*"|[^,;\t|])+')
TRIMMINGS = re.compile(
    r"^(?:[-*\u2022]\s+|\d+[.)]\s+)?(?:drop\s+(?:table|view)\s+(?:if\s+exists\s+)?)?[({]*"
    r"|(?<!\s)(?:\s+(?:cascade|constraints|restrict|purge))+$|(?<![)}])[)}]+$",
    re.IGNORECASE,
)
HEADING_WORDS = re.compile(
    r"(?:(?:table|view|column|field|file|object|asset|schema|database|owner|name|path|candidate)s?"
    r"|to|drop|list|of|the|full|and|[\s_:#])++",
    re.IGNORECASE,
)


class BadList(Exception):
    pass


class Pasted(NamedTuple):
    name: str
    matches: list[AssetView]


class NameList:
    """Whether a tab or a space parts two names depends on which reading the catalog knows."""

    def __init__(self, text: str, moment: Moment) -> None:
        if len(text) > LONGEST_TEXT:
            raise BadList(f"The list has more than {LONGEST_TEXT:,} characters. Check it in parts.")
        self._moment, self._named = moment, cache(lambda name: named(name, moment))
        lines = [it.strip() for it in INVISIBLE.sub("", text).replace("\xa0", " ").splitlines()]
        lines = [line for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]
        self.heading = lines.pop(0) if len(lines) > 1 and self._is_heading(lines[0]) else ""
        found: dict[object, Pasted] = {}
        for it in (it for line in lines for cell in self._cells(line) for it in self._names(cell)):
            if len(it.name) > LONGEST_NAME:
                raise BadList(f"A name has more than {LONGEST_NAME:,} characters: {it.name[:40]}…")
            found.setdefault(it.matches[0].id if len(it.matches) == 1 else it.name.casefold(), it)
            if len(found) > MOST_NAMES:
                raise BadList(f"The list has more than {MOST_NAMES} names. Check it in parts.")
        if not found:
            raise BadList("The list has no names.")
        self.names = list(found.values())

    def _find(self, text: str) -> Pasted:
        """As it stands, since names may hold anything; else without what surrounds names."""
        if len(text) > LONGEST_NAME:
            return Pasted(text.strip(), [])
        bare = QUOTES.sub("", TRIMMINGS.sub("", text.strip())).strip()
        for name in (text.strip(), bare):
            if name and (matches := self._under_holder(name) or self._named(name)):
                return Pasted(name, [it for it in matches if it.part in STORED] or matches)
        return Pasted(bare, [])

    def _under_holder(self, name: str) -> list[AssetView]:
        """Thousands of tables have a column ID, so it is quicker to find the table first."""
        holder, _, last = name.rpartition(".")
        holders = self._named(holder) if holder else []
        if not any(it.part == Part.STORE for it in holders):
            return []
        entries = Entry.objects.at(self._moment).filter(holder_id__among=[it.id for it in holders])
        ids = [id for id, its in entries.values_list("asset_id", "name") if its.casefold() == last.casefold()]
        return load_in_order(sorted(ids), self._moment)

    def _is_store(self, text: str) -> bool:
        return any(it.part == Part.STORE for it in self._find(text).matches)

    def _is_heading(self, line: str) -> bool:
        cells = CELL.findall(line)
        is_worded = line.endswith(":") or all(HEADING_WORDS.fullmatch(QUOTES.sub("", it)) for it in cells)
        return is_worded and len(cells) <= 2 * MOST_PARTS and not any(map(self._is_store, cells))

    def _cells(self, line: str) -> list[str]:
        """A spreadsheet's row of schema, table and column is one name."""
        cells = [cell for cell in CELL.findall(line) if any(map(str.isalnum, cell))]
        if 1 < len(cells) <= MOST_PARTS and not all(map(self._is_store, cells)):
            joined = ".".join(self._find(cell).name for cell in cells)
            return next(([it] for it in (line, joined) if self._find(it).matches), cells)
        return cells

    def _names(self, cell: str) -> list[Pasted]:
        whole = self._find(cell)
        pieces = [it for it in re.split(r"[\s,;]+", whole.name) if it]
        if whole.matches or len(pieces) < 2:
            return [whole] * bool(whole.name)
        if len(pieces) > MOST_NAMES:
            raise BadList(f"The list has more than {MOST_NAMES} names. Check it in parts.")
        # "Old Orders" is one unknown name, and must not be answered for ORDERS.
        found = [self._find(piece) for piece in pieces]
        is_list = "," in whole.name or 2 * sum(bool(it.matches) for it in found) > len(found)
        return found if is_list else [whole]
