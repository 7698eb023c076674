"""Settles conflicting claims by a fixed precedence, never by arrival."""

from __future__ import annotations

import json
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from catalog.asset_types import ASSET_TYPES
from catalog.passages import code_in, description_in, text_key
from catalog.words import search_name


class Standing(IntEnum):
    """Of conflicting claims on an asset, the highest wins."""

    BORROWS = -1  # a link found it in the catalog
    MENTIONS = 0
    WRITES = 1
    DEFINES = 2


class ClaimRow(NamedTuple):
    document_id: int
    asset_id: int
    standing: int
    type: str
    name: str
    holder_id: int | None
    attributes: str
    line: int
    listing_key: int | None = None


class EntryRow(NamedTuple):
    asset_id: int
    type: str
    name: str
    holder_id: int | None
    virtual: bool
    position: int
    attributes: str
    search_name: str
    search_rank: int
    description_key: int | None
    code_key: int | None


def settle(claims: Sequence[ClaimRow]) -> EntryRow:
    best, *others = sorted(claims, key=_precedence) if len(claims) > 1 else claims
    text, attributes = best.attributes, json.loads(best.attributes)
    if others:
        # A definition is not filled out with what its users merely believe.
        floor = Standing.DEFINES if best.standing == Standing.DEFINES else Standing.MENTIONS
        for other in dict.fromkeys(claim.attributes for claim in others if claim.standing >= floor):
            attributes = json.loads(other) | attributes
        text = json.dumps(attributes, sort_keys=True)
    return EntryRow(
        best.asset_id,
        best.type,
        best.name,
        best.holder_id,
        best.standing != Standing.DEFINES,
        attributes.get("position", 0),
        text,
        search_name(best.type, best.name),
        ASSET_TYPES[best.type].search_rank,
        text_key(description_in(attributes)),
        best.listing_key or text_key(code_in(attributes)),
    )


def _precedence(claim: ClaimRow) -> tuple[int, bool, str, str, str, int]:
    # Someone who took care to write DimPassenger knew the name better than one who wrote DIMPASSENGER.
    careless = claim.name.isupper() or claim.name.islower()
    return -claim.standing, careless, claim.name, claim.type, claim.attributes, claim.listing_key or 0
