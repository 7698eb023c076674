from __future__ import annotations

from dataclasses import dataclass

from catalog.assets import AssetView
from catalog.versioning import Moment
from lineage.vocabulary import Basis, Direction, Level


@dataclass(frozen=True)
class Question:
    """What decides a walk. Every report, picture and export starts from one."""

    start: AssetView
    direction: Direction
    moment: Moment
    level: Level = Level.DATA
    indirect: bool = False
    # Also the sequences and procedures that run the processes passed.
    control: bool = False
    basis: Basis = Basis.BOTH
    # Only the paths that end at this asset.
    to: AssetView | None = None
    # Only the paths that pass this asset, and all that lies beyond it.
    through: AssetView | None = None

    @property
    def upstream(self) -> bool:
        return self.direction == Direction.UPSTREAM

    @property
    def key(self) -> tuple[object, ...]:
        return tuple(it.id if isinstance(it, AssetView) else it for it in vars(self).values())
