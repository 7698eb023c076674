"""Reads the index. Lists travel as one text, and are split only as far as they are needed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Aggregate, Q, QuerySet

from catalog.models import Revision, SearchWord
from catalog.search.index import Shelf, Word, starting
from catalog.versioning import Moment

# How much of each common word's list is tried at first, and then, for each text that is wanted.
HEADS = (4, 40)


class _Joined(Aggregate):
    """A common prefix has thousands of rows, which are quicker fetched as one text."""

    function, template = "STRING_AGG", "%(function)s(%(expressions)s, ' ')"

    def as_sqlite(self, compiler: Any, connection: Any, **options: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT", **options)


def look_up(shelf: Shelf, wanted: Collection[Word], moment: Moment) -> dict[Word, list[str]]:
    """The names that hold each word."""
    whole = _holders(shelf, [word for word in wanted if not word.is_prefix], moment)
    found = {word: whole[word].split() for word in wanted if not word.is_prefix}
    if prefixes := {word: starting(shelf + word.text) for word in wanted if word.is_prefix}:
        joined = {f"of_{at}": _Joined("holders", filter=it) for at, it in enumerate(prefixes.values())}
        rows = SearchWord.objects.at(moment).filter(Q(*prefixes.values(), _connector=Q.OR))
        texts = rows.aggregate(**joined)
        found |= {word: (texts[it] or "").split() for word, it in zip(prefixes, joined, strict=True)}
    return found


def in_all(lists: Iterable[list[str]]) -> set[str]:
    """Only the shortest is made a set: a common word's has a hundred thousand."""
    first, *others = sorted(lists, key=len) or [[]]
    found = set(first)
    return found.intersection(*others) if found and others else found


def texts_holding(shelf: Shelf, wanted: Collection[Word], moment: Moment, most: int) -> list[int]:
    """The keys of the texts that hold all the words. There are more than `most` only if some are left out."""
    whole = _holders(shelf, wanted, moment)
    found: set[str] = set()
    # All lists are in the order of writing, so the heads of common words' lists overlap.
    are_common = all(its.count(" ", 0, 20 * most) >= most for its in whole.values())
    for head in HEADS:
        if are_common and len(found) <= most:
            found = in_all(its.split(maxsplit=head * most)[: head * most] for its in whole.values())
    if len(found) <= most:
        for at, word in enumerate(sorted(wanted, key=lambda it: len(whole[it]))):
            rows = SearchWord.objects.at(moment).filter(starting(shelf + word.text))
            keys = (_joined(rows, "holders") if word.is_prefix else whole[word]).split()
            if not (found := found.intersection(keys) if at else set(keys)):
                break
    return list(map(int, sorted(found)[: most + 1]))


def names_starting(prefix: str) -> list[str]:
    """Whole imported names, of any revision."""
    rows = SearchWord.objects.filter(starting(Shelf.WHOLE + prefix))
    return _whole_names(rows).split()


def names_holding(pieces: Sequence[str], revision: Revision) -> Iterator[str]:
    """Whole imported names with each piece anywhere in them. Some may be of another revision."""
    names, longest, end = (
        _all_names(revision.id, revision.published, revision.erasures),
        max(pieces, key=len),
        0,
    )
    others = set(pieces) - {longest}
    while (at := names.find(longest, end)) >= 0:
        end = names.find(" ", at)
        name = names[names.rfind(" ", 0, at) + 1 : end]
        for piece in others:
            if piece not in name:
                break
        else:
            yield name


def concepts_holding(pieces: Sequence[str]) -> list[str]:
    """The same for the words and whole names of concepts, which are few."""
    rows = SearchWord.objects.filter(starting(Shelf.CONCEPT), *(Q(word__contains=it) for it in pieces))
    names = sorted({word[1:] for word in _joined(rows, "word").split()})
    return [name for name in names if all(piece in name for piece in pieces)]


@lru_cache(maxsize=2)
def _all_names(revision: int, published: datetime | None, erasures: int) -> str:
    """A few megabytes, which memory searches ten times quicker than a database does."""
    return _whole_names(SearchWord.objects.filter(starting(Shelf.WHOLE)))


def _whole_names(rows: QuerySet[SearchWord]) -> str:
    """Each stands between spaces."""
    return f" {_joined(rows, 'word')} ".replace(" " + Shelf.WHOLE, " ")


def _joined(rows: QuerySet[SearchWord], column: str) -> str:
    return rows.aggregate(text=_Joined(column))["text"] or ""


def _holders(shelf: Shelf, wanted: Collection[Word], moment: Moment) -> dict[Word, str]:
    """Of each as a whole word. A prefix gets back the plural ending that it may have lost."""
    forms = {
        it: [shelf + it.text + end for end in ("", "s", "es") if it.is_prefix or not end] for it in wanted
    }
    rows = SearchWord.objects.at(moment).filter(word__among=[form for its in forms.values() for form in its])
    found = sorted(rows.values_list("id", "word", "holders")) if wanted else []
    return {it: " ".join(holders for _, word, holders in found if word in its) for it, its in forms.items()}
