"""Cuts a name or a text into pieces, of which those that matched are marked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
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
    owners = [(at, letter) for at, it in enumerate(name) for letter in _plain(it)]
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
    held = {number: {word for word in wanted if word.text in flat[number]} for number in likely}
    number, spans, best = next(iter(held), 0), [], 0
    # A line has at most the words whose letters it has, so few lines need be read closely.
    for other in sorted(held, key=lambda it: -len(held[it])):
        if len(held[other]) > best:
            its = list(_spans(lines[other][:LONGEST_LINE], held[other]))
            if (count := len({word for word, _ in its})) > best:
                number, spans, best = other, its, count
    line, marks = lines[number].rstrip(), {at for _, span in spans for at in span}
    indent = len(line) - len(line.lstrip())
    start = max(indent, min(min(marks, default=0) - BEFORE, len(line) - LENGTH))
    pieces = _pieces(line[start : start + LENGTH], {at - start for at in marks})
    dots = [{"text": "…", "marked": False}]
    return dots * (start > indent) + pieces + dots * (len(line) > start + LENGTH), number


@lru_cache(maxsize=1000)
def _plain(letter: str) -> str:
    return "".join(words(letter))


def _spans(line: str, wanted: set[Word]) -> Iterator[tuple[Word, range]]:
    for token in TOKEN.finditer(line):
        its = token_words(token[0])
        for word in [word for word in wanted if its and word.text in its[0] and any(map(word.fits, its))]:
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
