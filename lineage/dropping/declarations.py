"""Declarations in SQL scripts that move no data, yet break when what they name is dropped."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from catalog.models import DocumentVersion
from catalog.versioning import Moment

NAME = r"""[\w$#."`\[\]]++"""
DECLARATIONS = {
    "a foreign key": rf"\breferences\s+(?P<table>{NAME})(?:\s*\((?P<columns>[^()]*)\))?",
    "a row type": rf"(?<![\w$#.\"])(?P<table>{NAME})\s*%\s*rowtype\b(?P<columns>)",
    "a column's type": r"""(?<![\w$#"])(?P<table>[\w$#"]++)\.(?P<columns>[\w$#"]++)\s*%\s*type\b""",
}
WORD = re.compile(r"[\w$#]+")


class Declaration(NamedTuple):
    what: str
    script: int
    evidence: dict[str, Any]
    # Empty for the whole table.
    columns: list[str]


def declarations(moment: Moment) -> dict[str, list[Declaration]]:
    """By the folded name of the table."""
    found = defaultdict(list)
    scripts = DocumentVersion.objects.at(moment).filter(document__kind="script").order_by("file")
    for version in scripts.select_related("content", "document").iterator(chunk_size=20):
        for what, match, line in _matches(version.content.text.casefold()):
            place = {"document": version.document_id, "file": version.file, "line": version.first_line + line}
            columns = WORD.findall(match["columns"] or "")
            for table in WORD.findall(match["table"])[-1:]:
                found[table].append(Declaration(what, version.document.subject_id or 0, place, columns))
    return found


def _matches(text: str) -> Iterator[tuple[str, re.Match[str], int]]:
    """Each with the number of lines before it."""
    for what, pattern in DECLARATIONS.items() if "references" in text or "%" in text else ():
        line = counted_to = 0
        for match in re.finditer(pattern, text):
            line, counted_to = line + text.count("\n", counted_to, match.start()), match.start()
            yield what, match, line
