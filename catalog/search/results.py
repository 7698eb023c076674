"""The results page: hits with link columns folded under their jobs, and the counts of each facet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from catalog.asset_types import ASSET_TYPES, Part
from catalog.assets import AssetView, load_assets, sources_of
from catalog.meanings import meanings
from catalog.search.explaining import Json, explained
from catalog.search.filters import CONCEPT_FACETS, FACETS, Filters
from catalog.search.finding import find
from catalog.search.gathering import gather
from catalog.search.matches import MOST_MATCHES, Match
from catalog.versioning import Moment

MOST_FOLDED = 20
MOST_VALUES = 50
# By facet and asset: its values, each with its label.
Values = dict[str, dict[int, dict[Any, str]]]


def results(text: str, filters: Filters, moment: Moment, offset: int, limit: int) -> Json:
    filters = {facet: chosen for facet, chosen in filters.items() if chosen}
    query, pool, is_mended = find(text, moment, {})
    matches, cut = {match.id: match for match in pool.best()}, pool.cut
    if filters and pool.cut:
        narrowed = gather(query, filters)
        matches |= {match.id: match for match in narrowed.best()}
        cut = narrowed.cut
    assets = load_assets(matches, moment)
    matches = {id: match for id, match in matches.items() if id in assets}
    values = _values([assets[id] for id in matches], moment)

    def passing(but: str = "") -> list[int]:
        asked = [(values[facet], set(chosen)) for facet, chosen in filters.items() if facet != but]
        return [id for id in matches if all(not chosen.isdisjoint(its.get(id, ())) for its, chosen in asked)]

    def facet(name: str) -> Json:
        # A facet's counts leave its own choice out, so that they say what choosing another would add.
        chosen = filters.get(name, ())
        counts, labels = _counted(passing(but=name), values[name], chosen)
        labels |= _labels(name, [value for value in chosen if value not in labels], moment)
        ordered = sorted(counts, key=lambda value: (value not in chosen, -counts[value], labels[value]))

        def more(value: Any) -> bool:
            unseen = cut if value in chosen or not chosen else pool.cut
            return value in unseen if name == "type" else bool(unseen)

        def place(value: Any) -> tuple[int, int, str]:
            # By count alone, link columns would crowd terms and tables out of sight.
            its_type = ASSET_TYPES.get(value) if name == "type" else None
            return its_type.search_rank if its_type else 0, -counts[value], labels[value]

        shown = sorted(ordered[:MOST_VALUES], key=place)
        return {
            "name": name,
            "values": [
                {
                    "value": str(it),
                    "label": labels[it],
                    "count": min(counts[it], MOST_MATCHES),
                    "more": more(it),
                }
                for it in shown
            ],
        }

    hits = sorted(matches[id] for id in passing())
    rows = _folded(hits[:MOST_MATCHES], assets)
    page = rows[offset : offset + limit]
    said = explained([match for _, its in page for match in its[:MOST_FOLDED]], assets, moment)
    return {
        "searched_instead": query.text if is_mended else "",
        "count": min(len(hits), MOST_MATCHES),
        "more": bool(cut) or len(hits) > MOST_MATCHES,
        "row_count": len(rows),
        "rows": [
            {
                "job": job.as_json() if job and len(its) > 1 else None,
                "count": len(its),
                "hits": [said[match.id] for match in its[:MOST_FOLDED]],
            }
            for job, its in page
        ],
        "facets": list(map(facet, FACETS)),
    }


def _values(assets: list[AssetView], moment: Moment) -> Values:
    sources, meant = sources_of((asset.id for asset in assets), moment), meanings(assets, moment)
    return {
        "type": {asset.id: {asset.type: ASSET_TYPES[asset.type].plural} for asset in assets},
        "source": {id: {name: name for name in names} for id, names in sources.items()},
        **{
            facet: {id: {it.id: it.name for it in getattr(meaning, field)} for id, meaning in meant.items()}
            for facet, field in CONCEPT_FACETS.items()
        },
    }


def _counted(
    ids: list[int], values: Mapping[int, dict[Any, str]], chosen: Collection[Any]
) -> tuple[Counter[Any], dict[Any, str]]:
    counts = Counter(dict.fromkeys(chosen, 0))
    labels: dict[Any, str] = {}
    for id in ids:
        counts.update(values.get(id, {}).keys())
        labels |= values.get(id, {})
    return counts, labels


def _labels(facet: str, values: list[Any], moment: Moment) -> dict[Any, str]:
    """For chosen values that no hit has: they stay in sight, so that they can be taken off."""
    known: dict[Any, str] = {name: it.plural for name, it in ASSET_TYPES.items() if facet == "type"}
    if facet in CONCEPT_FACETS:
        known = {id: concept.name for id, concept in load_assets(values, moment).items()}
    return {value: known.get(value, str(value)) for value in values}


def _folded(hits: list[Match], assets: Mapping[int, AssetView]) -> list[tuple[AssetView | None, list[Match]]]:
    """A job's links, link columns and variables stand together, where the best of them would."""
    rows: dict[tuple[bool, int], tuple[AssetView | None, list[Match]]] = {}
    for match in hits:
        asset = assets[match.id]
        above = asset.ancestors if ASSET_TYPES[asset.type].is_internal else []
        job = next((it for it in above if it.part == Part.PROCESS), None)
        rows.setdefault((job is None, (job or asset).id), (job, []))[1].append(match)
    return list(rows.values())
