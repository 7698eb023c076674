"""Mends the words of a query that nothing in the catalog starts with."""

from __future__ import annotations

from collections import Counter
from difflib import get_close_matches
from string import ascii_lowercase

from django.db.models import Q
from django.db.models.functions import Length

from catalog.models import SearchWord
from catalog.search.index import TEXTS, Shelf, starting
from catalog.versioning import Moment
from catalog.words import TOKEN, words

SHORTEST, LONGEST = 4, 40
MOST_WORDS = 8
# Two slips in nine letters are just alike enough.
LEAST_LIKENESS = 0.77
SHORTEST_WITH_TWO_SLIPS = 8
MOST_COMPARED = 2000


def mended(text: str, moment: Moment) -> str:
    """Empty if there is nothing to mend."""
    typed = [word for word in words(text)[:MOST_WORDS] if word.isalpha() and SHORTEST <= len(word) <= LONGEST]
    unknown = [word for word in typed if not _starts_any(word, moment)]
    better = _nearest(unknown, moment) if unknown else {}
    if not better:
        return ""
    return TOKEN.sub(lambda token: " ".join(better.get(word, word) for word in words(token[0])), text).strip()


def _starts_any(word: str, moment: Moment) -> bool:
    # As a union, since for an OR both databases would first collect every row.
    rows = SearchWord.objects.at(moment).values("id")
    first, *others = (rows.filter(starting(shelf + word)) for shelf in (Shelf.NAME, Shelf.CONCEPT, *TEXTS))
    return first.union(*others, all=True).exists()


def _nearest(typos: list[str], moment: Moment) -> dict[str, str]:
    slips = {typo: _one_slip_from(typo) for typo in typos}
    rows = SearchWord.objects.at(moment)
    near = rows.filter(word__among=[shelf + it for its in slips.values() for it in its for shelf in Shelf])
    # A word of a name is likelier meant than one of a text, and a common word than a rare one.
    in_names: Counter[str] = Counter()
    in_all: Counter[str] = Counter()
    for word, size in near.values_list("word", Length("holders")):
        in_all[word[1:]] += size
        in_names[word[1:]] += size * (word[0] not in TEXTS)
    better = {
        typo: max(sorted(known), key=lambda word: (in_names[word], in_all[word]))
        for typo in typos
        if (known := slips[typo] & in_all.keys())
    }
    if far := [typo for typo in typos if typo not in better and len(typo) >= SHORTEST_WITH_TWO_SLIPS]:
        starts = (starting(shelf + typo[:2]) for typo in far for shelf in (Shelf.NAME, Shelf.CONCEPT))
        alike = rows.filter(Q(*starts, _connector=Q.OR)).order_by("word").values_list("word", flat=True)
        vocabulary = [word[1:] for word in alike.distinct()[:MOST_COMPARED]]
        for typo in far:
            as_long = [word for word in vocabulary if abs(len(word) - len(typo)) <= 2]
            for word in get_close_matches(typo, as_long, 1, LEAST_LIKENESS):
                better[typo] = word
    return better


def _one_slip_from(word: str) -> set[str]:
    """With a letter left out, swapped with the next, changed or added."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = {*ascii_lowercase, *word}
    return {
        *(head + tail[1:] for head, tail in cuts),
        *(head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts),
        *(head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)),
    } - {word}
