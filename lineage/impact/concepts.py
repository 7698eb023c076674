"""The terms and business processes that depend on assets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from catalog.assets import AssetView
from catalog.meanings import pointing_at
from catalog.models import Note
from catalog.versioning import Moment


def terms_of(assets: Collection[int], moment: Moment, field: str = "terms") -> dict[int, set[int]]:
    """Each term, or label, with those of the assets that it is given to."""
    notes = Note.objects.at(moment).filter(subject__among=assets, field=field)
    found = defaultdict(set)
    for asset, term in notes.values_list("subject", "target"):
        found[term or 0].add(asset)
    return found


def relying_on(
    assets: Collection[int], views: Mapping[int, AssetView], moment: Moment
) -> dict[int, set[int]]:
    """Each concept that relies on an asset, on its label or on anything above it, with those assets.

    What lies above an asset is read from `views`; a column that is not there is covered by naming its table.
    """
    stands_for: dict[int, set[int]] = defaultdict(set)
    for asset in assets:
        for above in (asset, *(it.id for it in (views[asset].ancestors if asset in views else ()))):
            stands_for[above].add(asset)
    for label, labelled in terms_of(stands_for, moment, "labels").items():
        stands_for[label] |= {asset for it in labelled for asset in stands_for[it]}
    found: dict[int, set[int]] = defaultdict(set)
    # One business process may rely on another.
    while stands_for:
        grown = {}
        for target, concepts in pointing_at(stands_for, "relies_on", moment).items():
            for concept in concepts:
                if not stands_for[target] <= found[concept]:
                    found[concept] |= stands_for[target]
                    grown[concept] = found[concept]
        stands_for = grown
    return found
