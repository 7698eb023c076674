"""One seeded parallel job: a read, a chain of processing stages with side inputs, and a write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from benchmarks.generate_text import SUBJECTS, basic_expression, new_columns, select
from headwater.sample.dsx_writer import (
    DB2,
    ODBC,
    ORACLE,
    Column,
    Connection,
    Job,
    Link,
    Parameter,
    ParameterSet,
    ParameterType,
    Stage,
    keys,
    nested,
)

PARAMETERS = ParameterSet(
    "psSite",
    [
        Parameter("Warehouse", "DWH"),
        Parameter("Password", "{iisenc}fake-password", ParameterType.ENCRYPTED),
        Parameter("Data", "/data/etl", ParameterType.PATH),
    ],
)

_WAREHOUSE = Connection(ORACLE, "#psSite.Warehouse#", "LOADER", "#psSite.Password#")
_SYSTEMS = [
    Connection(vendor, name, "READER", "{iisenc}fake-password")
    for vendor, name in ((ORACLE, "SALES"), (ORACLE, "BILLING"), (DB2, "BOOKS"), (ODBC, "CRM"))
]
_WIDTHS = (4, 5, 6, 6, 8, 8, 10, 12, 16, 30)
_STEP_COUNTS = (1, 1, 2, 2, 3, 3, 4, 5, 6, 12)


@dataclass(frozen=True)
class Store:
    """A table, or without a connection a file or data set."""

    name: str
    columns: Sequence[Column]
    connection: Connection | None


def source_table(random: Random, suffix: str) -> Store:
    name = f"APP.{random.choice(SUBJECTS)}_{suffix}"
    return Store(name, new_columns(random, random.choice(_WIDTHS)), random.choice(_SYSTEMS))


def generate_job(random: Random, number: int, stores: Sequence[Store]) -> tuple[Job, Store]:
    """A job that reads some of `stores`, and the new store that it writes."""
    subject = random.choice(SUBJECTS)
    job = Job(
        f"Load_{subject.title()}_{number}",
        f"Jobs\\{subject.title()}\\Batch{number // 200}",
        f"Loads {subject.lower()} feed {number}.",
        [PARAMETERS, Parameter("pRunDate", "2025-01-31"), Parameter("pFeed", str(number))],
    )
    job.annotate(f"Feed {number} runs after the feeds that it reads.")
    chain = _Chain(random, job, stores)
    for step in random.choices(list(_STEPS), list(_STEPS.values()), k=random.choice(_STEP_COUNTS)):
        step(chain)
    columns = [Column(column.name, column.type) for column in chain.columns]
    if random.random() < 0.6:
        written = Store(f"DW.{subject}_{number}", columns, _WAREHOUSE)
    else:
        extension = random.choice(("csv", "ds"))
        written = Store(f"#psSite.Data#/{subject.lower()}_{number}.{extension}", columns, None)
    chain.extend(chain.open(written))
    return job, written


class _Chain:
    """The job's main stream so far: its last stage, and the columns that will leave it."""

    def __init__(self, random: Random, job: Job, stores: Sequence[Store]) -> None:
        self.random, self.job, self.stores = random, job, stores
        self.constraint: str | None = None
        self.last, self.columns = self._read(self._choose_store())

    def open(self, store: Store) -> Stage:
        if store.connection:
            return self.job.database(self._name("Table"), store.connection, table=store.name)
        add = self.job.data_set if store.name.endswith(".ds") else self.job.file
        return add(self._name("File"), store.name)

    def extend(self, stage: Stage) -> Link:
        """Makes `stage` the last, passing every column on until a step says otherwise."""
        link = self.job.link(self.last, stage, self._link_name(), self.columns, constraint=self.constraint)
        self.last, self.columns, self.constraint = stage, link.copy(), None
        return link

    def transform(self) -> None:
        random = self.random
        link = self.extend(self.job.transformer(self._name("Derive")))
        operands = [f"{link.name}.{column.name}" for column in link.columns]
        for number in range(random.choice((0, 0, 1, 2, 5))):
            self.last.variables.append(Column(f"sv{number}", derivation=basic_expression(random, operands)))
            operands.append(f"sv{number}")
        added = new_columns(random, random.randrange(3), self.columns)
        self.columns = [
            replace(column, derivation=basic_expression(random, operands))
            if not column.derivation or random.random() < 0.3
            else column
            for column in [*self._most_columns(), *added]
        ]
        if random.random() < 0.4:
            self.constraint = f"{basic_expression(random, operands)} <> 0"

    def look_up(self) -> None:
        stream = self.extend(self.job.stage(self._name("Lookup"), "PxLookup"))
        source, columns = self._read(self._choose_store())
        key = {columns[0].name: f"{stream.name}.{self.random.choice(stream.columns).name}"}
        self._take_new(self.job.link(source, self.last, self._link_name(), columns, lookup=key))

    def join(self) -> None:
        key = self.columns[0].name
        kind, settings = self.random.choice(
            (
                ("PxJoin", {"operator": "innerjoin"}),
                ("PxJoin", {"operator": "leftouterjoin"}),
                ("PxMerge", {}),
            )
        )
        self.extend(self.job.stage(self._name("Join"), kind, {**settings, "key": keys(key)}))
        partners = [store for store in self.stores if any(column.name == key for column in store.columns)]
        source, columns = self._read(self.random.choice(partners))
        self._take_new(self.job.link(source, self.last, self._link_name(), columns))

    def aggregate(self) -> None:
        key, *measures = (column.name for column in self.columns)
        function = self.random.choice(("Sum", "Max", "Min"))
        reduce = nested(*(("reduce", name, {function.lower(): name}) for name in measures))
        self.extend(self.job.stage(self._name("Total"), "PxAggregator", {"key": keys(key), "reduce": reduce}))
        self.columns[1:] = [
            replace(each, derivation=f"{function}({each.derivation})") for each in self.columns[1:]
        ]

    def pass_rows(self) -> None:
        name = self.random.choice(self.columns).name
        kind, settings = self.random.choice(
            (
                ("PxCopy", {}),
                ("PxSort", {"operator": "tsort", "key": keys(name)}),
                ("PxRemDup", {"keep": "first", "key": keys(name)}),
                ("PxFilter", {"where": nested(("where", f"{name} > {self.random.randrange(1000)}"))}),
            )
        )
        self.extend(self.job.stage(self._name(kind.removeprefix("Px")), kind, settings))

    def _choose_store(self) -> Store:
        # Recent stores make long chains, and the oldest become hubs that many jobs read.
        pool = self.random.choices((self.stores[-20:], self.stores[:10], self.stores), (6, 1, 3))[0]
        return self.random.choice(pool)

    def _read(self, store: Store) -> tuple[Stage, list[Column]]:
        if not store.connection or self.random.random() < 0.4:
            return self.open(store), list(store.columns)
        joined = self.random.choice([each for each in self.stores if each.connection == store.connection])
        sql = select(self.random, store.name, store.columns, joined.name, joined.columns)
        return self.job.database(self._name("Query"), store.connection, sql=sql), list(store.columns)

    def _take_new(self, link: Link) -> None:
        self.columns = self._most_columns()
        present = {column.name for column in self.columns}
        self.columns += [column for column in link.copy() if column.name not in present][:2]

    def _most_columns(self) -> list[Column]:
        """Drops about as many columns as steps add, so that links do not widen as the export grows."""
        return self.columns[:3] + [column for column in self.columns[3:] if self.random.random() < 0.8]

    def _name(self, role: str) -> str:
        return f"{role}_{self.random.choice(SUBJECTS).title()}_{len(self.job.stages)}"

    def _link_name(self) -> str:
        links = sum(len(stage.outputs) for stage in self.job.stages)
        return f"lnk_{self.random.choice(SUBJECTS).lower()}_{links}"


_STEPS = {_Chain.transform: 8, _Chain.pass_rows: 5, _Chain.look_up: 3, _Chain.join: 3, _Chain.aggregate: 1}
