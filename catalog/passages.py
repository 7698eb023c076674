"""The texts of an imported asset that search covers. Never parameters, properties or commands: secrets
turn up in those."""

import re
from hashlib import blake2b
from typing import Any

LONGEST_TEXT = 2_000_000
# The types whose code stands in their document, not in their attributes.
LISTED = ("script", "view", "procedure")
PLAIN_COPY = re.compile(r"\s*\w+\.\w+\s*")


def text_key(text: str) -> int | None:
    """Thousands of assets share a text, so the index knows texts by their keys."""
    if not text:
        return None
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


def description_in(attributes: dict[str, Any]) -> str:
    if "annotations" not in attributes:
        return attributes.get("description") or ""
    notes = (note["text"] for note in attributes["annotations"])
    return "\n".join(filter(None, (attributes.get("description"), *notes)))


def code_in(attributes: dict[str, Any]) -> str:
    if expression := attributes.get("derivation") or attributes.get("constraint"):
        return "" if PLAIN_COPY.fullmatch(expression) else str(expression)
    return "\n".join(statement["text"] for statement in attributes.get("sql", ()))


def listing_in(lines: list[str], line: int, attributes: dict[str, Any]) -> str:
    """The code of an asset that its document defines from this line on."""
    return "\n".join(lines[line - 1 : line - 1 + attributes.get("line_count", len(lines))])[:LONGEST_TEXT]
