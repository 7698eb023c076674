from __future__ import annotations

from dataclasses import dataclass

from catalog.asset_types import Part
from catalog.assets import AssetView
from catalog.moments import state_at
from catalog.versioning import Moment
from lineage.graph import INTERNAL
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
    def ends_inside(self) -> list[AssetView]:
        """Those of its assets that lie inside a process, where only the stage level goes."""
        ends = (self.start, self.to, self.through)
        return [end for end in ends if end and end.part in (Part.STEP, *INTERNAL)]

    @property
    def key(self) -> tuple[object, ...]:
        """The same for as long as the answer is: until the next import or edit."""
        asked = (it for it in vars(self).values() if it is not self.moment)
        return state_at(self.moment), *(it.id if isinstance(it, AssetView) else it for it in asked)
