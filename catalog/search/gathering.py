"""From a query's names and texts to the assets that bear them, in a bounded number of bounded queries."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from heapq import nsmallest
from itertools import islice, starmap
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Trim

from catalog.asset_types import ASSET_TYPES, STORE_RANK, Part, types_playing
from catalog.models import FIRST_CONCEPT, Concept, Entry, Note
from catalog.search.filters import Filters, entries_within
from catalog.search.index import TEXT_FIELDS
from catalog.search.matches import (
    BACKSTAGE_RANK,
    FRONT,
    MOST_MATCHES,
    PLACES,
    Candidate,
    Match,
    Pool,
    Reason,
    Why,
)
from catalog.search.outline import Outline
from catalog.search.query import Query, shortest
from catalog.search.readings import Reading, Swap, as_typed
from catalog.words import search_name, words

BEST_NAMES = 25
# How many distinct names or texts are tried. A filter passes few of their assets, so it gets more.
MOST_TRIED, MOST_TRIED_WITH_FILTERS = 2000, 20_000
MOST_HOLDERS = 200
CONCEPTS = types_playing(Part.CONCEPT)
# Each band of ranks is fetched apart, so that columns crowd out no table, and link columns no column.
BANDS = ((0, STORE_RANK), (STORE_RANK + 1, BACKSTAGE_RANK - 1), (BACKSTAGE_RANK, 99))
COLUMNS = ("asset_id", "type", "search_name", "virtual", "holder_id")
WHOLE_NAME = (Reason.EXACT, Reason.PLURAL, Reason.SAME_MEANING, Reason.REPLACES)


def gather(query: Query, filters: Filters, names_only: bool = False, enough: int = MOST_MATCHES) -> Pool:
    """At least the best `enough` matches. Concepts are narrowed by type alone."""
    gatherer = _Gatherer(query, filters, enough)
    if query.words:
        gatherer.concepts_by_name()
        gatherer.imported_by_name()
        gatherer.by_path()
        if not names_only:
            gatherer.by_text()
        gatherer.replacements()
        if not names_only:
            gatherer.through_concepts()
    pool = gatherer.pool
    pool.matches = {id: match for id, match in pool.matches.items() if match.type in gatherer.types}
    pool.cut &= gatherer.types
    return pool


class _Gatherer:
    def __init__(self, query: Query, filters: Filters, enough: int) -> None:
        self.query, self.pool, self.enough = query, Pool(), enough
        self.types = set(query.types).intersection(filters.get("type") or query.types)
        self.entries, self.notes = entries_within(filters, query.moment), Note.objects.at(query.moment)
        self.most_tried = MOST_TRIED_WITH_FILTERS if any(filters.values()) else MOST_TRIED

    def concepts_by_name(self) -> None:
        names = self.query.whole_names | self._tried(self.query.concept_names(self.most_tried), CONCEPTS)
        notes = self.notes.filter(search_name__among=names)
        for concept, field, text in self._concepts(notes, "field", "text"):
            why = names[concept.search_name]
            if field == "abbreviations":
                reading = Reading(why.reading.words, why.reading.swaps or (Swap(text, ""),))
                why = Why(Reason.SAME_MEANING if why.reason in WHOLE_NAME else Reason.GLOSSARY_WORDS, reading)
            self.pool.add(concept, why)

    def imported_by_name(self) -> None:
        if self.types.issubset(CONCEPTS):
            return
        near = self._tried(self.query.imported_names(self.most_tried), self.types)
        whys, names = self.query.whole_names | near, list(near)
        exact = [name for name, why in self.query.whole_names.items() if why.reason == Reason.EXACT]
        alike = [name for name, why in self.query.whole_names.items() if why.reason != Reason.EXACT]
        groups = (
            (Reason.EXACT, exact),
            (Reason.PLURAL, alike),
            (Reason.WORDS, names[:BEST_NAMES]),
            (Reason.WORDS, names[BEST_NAMES:MOST_TRIED]),
        )

        def add(group: list[str], band: tuple[int, int]) -> None:
            for asset in self._imported(self.entries, "search_name", group, band):
                self.pool.add(asset, whys[asset.search_name])

        for band in BANDS:
            for best_reason, group in groups:
                if group and self._could_count(best_reason, band):
                    add(group, band)
            # The longest names come last in a rank, so they are spared once their one rank is full.
            if names[MOST_TRIED:] and self._could_count(Reason.WORDS, band, of_its_rank=True):
                add(names[MOST_TRIED:], band)

    def by_path(self) -> None:
        """`orders.net`, or `orders net`: the last words are in the name, and the others above it."""
        query = self.query
        qualifier = len(words(query.text.rpartition(".")[0]))
        is_dotted = 0 < qualifier < len(query.words)
        starts = [qualifier] if is_dotted else range(1, len(query.words))
        if not starts or (not is_dotted and self._is_outranked(Reason.PATH)):
            return
        names = {at: {"".join(query.words[at:]), *query.names_with_words_from(at)} for at in starts}
        tried = {name for its in names.values() for name in shortest(its, MOST_TRIED)}
        above = {"".join(query.words[first:at]) for at in starts for first in range(at)}
        holders = Entry.objects.at(query.moment).filter(search_name__among=above)
        holder_ids = holders.order_by("search_rank", "asset_id").values_list("asset_id", flat=True)
        # Trimmed, so that the database starts from the few holders, and not from a common name.
        held = self.entries.alias(own_name=Trim("search_name")).filter(own_name__among=tried)

        outline = query.outline
        distance_under = cache(lambda line, at: _distance(outline, line, query.words[:at]))
        wholes = {at: "".join(query.words[at:]) for at in starts if is_dotted}
        readings = {at: as_typed(query.words[at:]) for at in starts}

        def add(found: list[Candidate]) -> None:
            outline.load(asset.holder if asset.id < FIRST_CONCEPT else asset.id for asset in found)
            for asset in found:
                line = outline.line(asset.holder) or outline.line(asset.id)[1:]
                for at in starts:
                    if asset.search_name in names[at] and (distance := distance_under(line, at)) is not None:
                        reason = Reason.QUALIFIED if asset.search_name == wholes.get(at) else Reason.PATH
                        self.pool.add(asset, Why(reason, readings[at]), distance)

        add(self._imported(held, "holder_id", list(holder_ids[:MOST_HOLDERS])))
        if is_dotted:
            add([row[0] for row in self._concepts(self.notes.filter(search_name__among=tried))])
            for band in BANDS:
                if self._could_count(Reason.QUALIFIED, band):
                    add(self._imported(self.entries, "search_name", tried, band))

    def by_text(self) -> None:
        if self._is_outranked(Reason.DESCRIPTION) or not (found := self.query.text_keys):
            return
        if len(found) > self.most_tried:
            self.pool.cut.update(self.types)
        reading, keys = self.query.in_texts, set(map(int, nsmallest(self.most_tried, found)))
        for column, reason in (("description_key", Reason.DESCRIPTION), ("code_key", Reason.CODE)):
            for band in BANDS:
                if self._could_count(reason, band):
                    for asset in self._imported(self.entries, column, keys, band):
                        self.pool.add(asset, Why(reason, reading), distance=1)
        written = self.notes.filter(text_key__among=keys, field__in=TEXT_FIELDS).order_by("-id")
        notes = dict(written.values_list("subject", "id")[: self.most_tried])
        for asset in self._by_id(notes):
            self.pool.add(asset, Why(Reason.DESCRIPTION, reading, note=notes[asset.id]))

    def replacements(self) -> None:
        """A deprecated term gives its place to the term that replaces it, and follows that."""
        terms = {id: match for id, match in self.pool.matches.items() if match.type == "term"}
        if not terms:
            return
        deprecated = self.notes.filter(subject__among=terms, field="status", text="deprecated")
        if not (old := sorted(deprecated.values_list("subject", flat=True))):
            return
        successors = dict(self.notes.filter(field="replaced_by").values_list("subject", "target"))
        for id in old:
            match, line = terms[id], [id]
            while (following := successors.get(line[-1])) and following not in line:
                line.append(following)
            if line[-1] == id:
                place, distance, _, *rest = match.order
                order = (place, distance, BACKSTAGE_RANK, *rest)
            else:
                reason = Reason.REPLACES if match.why.reason in WHOLE_NAME else Reason.REPLACES_NEAR
                self.pool.offer(Match(match.order, line[-1], "term", Why(reason, match.why.reading, id)))
                order = (*match.order, "after its replacement")
            self.pool.matches[id] = match._replace(order=order)

    def through_concepts(self) -> None:
        reasons = dict.fromkeys(WHOLE_NAME, Reason.ASSIGNED) | dict.fromkeys(
            (Reason.WORDS, Reason.GLOSSARY_WORDS, Reason.REPLACES_NEAR), Reason.ASSIGNED_NEAR
        )
        concepts = {id: it for id, it in self.pool.matches.items() if it.type in ("term", "label")}
        for wanted in (Reason.ASSIGNED, Reason.ASSIGNED_NEAR):
            ids = [id for id, match in concepts.items() if reasons.get(match.why.reason) == wanted]
            if not ids or self._is_outranked(wanted):
                continue
            notes = self.notes.filter(target__among=ids, field__in=("terms", "labels")).order_by("id")
            rows = list(notes.values_list("subject", "target")[: self.most_tried])
            if len(rows) == self.most_tried:
                self.pool.cut.update(self.types)
            places = {id: place for place, id in enumerate(sorted(ids, key=concepts.__getitem__))}
            through = dict(sorted(rows, key=lambda row: -places[row[1] or 0]))
            for asset in self._by_id(through):
                concept = through[asset.id] or 0
                self.pool.add(asset, Why(wanted, self.query.typed, concept), places[concept])

    def _could_count(self, reason: Reason, band: tuple[int, int], of_its_rank: bool = False) -> bool:
        """False if enough better matches are in hand, so that these need not be fetched."""
        rank = min((ASSET_TYPES[it].search_rank for it in self._types_in(band)), default=band[0])
        best = PLACES[reason, band[0] >= BACKSTAGE_RANK], 0, rank + of_its_rank
        better = sum(count for standing, count in self.pool.standings.items() if standing < best)
        if better >= self.enough:
            self.pool.cut.update(self._types_in(band))
        return better < self.enough

    def _is_outranked(self, reason: Reason) -> bool:
        """Whether no asset or concept that matched for this reason would be among the best."""
        better = sum(
            count for (place, *_), count in self.pool.standings.items() if place < PLACES[reason, FRONT]
        )
        if better >= self.enough:
            self.pool.cut.update(self.types)
        return better >= self.enough

    def _types_in(self, band: tuple[int, int]) -> set[str]:
        imported = self.types.difference(CONCEPTS)
        return {it for it in imported if band[0] <= ASSET_TYPES[it].search_rank <= band[1]}

    def _tried(self, found: dict[str, Any], types: Collection[str]) -> dict[str, Any]:
        if len(found) > self.most_tried:
            self.pool.cut.update(types)
        return dict(islice(found.items(), self.most_tried))

    def _by_id(self, ids: Collection[int]) -> Iterator[Candidate]:
        yield from self._imported(self.entries, "asset_id", list(ids))
        if concepts := [id for id in ids if id > FIRST_CONCEPT]:
            yield from (
                row[0] for row in self._concepts(self.notes.filter(subject__among=concepts, field="name"))
            )

    def _imported(
        self, entries: QuerySet[Entry], column: str, values: Collection[Any], band: tuple[int, int] = (0, 99)
    ) -> list[Candidate]:
        types = self._types_in(band)
        if not (values and types):
            return []
        entries = entries.filter(search_rank__range=band, **{f"{column}__among": set(values)})
        # In the order of the index, so that the database can stop early.
        rows = list(entries.order_by(column).values_list(*COLUMNS)[: MOST_MATCHES + 1])
        if len(rows) > MOST_MATCHES:
            self.pool.cut.update(types)
        return list(starmap(Candidate, rows))

    def _concepts(self, notes: QuerySet[Note], *more: str) -> list[tuple[Any, ...]]:
        its_type = Subquery(Concept.objects.filter(id=OuterRef("subject") - FIRST_CONCEPT).values("type"))
        rows = notes.annotate(type=its_type).values_list("subject", "type", "search_name", *more)
        return [(Candidate(*row[:3]), *row[3:]) for row in rows]


def _distance(outline: Outline, line: tuple[int, ...], above: list[str]) -> int | None:
    """Nought if the words end with the parent's name, one if they stand elsewhere in the line, else None."""
    if not (parent := next((id for id in line if outline.types[id] != "folder"), None)):
        return None
    path = "".join([search_name("", outline.names[id]) for id in (*reversed(line), parent)])
    if not all(word in path for word in above):
        return None
    return 0 if "".join(above).endswith(search_name(outline.types[parent], outline.names[parent])) else 1
