"""A search from end to end. A query that finds nothing is tried once more, with its typos mended."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from catalog.assets import AssetView, load_in_order
from catalog.search.filters import Filters
from catalog.search.gathering import gather
from catalog.search.matches import MOST_MATCHES, Pool
from catalog.search.query import Query
from catalog.search.spelling import mended
from catalog.versioning import Moment


class Found(NamedTuple):
    query: Query
    pool: Pool
    is_mended: bool = False


def find(
    text: str, moment: Moment, filters: Filters, names_only: bool = False, enough: int = MOST_MATCHES
) -> Found:
    query = Query(text, moment)
    found = Found(query, gather(query, filters, names_only, enough))
    if not found.pool.matches and (other := mended(text, moment)):
        query = Query(other, moment)
        if (pool := gather(query, filters, names_only, enough)).matches:
            return Found(query, pool, is_mended=True)
    return found


def search(
    text: str, moment: Moment, limit: int = 50, types: Sequence[str] = (), names_only: bool = False
) -> list[AssetView]:
    """Best first."""
    best = find(text, moment, {"type": types}, names_only, limit).pool.best()
    return load_in_order((match.id for match in best[:limit]), moment)
