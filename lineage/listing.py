"""Filters and orders a report's rows, for the screen and the exports alike."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from catalog.assets import AssetView, sources_of
from catalog.versioning import Moment
from lineage.paths import Path

Assets = Mapping[int, AssetView]
FACETS = ("type", "source", "kind", "certainty")


def _job(path: Path, assets: Assets) -> str:
    return assets[path.arc.via].name.casefold() if path.arc.via else ""


ORDERS: dict[str, Callable[[Path, Assets], Any]] = {
    "distance": lambda path, assets: path.distance,
    "name": lambda path, assets: assets[path.node.asset].name.casefold(),
    "path": lambda path, assets: assets[path.node.asset].dotted.casefold(),
    "type": lambda path, assets: assets[path.node.asset].type,
    "job": _job,
    "kind": lambda path, assets: path.kind,
    "certainty": lambda path, assets: path.certainty,
}

SORTS = [sign + name for name in ORDERS for sign in ("", "-")]


@dataclass(frozen=True)
class Listing:
    """An empty filter lets everything through."""

    final: bool = False
    # In the asset's path or the job's name.
    text: str = ""
    type: Collection[str] = ()
    source: Collection[str] = ()
    kind: Collection[str] = ()
    certainty: Collection[str] = ()
    # A name in `ORDERS`; a minus before it reverses it.
    sort: str = "distance"
    offset: int = 0
    limit: int | None = None

    def arrange(self, paths: list[Path], assets: Assets, moment: Moment) -> list[Path]:
        """The paths come nearest first. Rows that sort alike keep their order."""
        if self.source:
            sources, wanted = sources_of([path.node.asset for path in paths], moment), set(self.source)
            paths = [path for path in paths if not wanted.isdisjoint(sources[path.node.asset])]
        if self.text or self.type or self.kind or self.certainty:
            paths = [path for path in paths if self._admits(path, assets)]
        if self.sort == "distance":
            return paths
        order = ORDERS[self.sort.removeprefix("-")]
        return sorted(paths, key=lambda path: order(path, assets), reverse=self.sort.startswith("-"))

    def in_words(self) -> str:
        facets = [f"{name}: {', '.join(getattr(self, name))}" for name in FACETS if getattr(self, name)]
        return "; ".join(
            ["final assets only"] * self.final + [f"text: {self.text}"] * bool(self.text) + facets
        )

    def page(self, paths: list[Path]) -> list[Path]:
        return paths[self.offset : None if self.limit is None else self.offset + self.limit]

    def _admits(self, path: Path, assets: Assets) -> bool:
        asset, text = assets[path.node.asset], self.text.casefold()
        facets = ((asset.type, self.type), (path.kind.word, self.kind), (path.certainty.word, self.certainty))
        return all(not wanted or value in wanted for value, wanted in facets) and (
            text in asset.dotted.casefold() or text in _job(path, assets)
        )
