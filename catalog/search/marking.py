"""Cuts a name or a text into pieces, of which those that matched are marked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from catalog.search.index import Word
from catalog.words import HUMP, TOKEN, token_words, unaccented, words

BEFORE, LENGTH = 50, 200
MOST_LINES_COMPARED = 50
LONGEST_LINE = 5000
PART = re.compile(r"\d+|(?:[^\W\d_]|[\u0300-\u036f])+")
PLURAL = re.compile(r"e?s(?![a-z])|E?S(?![A-Za-z])")
Pieces = list[dict[str, Any]]


def marked_name(name: str, wanted: Sequence[Word]) -> Pieces:
    """Letter by letter, since a name may match across its parts or inside them."""
    owners = [(at, letter) for at, it in enumerate(name) for letter in "".join(words(it))]
    flat = "".join(letter for _, letter in owners)
    starts = {start for start, _ in _parts(name, 0)}
    marks: set[int] = set()
    for word in wanted:
        places = [found.start() for found in re.finditer(re.escape(word.text), flat)]
        for place in [it for it in places if owners[it][0] in starts] or places[:1]:
            end = owners[place + len(word.text) - 1][0] + 1
            # The query's own ending was taken off it.
            plural = PLURAL.match(name, end)
            marks.update(range(owners[place][0], plural.end() if plural else end))
    return _pieces(name, marks)


def snippet(text: str, wanted: Sequence[Word]) -> tuple[Pieces, int]:
    """The line with most of the words, and how many lines stand before it."""
    lines = text.split("\n")
    flat = unaccented(text).casefold().replace("_", "").split("\n")
    longest = max((word.text for word in wanted), key=len)
    likely = islice((number for number, line in enumerate(flat) if longest in line), MOST_LINES_COMPARED)
    found = {number: list(_spans(lines[number][:LONGEST_LINE], wanted)) for number in likely} or {0: []}
    number = max(found, key=lambda it: len({word for word, _ in found[it]}))
    line, marks = lines[number].rstrip(), {at for _, span in found[number] for at in span}
    indent = len(line) - len(line.lstrip())
    start = max(indent, min(min(marks, default=0) - BEFORE, len(line) - LENGTH))
    pieces = _pieces(line[start : start + LENGTH], {at - start for at in marks})
    dots = [{"text": "…", "marked": False}]
    return dots * (start > indent) + pieces + dots * (len(line) > start + LENGTH), number


def _spans(line: str, wanted: Sequence[Word]) -> Iterator[tuple[Word, range]]:
    for token in TOKEN.finditer(line):
        for word in (word for word in wanted if any(map(word.fits, token_words(token[0])))):
            parts = [
                it for it in _parts(token[0], token.start()) if word.fits("".join(words(line[slice(*it)])))
            ]
            yield from ((word, range(*span)) for span in parts or [token.span()])


def _parts(text: str, offset: int) -> Iterator[tuple[int, int]]:
    for part in PART.finditer(text):
        start = offset + part.start()
        for piece in HUMP.split(part[0]):
            yield start, start + len(piece)
            start += len(piece)


def _pieces(text: str, marks: set[int]) -> Pieces:
    runs = groupby(enumerate(text), key=lambda pair: pair[0] in marks)
    return [{"text": "".join(letter for _, letter in run), "marked": marked} for marked, run in runs]
