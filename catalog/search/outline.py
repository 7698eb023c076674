"""Where a search's candidates stand in the tree. They are thousands, so only those shown are loaded whole."""

from __future__ import annotations

from collections.abc import Iterable

from catalog.asset_queries import outline_rows
from catalog.assets import load_assets
from catalog.models import FIRST_CONCEPT
from catalog.versioning import Moment


class Outline:
    def __init__(self, moment: Moment) -> None:
        self._moment = moment
        self._holders: dict[int, int | None] = {}
        self._lines: dict[int | None, tuple[int, ...]] = {None: ()}
        self.types: dict[int, str] = {}
        self.names: dict[int, str] = {}

    def load(self, ids: Iterable[int | None]) -> None:
        wanted = {id for id in ids if id and id not in self.types}
        concepts = load_assets((id for id in wanted if id > FIRST_CONCEPT), self._moment).values()
        rows = [(it.id, it.holder and it.holder.id, it.type, it.name) for it in concepts]
        for id, holder, type, name in (*outline_rows(wanted, self._moment), *rows):
            self._holders[id], self.types[id], self.names[id] = holder, type, name

    def line(self, id: int | None) -> tuple[int, ...]:
        """A loaded asset and all above it, nearest first."""
        if id not in self._lines:
            if id is None or id not in self._holders:
                return ()
            self._lines[id] = (id, *self.line(self._holders[id]))
        return self._lines[id]
