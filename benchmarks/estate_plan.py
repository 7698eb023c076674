"""The large estate as tables and the columns that they are loaded from. It is seeded, and needs no Django."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from benchmarks.generate_text import SUBJECTS

AREAS, LAYERS, TABLES_IN_LAYER = 200, 20, 20
HUB_FEEDS, LONG_LIST, CHAIN_HOPS, CYCLE_LENGTH = 50_000, 100_000, 100, 600
NAMES, ROOT_WIDTH = 150_000, 25
COMMON = "id customer date amount code account name type payment branch status balance number rate"
DATABASES = ("LANDING", "ODS", "WAREHOUSE", "MARTS")
WIDTHS = (10, 16, 20, 24, 26, 30, 34, 40)
INPUT_COUNTS = (1, 1, 2, 2, 3, 3, 3, 4)


@dataclass(eq=False)
class Table:
    """One script creates it and, if it has inputs, loads it."""

    source: str
    path: tuple[str, str, str]
    columns: list[str]
    # For each column: the tables, and places in them, that its value comes from.
    inputs: list[list[tuple[Table, int]]] = field(default_factory=list)
    # Those that are joined on their first columns.
    joined: list[Table] = field(default_factory=list)
    description: str = ""
    # What the benchmarks know it by, if they start from it.
    landmark: str = ""


class Plan:
    """Subject areas of 20 layers, in which each table is loaded from three of the layer before."""

    def __init__(self, scale: float, seed: int) -> None:
        self.random, self.scale = Random(seed), scale
        syllables = [consonant + vowel for consonant in "bcdfgklmnprstv" for vowel in "aeiou"]
        self.words = COMMON.split() + ["".join(self.random.choices(syllables, k=3)) for _ in range(5000)]
        made_up = (self._phrase(self.random.randint(2, 3), "_").upper() for _ in range(int(NAMES * scale)))
        self.names = ["ID", "CUSTOMER_ID", *made_up]

    def tables(self) -> Iterator[Table]:
        hub = Table("reference", ("ODS", "CONTROL", "BATCH"), ["BATCH_ID", "STARTED"], landmark="hub")
        root = Table(
            "reference", ("LANDING", "CORE", "MASTER_FEED"), self._columns(ROOT_WIDTH), landmark="root"
        )
        yield from (hub, root)
        yield from self._relay("chain", CHAIN_HOPS + 1, closed=False)
        yield from self._relay("cycle", CYCLE_LENGTH, closed=True)
        stamps, listed = round(HUB_FEEDS * self.scale), round(LONG_LIST * self.scale)
        for area in range(max(1, round(AREAS * self.scale))):
            width = WIDTHS[(area + 4) % len(WIDTHS)]
            for table in self._area(area, width):
                if not table.inputs and listed > 0:
                    table.inputs = [[(root, at % len(root.columns))] for at in range(width)]
                    listed -= width * LAYERS
                if table.inputs and (stamps := stamps - 1) >= 0:
                    table.columns.append("ETL_BATCH_ID")
                    table.inputs.append([(hub, 0)])
                yield table

    def _area(self, area: int, width: int) -> Iterator[Table]:
        random, subject = self.random, SUBJECTS[area % len(SUBJECTS)]
        usual = self._columns(width)
        before: list[Table] = []
        for layer in range(LAYERS):
            place = DATABASES[layer * len(DATABASES) // LAYERS], f"{subject}_L{layer:02}"
            tables = []
            for number in range(TABLES_IN_LAYER):
                name = f"{self._phrase(random.randint(1, 2), '_').upper()}_{area * TABLES_IN_LAYER + number}"
                table = Table(subject.lower(), (*place, name), self._renamed(usual))
                table.description = f"Holds the {self._phrase(5, ' ')}." * (random.random() < 0.3)
                if before:
                    # The first keeps every table of the layer before in use.
                    table.joined = [before[number], *random.sample(before[:number] + before[number + 1 :], 2)]
                    table.inputs = [self._inputs(table.joined, at) for at in range(width)]
                tables.append(table)
            yield from tables
            before = tables

    def _inputs(self, joined: list[Table], at: int) -> list[tuple[Table, int]]:
        """Columns mix only in pairs. If all mixed, every column would reach its whole area."""
        candidates = [(joined[0], at), (joined[1], at), (joined[2], at), (joined[0], at ^ 1)]
        return candidates[: INPUT_COUNTS[self.random.getrandbits(3)]]

    def _relay(self, name: str, length: int, closed: bool) -> list[Table]:
        tables = [Table("reference", ("ODS", name.upper(), f"STEP_{at}"), ["AMOUNT"]) for at in range(length)]
        for at in range(0 if closed else 1, length):
            tables[at].inputs = [[(tables[at - 1], 0)]]
        tables[0].landmark = name
        return tables

    def _columns(self, count: int) -> list[str]:
        names: dict[str, None] = {}
        while len(names) < count:
            names[self._skewed(self.names)] = None
        return list(names)

    def _renamed(self, usual: list[str]) -> list[str]:
        names = [self._skewed(self.names) if self.random.random() < 0.4 else name for name in usual]
        return list(islice(dict.fromkeys(names + usual), len(usual)))

    def _phrase(self, length: int, separator: str) -> str:
        return separator.join(self._skewed(self.words) for _ in range(length))

    def _skewed(self, items: list[str]) -> str:
        """A few are very common, and most are rare."""
        return items[int(len(items) ** self.random.random()) - 1]
