"""Finds assets by name: exact names first, then names that start alike, then names that hold the words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length

from catalog import bulk
from catalog.asset_types import ASSET_TYPES, Part, types_playing
from catalog.assets import AssetView, load_in_order
from catalog.models import Entry, Note, SearchWord
from catalog.versioning import Moment
from catalog.words import LONGEST_NAME, search_name, words

MOST_NAMES = 500
MOST_WORDS = 8
MOST_QUALIFIED_CANDIDATES = 5000
SHORTEST_INFIX = 3
BACKSTAGE = types_playing(Part.STREAM, Part.VALUE, Part.DESIGN)


def index_names(names: Iterable[tuple[str, Sequence[str]]]) -> None:
    """Makes each search name findable by its words."""
    pairs = {(name, word) for name, its_words in names for word in (name, *its_words) if word}
    indexed = SearchWord.objects.filter(name__among={name for name, _ in pairs})
    bulk.insert(SearchWord, ("name", "word"), sorted(pairs.difference(indexed.values_list("name", "word"))))


def search(text: str, moment: Moment, limit: int = 50, types: Sequence[str] = ()) -> list[AssetView]:
    entries = Entry.objects.at(moment)
    if types:
        entries = entries.filter(type__in=types)
    concepts = _concepts(words(text), moment)
    found = {concept.id: concept for concept in concepts if not types or concept.type in types}
    for hits in _hits(text, entries, moment, limit):
        found |= {hit.id: hit for hit in hits if hit.id not in found}
        if len(found) >= limit:
            break
    return list(found.values())[:limit]


def named(name: str, moment: Moment) -> list[AssetView]:
    """The assets whose path ends with the dotted name. Stored data hides link columns and definitions."""
    if by_id := re.fullmatch(r"id:(\d{1,15})", name):
        return load_in_order([int(by_id[1])], moment)
    # Names hold dots too ("sales.csv"), so the last part may start after any of them.
    starts = [0, *(dot.end() for dot in re.finditer(r"\.", name))]
    last_parts = {search_name(as_type, name[start:]) for start in starts for as_type in ("file", "table")}
    entries = Entry.objects.at(moment).filter(search_name__among=last_parts)
    tail = re.compile(rf"(?:^|[./]){re.escape(_slashed(name))}$")
    ids = entries.values_list("asset_id", flat=True)
    concepts = (id for id, its in _concept_names(moment) if search_name("term", its) in last_parts)
    for group in (ids.exclude(type__in=[*BACKSTAGE, "stage"]), concepts, ids):
        candidates = load_in_order(group, moment)
        if matches := [asset for asset in candidates if tail.search(_slashed(asset.dotted))]:
            whole_parts = [asset for asset in matches if _ends_with_parts(asset, name)]
            matches = whole_parts or matches
            as_spelled = [asset for asset in matches if asset.dotted == name]
            return sorted(
                as_spelled or matches, key=lambda asset: (ASSET_TYPES[asset.type].search_rank, asset.path)
            )
    return []


def _concept_names(moment: Moment) -> Iterator[tuple[int, str]]:
    yield from Note.objects.at(moment).filter(field="name").values_list("subject", "text")


def _concepts(wanted: list[str], moment: Moment) -> list[AssetView]:
    names = sorted(_concept_names(moment), key=lambda pair: len(pair[1])) if wanted else []
    ids = (id for id, name in names if all(word in search_name("term", name) for word in wanted))
    return load_in_order(ids, moment)


def _slashed(text: str) -> str:
    return text.casefold().replace("\\", "/")


def _ends_with_parts(asset: AssetView, name: str) -> bool:
    return any(_slashed(".".join(asset.path[start:])) == _slashed(name) for start in range(len(asset.path)))


def _hits(text: str, entries: QuerySet[Entry], moment: Moment, limit: int) -> Iterator[list[AssetView]]:
    """Ever weaker groups of hits. Each costs queries, so they are made only until there are enough."""

    def best(of: QuerySet[Entry], most: int = limit) -> list[AssetView]:
        ordered = of.order_by("search_rank", Length("search_name"), "search_name", "asset_id")
        return load_in_order(ordered.values_list("asset_id", flat=True)[:most], moment)

    wanted = words(text)[:MOST_WORDS]
    if not wanted:
        return
    whole = "".join(words(text))
    exact = entries.filter(search_name__in={whole, search_name("file", text)})
    yield best(exact.exclude(type__in=BACKSTAGE))

    # "FactPayment.Payment_Amount": the last part is the name, and the others are in its path.
    qualifier, _, last = text.strip().rpartition(".")
    if (above := words(qualifier)) and (last_words := words(last)):
        candidates = entries.filter(search_name__among=_names_with(last_words[:MOST_WORDS]))
        yield _under(above, best(candidates, MOST_QUALIFIED_CANDIDATES))

    # Link columns wait: hundreds share each name, and would bury every table that nearly matches.
    near = entries.filter(search_name__among=_names_with(wanted) | _names_with([whole]))
    yield best(near.exclude(type__in=BACKSTAGE))
    yield best(exact)
    yield best(near)

    if len(whole) >= SHORTEST_INFIX:
        holding = SearchWord.objects.filter(*(Q(name__contains=word) for word in wanted))
        yield best(entries.filter(search_name__among=_shortest(holding)))


def _under(above: list[str], candidates: list[AssetView]) -> list[AssetView]:
    def closeness(asset: AssetView) -> bool:
        return asset.parent is None or search_name(asset.parent.type, asset.parent.name) != "".join(above)

    def fits(asset: AssetView) -> bool:
        path = "".join(word for part in asset.path[:-1] for word in words(part))
        return all(word in path for word in above)

    return sorted(filter(fits, candidates), key=lambda asset: (asset.type in BACKSTAGE, closeness(asset)))


def _names_with(prefixes: list[str]) -> set[str]:
    """Names in which each prefix starts a word."""
    rarest, *others = sorted(prefixes, key=len, reverse=True)
    matches = SearchWord.objects.filter(_starting(rarest))
    for prefix in others:
        matches = matches.filter(Exists(SearchWord.objects.filter(_starting(prefix), name=OuterRef("name"))))
    return _shortest(matches)


def _shortest(matches: QuerySet[SearchWord]) -> set[str]:
    return set(
        matches.order_by(Length("name"), "name").values_list("name", flat=True).distinct()[:MOST_NAMES]
    )


def _starting(prefix: str) -> Q:
    prefix = prefix[:LONGEST_NAME]
    # SQLite uses no index for Django's LIKE; PostgreSQL's ranges depend on its locale.
    if connection.vendor == "sqlite":
        return Q(word__gte=prefix, word__lt=prefix + "\U0010ffff")
    return Q(word__startswith=prefix)
