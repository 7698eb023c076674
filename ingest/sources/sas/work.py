"""Work tables. Each version is a link of the stage that writes it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence

from catalog.refs import Ref
from ingest.analysis import Analysis
from ingest.sources.sas.budget import Budget
from ingest.sources.sas.rows import Feed, Rows
from ingest.sources.sas.stages import Stage

_COST_OF_A_COLUMN = 15


class WorkTables:
    def __init__(self, analysis: Analysis, budget: Budget) -> None:
        self._analysis, self._budget = analysis, budget
        # By lower case. After branches of which any may have run, a table has several versions.
        self.versions: dict[str, tuple[Rows, ...]] = {}
        self.open_branches = 0
        self._unfilled: deque[Callable[[], None]] = deque()

    def link(self, stage: Stage, name: str, rows: Rows, line: int) -> Rows:
        """Puts the rows on a new link, and returns them as its readers see them."""
        link = stage.child("link", name, line)
        columns: dict[str, Ref] = {}

        def supply(column: str) -> list[Feed]:
            key = column.lower()
            if key not in columns:
                self._budget.spend(_COST_OF_A_COLUMN)
                ref = columns[key] = link.child("stage_column", column)
                self._analysis.define(ref, line, position=len(columns))
                # Not at once: a column may be wanted through more steps than the stack is deep.
                self._unfilled.append(lambda: stage.fill(ref, rows.feeds(column), line))
            return [Feed(columns[key])]

        stage.pass_rows(rows, link, line)
        for column in rows.names.values():
            supply(column)
        return Rows(rows.names, supply, rows.unseen, (link,))

    def opaque(self, stage: Stage, name: str, line: int) -> Rows:
        """A link that has whatever column is asked of it. The caller gives it a gap."""
        link = stage.child("link", name, line)

        def supply(column: str) -> list[Feed]:
            return [Feed(self._analysis.define(link.child("stage_column", column), line))]

        return Rows({}, supply, {link: frozenset()}, (link,))

    def settle(self) -> None:
        while self._unfilled:
            self._unfilled.popleft()()

    def either(self, branches: Sequence[Callable[[], None]]) -> None:
        before, joined = self.versions, dict[str, tuple[Rows, ...]]()
        self._budget.spend(len(before) // 5)
        for branch in branches:
            self.versions = dict(before)
            self.open_branches += 1
            branch()
            self.open_branches -= 1
            for name, versions in self.versions.items():
                known = joined.setdefault(name, versions)
                if known is not versions:
                    joined[name] = tuple(dict.fromkeys((*known, *versions)))
        self.versions = joined
