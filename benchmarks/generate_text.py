"""Seeded names, Transformer expressions and SELECTs, varied so that a cache of texts gains little."""

from collections.abc import Sequence
from random import Random

from headwater.sample.dsx_writer import Column

SUBJECTS = (
    *("ACCOUNT", "ASSET", "BRANCH", "BROKER", "CARD", "CLAIM", "CONTRACT", "CUSTOMER", "DEPOSIT", "FUND"),
    *("INVOICE", "LEDGER", "LOAN", "ORDER", "PARTY", "PAYMENT", "POLICY", "PRODUCT", "TRADE", "VENDOR"),
)
_QUALIFIERS = ("BASE", "BOOKED", "CLOSING", "GROSS", "LAST", "LOCAL", "NET", "OPENING", "PRIOR", "TOTAL")
_TYPES = {
    "AMT": "decimal(18,2)",
    "CD": "char(4)",
    "DESC": "varchar(200)",
    "DT": "date",
    "ID": "bigint",
    "NAME": "varchar(80)",
    "QTY": "integer",
    "RATE": "decimal(9,6)",
}
_BASIC_FORMS = (
    "Trim({a})",
    "NullToValue({a}, {n})",
    "UpCase(Left({a}, {n}))",
    "({a} + {b}) * {n}",
    "{a} : '-{n}-' : {b}",
    "Field({a}, '|', {n})",
    "(If IsNull({a}) Then {b} Else {n})",
    "(If {a} > {n} And {b} <> '' Then {a} Else 0)",
)
_SQL_FORMS = (
    "TRIM({a})",
    "COALESCE({a}, {b}, {n})",
    "ROUND({a} * {b} / {n}, 2)",
    "CAST({a} AS VARCHAR({n}))",
    "CASE WHEN {a} > {n} THEN {b} ELSE 0 END",
)
_QUERY_FORMS = (
    "{select}",
    "{select}",
    "SELECT {names}\n  FROM ({select}) q\n WHERE q.{first} IS NOT NULL",
    "WITH recent AS (\n{select})\nSELECT DISTINCT {names} FROM recent",
)


def new_columns(random: Random, count: int, taken: Sequence[Column] = ()) -> list[Column]:
    columns: dict[str, Column] = {}
    taken_names = {column.name for column in taken}
    while len(columns) < count:
        suffix = random.choice(list(_TYPES))
        name = f"{random.choice(SUBJECTS)}_{random.choice(_QUALIFIERS)}_{suffix}"
        description = f"The {name.replace('_', ' ').lower()}." if random.random() < 0.3 else None
        if name not in taken_names:
            columns[name] = Column(
                name, _TYPES[suffix], nullable=random.random() < 0.5, description=description
            )
    return list(columns.values())


def basic_expression(random: Random, operands: Sequence[str]) -> str:
    return _expression(random, _BASIC_FORMS, operands)


def select(
    random: Random, table: str, columns: Sequence[Column], joined: str, extra: Sequence[Column]
) -> str:
    """A query that yields `columns` under their own names, some mixed with the `extra` ones of `joined`."""
    operands = [f"a.{column.name}" for column in columns]
    tables = f"{table} a"
    if random.random() < 0.6:
        kind = random.choice(("JOIN", "LEFT JOIN"))
        tables += f"\n  {kind} {joined} b ON b.{extra[0].name} = {operands[0]}"
        operands += [f"b.{column.name}" for column in extra]
    items = ",\n       ".join(
        f"{_expression(random, _SQL_FORMS, operands)} AS {column.name}"
        if random.random() < 0.25
        else f"a.{column.name}"
        for column in columns
    )
    condition = f"{random.choice(operands)} > {random.randrange(10_000)}"
    return random.choice(_QUERY_FORMS).format(
        select=f"SELECT {items}\n  FROM {tables}\n WHERE {condition}",
        names=", ".join(column.name for column in columns),
        first=columns[0].name,
    )


def _expression(random: Random, forms: Sequence[str], operands: Sequence[str]) -> str:
    first = _expression(random, forms, operands) if random.random() < 0.3 else random.choice(operands)
    return random.choice(forms).format(a=first, b=random.choice(operands), n=random.randrange(1, 200))
