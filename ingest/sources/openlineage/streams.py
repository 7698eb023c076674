"""Finds the events in a file of any length: one event, an array of them, or JSON Lines."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from catalog.limits import LARGEST_DOCUMENT, in_words
from ingest.documents import Refused

FIRST_READ = 2**18
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_MALFORMED = "The JSON of the event that starts here is cut short or malformed."


def values_in(stream: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Each value, or a refusal in its place, with the line on which it starts."""
    decoder = codecs.getincrementaldecoder(json.detect_encoding(stream.read(4)))()
    stream.seek(0)
    parse, text, at, line, open_arrays, has_more = json.JSONDecoder().raw_decode, "", 0, 1, 0, True
    while True:
        between = match[0] if (match := _BETWEEN.match(text, at)) else ""
        open_arrays += between.count("[") - between.count("]")
        line, at = line + between.count("\n"), at + len(between)
        try:
            value, end = parse(text, at)
        except (ValueError, RecursionError) as error:
            # No token spans lines, so more text cannot mend a fault that has a line end after it.
            is_final = text.find("\n", getattr(error, "pos", at)) >= 0
            value, end = Refused(_MALFORMED, line), text.find("\n{", at) if is_final else -1
            if end < 0 and has_more:
                if len(text) - at > LARGEST_DOCUMENT:
                    too_long = f"An event may be {in_words(LARGEST_DOCUMENT)} at most."
                    raise Refused(_MALFORMED if is_final else too_long, line) from None
                raw = stream.read(max(FIRST_READ, len(text) - at))
                try:
                    text, at, has_more = text[at:] + decoder.decode(raw, final=not raw), 0, bool(raw)
                except UnicodeError:
                    raise Refused("The text is not Unicode. Save the file as UTF-8.", line) from None
                continue
            if end < 0 and (at < len(text) or open_arrays > 0):
                raise value from None
            if end < 0:
                return
        yield line, value
        line, at = line + text.count("\n", at, end), end
