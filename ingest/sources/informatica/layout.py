"""Places stages on a canvas, since an export does not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

COLUMN, ROW = 140, 120
WIDEST = 8
T = TypeVar("T", bound=Hashable)


def places(stages: Sequence[T], links: Iterable[tuple[T, T]]) -> dict[T, dict[str, int]]:
    """Left to right and in that order, each after what feeds it. A long design goes on in a band below.

    >>> places("ab", [("a", "b")])
    {'a': {'x': 0, 'y': 0}, 'b': {'x': 140, 'y': 0}}
    """
    before: dict[T, list[T]] = defaultdict(list)
    after: dict[T, list[T]] = defaultdict(list)
    for source, target in dict.fromkeys(links):
        before[target].append(source)
        after[source].append(target)
    columns = dict.fromkeys(stages, 0)
    waiting = {stage: len(before[stage]) for stage in stages}
    ready = [stage for stage in stages if not waiting[stage]]
    for stage in ready:
        for following in after[stage]:
            columns[following] = max(columns[following], columns[stage] + 1)
            waiting[following] -= 1
            ready += [following] * (waiting[following] == 0)
    for stage in reversed(ready):
        if after[stage]:
            columns[stage] = max(columns[stage], min(columns[it] for it in after[stage]) - 1)
    rows: dict[T, int] = {}
    taken: set[tuple[int, int]] = set()
    for stage in sorted(stages, key=columns.__getitem__):
        row = min((rows[it] for it in before[stage] if it in rows), default=0)
        # A link that skips columns keeps its row free.
        start = min((columns[it] + 1 for it in before[stage]), default=columns[stage])
        while (columns[stage], row) in taken:
            row += 1
        if any((column, row) in taken for column in range(start, columns[stage])):
            row = 1 + max(its for column, its in taken if start <= column <= columns[stage])
        rows[stage] = row
        taken.add((columns[stage], row))
    # Only a single file can turn back without its links crossing stages.
    width = WIDEST if not any(rows.values()) else len(stages)
    return {stage: _place(columns[stage], rows[stage], width) for stage in rows}


def _place(column: int, row: int, width: int) -> dict[str, int]:
    band, column = divmod(column, width)
    return {"x": (width - 1 - column if band % 2 else column) * COLUMN, "y": (row + band) * ROW}
