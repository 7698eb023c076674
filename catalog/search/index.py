"""Which distinct names, and which distinct texts, hold each word.

A row lists many of them, so a large import writes few rows. The index only grows: entries and notes say
which assets bear a name or a text at a given moment.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from django.db import connection
from django.db.models import Q

from catalog import bulk
from catalog.claims import EntryRow
from catalog.models import Entry, SearchWord
from catalog.passages import code_in, description_in, text_key
from catalog.words import LONGEST_NAME, name_words, search_name, text_words, words

MOST_WAITING = 300_000
# What people write belongs to no revision.
ALWAYS = 0
NAMING_FIELDS = ("name", "abbreviations")
TEXT_FIELDS = ("description", "long_description", "usage", "example")


class Shelf(StrEnum):
    """The first letter of a row's word says what the row lists."""

    NAME = "n"  # imported names
    WHOLE = "w"  # its word is a whole imported name, and it lists the way that this was split
    CONCEPT = "c"  # the names and abbreviations of concepts
    DESCRIPTION = "d"  # the keys of descriptions
    CODE = "t"  # the keys of expressions and SQL


# For each shelf of texts: the column of an entry that holds a text's key, and where the text is.
TEXTS = {Shelf.DESCRIPTION: ("description_key", description_in), Shelf.CODE: ("code_key", code_in)}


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
        for shelf, (column, text_in) in TEXTS.items():
            by_key = {getattr(entry, column): entry.attributes for entry in entries}
            for key in self._unknown(column, by_key):
                self.add_text(shelf, key, text_in(json.loads(by_key[key])))

    def add_listings(self, listings: Mapping[int, str]) -> None:
        for key in self._unknown("code_key", listings):
            self.add_text(Shelf.CODE, key, listings[key])

    def add_text(self, shelf: Shelf, key: int, text: str) -> None:
        self.add(shelf, text_words(text), str(key))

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
        new = {key for key in keys if key is not None and (column, key) not in self._seen}
        self._seen.update((column, key) for key in new)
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
        writer.add_text(Shelf.DESCRIPTION, key, text)
    writer.flush()
    return keys


def forget(secret: str) -> None:
    """Takes a value that turned out to be a password out of the words of every text that quotes it."""
    quoting = Entry.objects.filter(attributes__contains=json.dumps(secret)[1:-1])
    keys: dict[str, set[str]] = defaultdict(set)
    for attributes in map(json.loads, quoting.values_list("attributes", flat=True).distinct()):
        for shelf, (_, text_in) in TEXTS.items():
            text = text_in(attributes)
            for word in text_words(text) - text_words(text.replace(secret, " ")):
                keys[shelf + word].add(str(text_key(text)))
    rows = SearchWord.objects.filter(word__among=keys)
    for row in rows:
        row.holders = " ".join(key for key in row.holders.split() if key not in keys[row.word])
        row.save(update_fields=["holders"])
    rows.filter(holders="").delete()


def starting(prefix: str) -> Q:
    # SQLite uses no index for Django's LIKE; PostgreSQL's ranges depend on its locale.
    if connection.vendor == "sqlite":
        return Q(word__gte=str(prefix), word__lt=prefix + "\U0010ffff")
    return Q(word__startswith=str(prefix))
