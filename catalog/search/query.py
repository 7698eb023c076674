"""The distinct names and texts that answer a query. No asset is read here."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, cached_property, partial

from catalog.models import Revision
from catalog.search.index import Shelf, Word, holding_all, look_up, names_holding
from catalog.search.matches import MOST_MATCHES, Reason, Why
from catalog.search.outline import Outline
from catalog.search.readings import Reading, as_typed, by_the_glossary, singular
from catalog.versioning import Moment
from catalog.words import TOKEN, search_name, token_words, words

MOST_WORDS = 8
SHORTEST_PIECE = 3
# With more names than this by their words, nobody would page down to those that hold the letters elsewhere.
ENOUGH_NAMES = 200


class Query:
    def __init__(self, text: str, moment: Moment) -> None:
        self.text, self.moment = text.strip(), moment
        self.outline = Outline(moment)
        self.words = words(self.text)[:MOST_WORDS]
        self.typed = as_typed(self.words)
        self._readings = [self.typed, *by_the_glossary(self.words, moment)]
        self._holding = cache(partial(names_holding, pieces=self.words, most=MOST_MATCHES))
        wanted = {word for reading in self._readings for word in reading.words}
        self._whole = Word("".join(words(self.text)), is_prefix=True)
        self._imported = look_up(Shelf.NAME, wanted, moment)
        self._concepts = look_up(Shelf.CONCEPT, {*wanted, self._whole}, moment)

    @cached_property
    def types(self) -> list[str]:
        return Revision.at(self.moment).types

    @cached_property
    def whole_names(self) -> dict[str, Why]:
        """The names that are all that was asked for."""
        whole = self._whole.text
        found = {
            name: Why(Reason.SAME_MEANING if reading.swaps else Reason.PLURAL, reading)
            for reading in reversed(self._readings)
            for name in reading.wholes()
        }
        found |= dict.fromkeys((whole, search_name("file", self.text)), Why(Reason.EXACT, self.typed))
        return {name: why for name, why in found.items() if name}

    def imported_names(self, most: int) -> dict[str, Why]:
        """The others that match, best first. There are more than `most` only if some are left out."""
        return self._near(self._imported, self._started, Shelf.WHOLE, most)

    def concept_names(self, most: int) -> dict[str, Why]:
        return self._near(self._concepts, self._concepts[self._whole], Shelf.CONCEPT, most)

    @cached_property
    def _started(self) -> set[str]:
        wholes = [self._whole] if len(self._whole.text) >= SHORTEST_PIECE else []
        return look_up(Shelf.WHOLE, wholes, self.moment).get(self._whole, set())

    @cached_property
    def in_texts(self) -> Reading:
        """In a text, AMOUNT_CENTS is asked for as that one identifier."""
        wholes = [its[0] for token in TOKEN.findall(self.text) if (its := token_words(token))][:MOST_WORDS]
        return Reading(tuple(Word(singular(it), is_prefix=len(it) >= SHORTEST_PIECE) for it in wholes))

    @cached_property
    def text_keys(self) -> set[str]:
        return holding_all(Shelf.TEXT, set(self.in_texts.words), self.moment)

    def names_with_words_from(self, start: int) -> set[str]:
        wanted = self.typed.words[start:]
        return _in_all(self._imported[word] for word in wanted) | _in_all(self._concepts[it] for it in wanted)

    def _near(
        self, holding: dict[Word, set[str]], started: set[str], wholes: Shelf, most: int
    ) -> dict[str, Why]:
        found: dict[str, Why] = {}

        def add(names: set[str], why: Why) -> None:
            if (room := most + 1 - len(found)) > 0:
                found.update(dict.fromkeys(shortest(names.difference(found, self.whole_names), room), why))

        add(started | _in_all(holding[word] for word in self.typed.words), Why(Reason.WORDS, self.typed))
        for reading in self._readings[1:]:
            add(_in_all(holding[word] for word in reading.words), Why(Reason.GLOSSARY_WORDS, reading))
        if len(found) < ENOUGH_NAMES and len(self._whole.text) >= SHORTEST_PIECE:
            add(self._holding(wholes), Why(Reason.INFIX, self.typed))
        return found


def shortest(names: Iterable[str], count: int) -> list[str]:
    """By length, then alphabet. Of tens of thousands, only those short enough are compared."""
    by_length = sorted(names, key=len)
    if len(by_length) > count:
        del by_length[bisect_right(by_length, len(by_length[count - 1]), key=len) :]
    return sorted(sorted(by_length), key=len)[:count]


def _in_all(sets: Iterable[set[str]]) -> set[str]:
    first, *others = sorted(sets, key=len) or [set()]
    return first.intersection(*others)
