"""Which distinct names, and which distinct texts, hold each word.

A row lists many of them, so a large import writes few rows. The index only grows: entries and notes say
which assets bear a name or a text at a given moment.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Aggregate, Q

from catalog import bulk
from catalog.claims import EntryRow
from catalog.models import Entry, SearchWord
from catalog.passages import code_in, description_in, text_key
from catalog.versioning import Moment
from catalog.words import LONGEST_NAME, name_words, search_name, text_words, words

MOST_WAITING = 300_000
# What people write belongs to no revision.
ALWAYS = 0
NAMING_FIELDS = ("name", "abbreviations")
TEXT_FIELDS = ("description", "long_description", "usage", "example")
# Each column of an entry that holds a text's key, and where the text is.
TEXTS = {"description_key": description_in, "code_key": code_in}


class Shelf(StrEnum):
    """The first letter of a row's word says what the row lists."""

    NAME = "n"  # imported names
    WHOLE = "w"  # its word is a whole imported name, and it lists the way that this was split
    CONCEPT = "c"  # the names and abbreviations of concepts
    TEXT = "t"  # the keys of texts


class Word(NamedTuple):
    text: str
    is_prefix: bool = False

    def fits(self, word: str) -> bool:
        return word.startswith(self.text) if self.is_prefix else word == self.text


class IndexWriter:
    def __init__(self, revision: int) -> None:
        self._revision = revision
        self._waiting: dict[Shelf, dict[str, list[str]]] = {shelf: defaultdict(list) for shelf in Shelf}
        self._count = 0
        self._seen: set[object] = set()

    def add_entries(self, entries: Collection[EntryRow]) -> None:
        self._add_names({name_words(entry.type, entry.name) for entry in entries} - self._seen)
        for column, text_in in TEXTS.items():
            by_key = {getattr(entry, column): entry.attributes for entry in entries}
            for key in self._unknown(column, by_key):
                self.add_text(key, text_in(json.loads(by_key[key])))

    def add_listings(self, listings: Mapping[int, str]) -> None:
        for key in self._unknown("code_key", listings):
            self.add_text(key, listings[key])

    def add_text(self, key: int, text: str) -> None:
        self.add(Shelf.TEXT, text_words(text), str(key))

    def add(self, shelf: Shelf, its_words: Collection[str], holder: str) -> None:
        waiting = self._waiting[shelf]
        for word in its_words:
            waiting[word].append(holder)
        self._count += len(its_words)
        if self._count > MOST_WAITING:
            self.flush()

    def flush(self) -> None:
        for shelf, waiting in self._waiting.items():
            rows = ((shelf + word, " ".join(waiting[word]), self._revision) for word in sorted(waiting))
            bulk.insert(SearchWord, ("word", "holders", "added"), rows)
            waiting.clear()
        self._count = 0

    def _add_names(self, names: set[tuple[str, ...]]) -> None:
        self._seen.update(names)
        wholes = {name: "".join(name)[:LONGEST_NAME] for name in names if name}
        stored = SearchWord.objects.filter(word__among=[Shelf.WHOLE + whole for whole in wholes.values()])
        known = {split for holders in stored.values_list("holders", flat=True) for split in holders.split()}
        for name, whole in wholes.items():
            if (split := "_".join(name)) not in known:
                self.add(Shelf.NAME, set(name), whole)
                self.add(Shelf.WHOLE, [whole], split)

    def _unknown(self, column: str, keys: Iterable[int | None]) -> set[int]:
        new = {key for key in keys if key is not None and key not in self._seen}
        self._seen.update(new)
        earlier = Entry.objects.filter(added__lt=self._revision, **{f"{column}__among": new})
        return new.difference(earlier.values_list(column, flat=True).distinct()) if new else new


def index_values(values: Iterable[tuple[str, str | int]]) -> list[tuple[str, int | None]]:
    """Makes the (field, value) of new notes findable, and gives each its search name and text key."""
    writer, texts = IndexWriter(ALWAYS), {}
    keys: list[tuple[str, int | None]] = []
    for field, value in values:
        name, key, text = "", None, str(value)
        if field in NAMING_FIELDS and (name := search_name("term", text)):
            writer.add(Shelf.CONCEPT, {name, *words(text)}, name)
        elif field in TEXT_FIELDS and (key := text_key(text)):
            texts[key] = text
        keys.append((name, key or None))
    for key, text in texts.items():
        writer.add_text(key, text)
    writer.flush()
    return keys


def forget(secret: str) -> None:
    """Takes a value that turned out to be a password out of the words of every text that quotes it."""
    quoting = Entry.objects.filter(attributes__contains=json.dumps(secret)[1:-1])
    keys: dict[str, set[str]] = defaultdict(set)
    for attributes in map(json.loads, quoting.values_list("attributes", flat=True).distinct()):
        for text in (text_in(attributes) for text_in in TEXTS.values()):
            for word in text_words(text) - text_words(text.replace(secret, " ")):
                keys[Shelf.TEXT + word].add(str(text_key(text)))
    rows = SearchWord.objects.filter(word__among=keys)
    for row in rows:
        row.holders = " ".join(key for key in row.holders.split() if key not in keys[row.word])
        row.save(update_fields=["holders"])
    rows.filter(holders="").delete()


class _Joined(Aggregate):
    """A common prefix has thousands of rows, which are quicker fetched as one text."""

    function, template = "STRING_AGG", "%(function)s(%(expressions)s, ' ')"

    def as_sqlite(self, compiler: Any, connection: Any, **options: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT", **options)


def look_up(shelf: Shelf, wanted: Collection[Word], moment: Moment) -> dict[Word, set[str]]:
    """The names, or the keys of texts, that hold each word."""
    return {word: set(its) for word, its in _listed(shelf, wanted, moment).items()}


def holding_all(shelf: Shelf, wanted: Collection[Word], moment: Moment) -> set[str]:
    """Only the rarest word's holders are made a set: a common one has hundreds of thousands."""
    rarest, *others = sorted(_listed(shelf, wanted, moment).values(), key=len) or [[]]
    found = set(rarest)
    return found and found.intersection(*others)


def _listed(shelf: Shelf, wanted: Collection[Word], moment: Moment) -> dict[Word, list[str]]:
    found: dict[Word, list[str]] = {word: [] for word in wanted}
    rows, column = SearchWord.objects.at(moment), "word" if shelf == Shelf.WHOLE else "holders"

    def add(word: Word, text: str | None) -> None:
        listed = (text or "").split()
        found[word].extend([it[1:] for it in listed] if shelf == Shelf.WHOLE else listed)

    if whole := {shelf + word.text: word for word in found if not word.is_prefix}:
        for stored, text in rows.filter(word__among=whole).values_list("word", column):
            add(whole[stored], text)
    if prefixes := {word: starting(shelf + word.text) for word in found if word.is_prefix}:
        joined = {f"of_{at}": _Joined(column, filter=it) for at, it in enumerate(prefixes.values())}
        texts = rows.filter(Q(*prefixes.values(), _connector=Q.OR)).aggregate(**joined)
        for word, name in zip(prefixes, joined, strict=True):
            add(word, texts[name])
    return found


def names_holding(shelf: Shelf, pieces: Iterable[str], most: int) -> set[str]:
    """Whole names of any revision with each piece anywhere in them. It reads the whole shelf's index."""
    pieces = list(pieces)
    rows = SearchWord.objects.filter(starting(shelf), *(Q(word__contains=it) for it in pieces))
    names = (word[1:] for word in rows.order_by("word").values_list("word", flat=True)[:most])
    return {name for name in names if all(piece in name for piece in pieces)}


def starting(prefix: str) -> Q:
    # SQLite uses no index for Django's LIKE; PostgreSQL's ranges depend on its locale.
    if connection.vendor == "sqlite":
        return Q(word__gte=str(prefix), word__lt=prefix + "\U0010ffff")
    return Q(word__startswith=str(prefix))
