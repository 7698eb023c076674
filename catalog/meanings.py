"""What people said that assets mean, and who looks after them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from catalog.assets import AssetView, load_assets
from catalog.models import FIRST_CONCEPT, Note
from catalog.versioning import Moment

# The fields by which an asset or concept comes under a concept.
GATHERING = ("terms", "labels", "parent")


@dataclass
class Meaning:
    asset: int
    description: str = ""
    terms: list[AssetView] = field(default_factory=list)
    labels: list[AssetView] = field(default_factory=list)
    stewards: list[AssetView] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "asset": self.asset,
            "description": self.description,
            "terms": [term.as_json() for term in self.terms],
            "labels": [label.crumb() for label in self.labels],
            "stewards": [steward.crumb() for steward in self.stewards],
        }


def meanings(assets: Iterable[AssetView], moment: Moment) -> dict[int, Meaning]:
    """For those assets that have any. Stewards are inherited."""
    lines = {asset.id: [asset.id, *(above.id for above in reversed(asset.ancestors))] for asset in assets}
    return meanings_along(lines, moment)


def meanings_along(lines: Mapping[int, Sequence[int]], moment: Moment) -> dict[int, Meaning]:
    """Takes each asset's line: its own id, then those of its ancestors, nearest first."""
    notes = Note.objects.at(moment).filter(
        subject__among=set().union(*lines.values()), field__in=("description", "terms", "labels", "stewards")
    )
    if not (rows := list(notes.values_list("subject", "field", "text", "target"))):
        return {}
    concepts = load_assets((target for *_, target in rows), moment)
    names = {id: concept.name for id, concept in concepts.items()}
    own: dict[int, Meaning] = {}
    for subject, name, text, target in sorted(rows, key=lambda row: names.get(row[3] or 0, "")):
        meaning = own.setdefault(subject, Meaning(subject))
        if name == "description":
            meaning.description = text
        elif target in concepts:
            getattr(meaning, name).append(concepts[target])
    found = {id: own[id] for id in lines if id in own}
    looked_after = {id: meaning.stewards for id, meaning in own.items() if meaning.stewards}
    for id, line in lines.items():
        if stewards := next(filter(None, map(looked_after.get, line)), None):
            found.setdefault(id, Meaning(id)).stewards = stewards
    return found


def assets_behind(assets: Collection[int], moment: Moment) -> set[int]:
    """The imported assets among these, and those that terms, labels, categories or processes stand for."""
    notes = Note.objects.at(moment)
    relied_on = notes.filter(subject__among=assets, field="relies_on").values_list("target", flat=True)
    found = frontier = {*assets, *filter(None, relied_on)}
    while concepts := [id for id in frontier if id > FIRST_CONCEPT]:
        alive = notes.filter(subject__among=concepts, field="name").values("subject")
        under = notes.filter(target__in=alive, field__in=GATHERING)
        frontier = set(under.values_list("subject", flat=True)) - found
        found = found | frontier
    return {id for id in found if id < FIRST_CONCEPT}


def pointing_at(assets: Iterable[int], name: str, moment: Moment) -> dict[int, list[int]]:
    """For each of the assets, those that name it in this field."""
    notes = Note.objects.at(moment).filter(target__among=assets, field=name)
    found = defaultdict(list)
    for target, subject in notes.values_list("target", "subject"):
        found[target or 0].append(subject)
    return found
