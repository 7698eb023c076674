"""Why an asset answers a query, and how that ranks it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from catalog.asset_types import ASSET_TYPES
from catalog.models import FIRST_CONCEPT
from catalog.search.readings import Reading

# Counts stop here.
MOST_MATCHES = 1000
# From this rank on come stages, links, their columns and definitions. Hundreds of them share each name.
BACKSTAGE_RANK = ASSET_TYPES["stage"].search_rank


class Reason(StrEnum):
    EXACT = "exact"
    QUALIFIED = "qualified"
    PLURAL = "plural"
    SAME_MEANING = "same_meaning"
    ASSIGNED = "assigned"
    WORDS = "words"
    GLOSSARY_WORDS = "glossary_words"
    PATH = "path"
    ASSIGNED_NEAR = "assigned_near"
    INFIX = "infix"
    DESCRIPTION = "description"
    CODE = "code"
    REPLACES = "replaces"
    REPLACES_NEAR = "replaces_near"


FRONT, BACK = False, True
ORDER = (
    (Reason.EXACT, FRONT),
    (Reason.QUALIFIED, FRONT),
    (Reason.PLURAL, FRONT),
    (Reason.SAME_MEANING, FRONT),
    (Reason.ASSIGNED, FRONT),
    (Reason.WORDS, FRONT),
    (Reason.GLOSSARY_WORDS, FRONT),
    (Reason.PATH, FRONT),
    (Reason.EXACT, BACK),
    (Reason.QUALIFIED, BACK),
    (Reason.ASSIGNED_NEAR, FRONT),
    (Reason.INFIX, FRONT),
    (Reason.DESCRIPTION, FRONT),
    (Reason.PLURAL, BACK),
    (Reason.SAME_MEANING, BACK),
    (Reason.ASSIGNED, BACK),
    (Reason.WORDS, BACK),
    (Reason.GLOSSARY_WORDS, BACK),
    (Reason.PATH, BACK),
    (Reason.ASSIGNED_NEAR, BACK),
    (Reason.CODE, FRONT),
    (Reason.CODE, BACK),
    (Reason.INFIX, BACK),
    (Reason.DESCRIPTION, BACK),
)
PLACES = {pair: place for place, pair in enumerate(ORDER)}


class Candidate(NamedTuple):
    """The little that ranking needs of an asset."""

    id: int
    type: str
    search_name: str
    virtual: bool = False
    # Not known for a concept.
    holder: int | None = None


class Why(NamedTuple):
    reason: Reason
    reading: Reading
    # The term or label that led to it, or the term that it replaces.
    concept: int | None = None
    # The note whose text matched.
    note: int | None = None


class Match(NamedTuple):
    # The lowest comes first.
    order: tuple[Any, ...]
    id: int
    type: str
    why: Why
    holder: int | None = None


@dataclass
class Pool:
    """Each asset's best match."""

    matches: dict[int, Match] = field(default_factory=dict)
    # The types of which more may match.
    cut: set[str] = field(default_factory=set)
    # How many matches have each place, distance and rank. It leaves out those that may yet drop or fall.
    standings: Counter[tuple[int, ...]] = field(default_factory=Counter)
    _counted: set[int] = field(default_factory=set)

    def add(self, asset: Candidate, why: Why, distance: int = 0, is_sure: bool = False) -> None:
        rank, name = ASSET_TYPES[asset.type].search_rank, asset.search_name
        place = PLACES[why.reason, rank >= BACKSTAGE_RANK]
        order = (place, distance, rank, len(name), name, asset.virtual, asset.id)
        self.offer(Match(order, asset.id, asset.type, why, asset.holder), is_sure or asset.id < FIRST_CONCEPT)

    def offer(self, match: Match, is_sure: bool = False) -> None:
        known = self.matches.get(match.id)
        if known is None or match.order < known.order:
            self.matches[match.id] = match
            if known and match.id in self._counted:
                self.standings[known.order[:3]] -= 1
            if is_sure or match.id in self._counted:
                self._counted.add(match.id)
                self.standings[match.order[:3]] += 1

    def best(self) -> list[Match]:
        ordered = sorted(self.matches.values())
        self.cut.update(match.type for match in ordered[MOST_MATCHES:])
        return ordered[:MOST_MATCHES]
