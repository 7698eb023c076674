"""The ways to read a query: as it was typed, and with the glossary's other words for its words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q

from catalog.models import Note
from catalog.search.index import NAMING_FIELDS, Shelf, Word
from catalog.search.lookups import look_up
from catalog.versioning import Moment
from catalog.words import words

MOST_READINGS = 32
MOST_TERMS = 500
SHORTEST_PLURAL = 4
Phrase = tuple[str, ...]


class Swap(NamedTuple):
    typed: str
    meant: str


class Reading(NamedTuple):
    words: tuple[Word, ...]
    swaps: tuple[Swap, ...] = ()

    def wholes(self) -> Iterator[str]:
        """As one name, with or without a plural ending on any one word."""
        texts = [word.text for word in self.words]
        for at in range(1, len(texts) + 1):
            yield from ("".join((*texts[:at], ending, *texts[at:])) for ending in ("", "s", "es"))


def singular(word: str) -> str:
    """As a prefix it also finds the plural, so a wrong guess loses nothing."""
    if len(word) < SHORTEST_PLURAL or word.endswith("ss"):
        return word
    return word.removesuffix("es" if word.endswith(("ches", "shes", "sses", "xes")) else "s")


def as_typed(typed: Sequence[str]) -> Reading:
    return Reading(tuple(Word(singular(word), is_prefix=True) for word in typed))


def by_the_glossary(typed: Sequence[str], moment: Moment) -> list[Reading]:
    """Those with the fewest swaps first."""
    others = _other_words(typed, moment)

    def readings_from(start: int) -> Iterator[Reading]:
        if start == len(typed):
            yield Reading(())
            return
        heads = [
            # An abbreviation counts only as a whole word: NO is not the start of NORTH.
            (end, Reading(tuple(map(Word, other)), (Swap(" ".join(typed[start:end]), " ".join(other)),)))
            for end in range(len(typed), start, -1)
            for other in sorted(others["".join(typed[start:end])])
        ]
        for end, head in (*heads, (start + 1, as_typed(typed[start : start + 1]))):
            for tail in readings_from(end):
                yield Reading(head.words + tail.words, head.swaps + tail.swaps)

    swapped = (reading for reading in islice(readings_from(0), MOST_READINGS) if reading.swaps)
    return sorted(swapped, key=lambda reading: len(reading.swaps))


def _other_words(typed: Sequence[str], moment: Moment) -> dict[str, set[Phrase]]:
    """By a run of words, joined: the names and abbreviations that mean the same."""
    runs = {"".join(typed[start:end]) for end in range(len(typed) + 1) for start in range(end)}
    holding = look_up(Shelf.CONCEPT, [Word(word) for word in typed], moment).values()
    names = runs.union(*(sorted(sorted(set(its)), key=len)[:MOST_TERMS] for its in holding))
    notes = Note.objects.at(moment)
    # A term that only holds a word says nothing of it, unless it has an abbreviation.
    abbreviated = Exists(notes.filter(subject=OuterRef("subject"), field="abbreviations"))
    telling = notes.filter(search_name__among=names).filter(Q(search_name__in=runs) | abbreviated)
    if not (terms := set(telling.values_list("subject", flat=True))):
        return defaultdict(set)
    linked = notes.filter(Q(subject__among=terms) | Q(target__among=terms), field="synonyms")
    synonyms = [(one, other or 0) for one, other in linked.values_list("subject", "target")]

    spellings: dict[int, list[Phrase]] = defaultdict(list)
    naming = notes.filter(subject__among=terms.union(*synonyms), field__in=NAMING_FIELDS)
    for term, text in naming.values_list("subject", "text"):
        if phrase := tuple(words(text)):
            spellings[term].append(phrase)
    alike = [{*spellings[one], *spellings[other]} for one, other in synonyms]
    for its in spellings.values():
        alike += [set(its), *_word_pairs(its)]

    others: dict[str, set[Phrase]] = defaultdict(set)
    for phrases in alike:
        for run in runs.intersection(map("".join, phrases)):
            others[run].update(phrase for phrase in phrases if "".join(phrase) != run)
    return others


def _word_pairs(spellings: list[Phrase]) -> Iterator[set[Phrase]]:
    """PMT AMT for Payment Amount also says that PMT is payment, and AMT amount."""
    for full in spellings:
        for short in spellings:
            if len(short) == len(full) > 1 and all(map(_shortens, short, full)):
                for one, other in zip(short, full, strict=True):
                    if len(one) > 1:
                        yield {(one,), (other,)}


def _shortens(short: str, full: str) -> bool:
    letters = iter(full)
    return short[0] == full[0] and all(letter in letters for letter in short)
