"""The distinct names and texts that answer a query. No asset is read here."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from itertools import islice

from catalog.models import Revision
from catalog.search.index import Shelf, Word
from catalog.search.lookups import (
    concepts_holding,
    in_all,
    look_up,
    names_holding,
    names_starting,
    texts_holding,
)
from catalog.search.matches import Reason, Why
from catalog.search.outline import Outline
from catalog.search.readings import Reading, as_typed, by_the_glossary, singular
from catalog.versioning import Moment
from catalog.words import TOKEN, search_name, token_words, words

MOST_WORDS = 8
SHORTEST_PIECE = 3


class Query:
    def __init__(self, text: str, moment: Moment) -> None:
        self.text, self.moment = text.strip(), moment
        self.outline = Outline(moment)
        self.words = words(self.text)[:MOST_WORDS]
        self.typed = as_typed(self.words)
        self._readings = [self.typed, *by_the_glossary(self.words, moment)]
        self._wanted = {word for reading in self._readings for word in reading.words}
        self._whole = Word("".join(words(self.text)), is_prefix=True)
        # A step that cannot reach the best hits asks for none of these, and a filter's search shares them.
        self.imported_names, self.concept_names = cache(self._imported_names), cache(self._concept_names)
        self.text_keys = cache(self._text_keys)

    @cached_property
    def revision(self) -> Revision:
        return Revision.at(self.moment)

    @cached_property
    def _imported(self) -> dict[Word, list[str]]:
        return look_up(Shelf.NAME, self._wanted, self.moment)

    @cached_property
    def _concepts(self) -> dict[Word, list[str]]:
        return look_up(Shelf.CONCEPT, {*self._wanted, self._whole}, self.moment)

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

    def _imported_names(self, most: int) -> dict[str, Why]:
        """The others that match, best first. There are more than `most` only if some are left out."""
        started = names_starting(self._whole.text) if len(self._whole.text) >= SHORTEST_PIECE else []
        return self._near(self._imported, started, partial(names_holding, revision=self.revision), most)

    def _concept_names(self, most: int) -> dict[str, Why]:
        return self._near(self._concepts, self._concepts[self._whole], concepts_holding, most)

    @cached_property
    def in_texts(self) -> Reading:
        """In a text, AMOUNT_CENTS is asked for as that one identifier."""
        wholes = [its[0] for token in TOKEN.findall(self.text) if (its := token_words(token))][:MOST_WORDS]
        return Reading(tuple(Word(singular(it), is_prefix=len(it) >= SHORTEST_PIECE) for it in wholes))

    def _text_keys(self, shelf: Shelf, most: int) -> list[int]:
        return texts_holding(shelf, dict.fromkeys(self.in_texts.words), self.moment, most)

    def names_with_words_from(self, start: int) -> set[str]:
        wanted = self.typed.words[start:]
        return in_all(self._imported[word] for word in wanted) | in_all(self._concepts[it] for it in wanted)

    def _near(
        self,
        holding: dict[Word, list[str]],
        started: Iterable[str],
        with_letters: Callable[[list[str]], Iterable[str]],
        most: int,
    ) -> dict[str, Why]:
        found: dict[str, Why] = {}

        def add(names: set[str], why: Why) -> None:
            if (room := most + 1 - len(found)) > 0:
                names.difference_update(found, self.whole_names)
                found.update(dict.fromkeys(shortest(names, room), why))

        by_words = in_all(holding[word] for word in self.typed.words)
        by_words.update(started)
        add(by_words, Why(Reason.WORDS, self.typed))
        for reading in self._readings[1:]:
            add(in_all(holding[word] for word in reading.words), Why(Reason.GLOSSARY_WORDS, reading))
        if len(found) <= most and len(self._whole.text) >= SHORTEST_PIECE:
            names = islice(with_letters(self.words), most + 1 + len(found) + len(self.whole_names))
            add(set(names), Why(Reason.INFIX, self.typed))
        return found


def shortest(names: Iterable[str], count: int) -> list[str]:
    """By length, then alphabet. Of tens of thousands, only those short enough are compared."""
    by_length = sorted(names, key=len)
    if len(by_length) > count:
        del by_length[bisect_right(by_length, len(by_length[count - 1]), key=len) :]
    return sorted(sorted(by_length), key=len)[:count]
