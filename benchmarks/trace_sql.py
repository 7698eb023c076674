"""The SQL tracer's CPU time beside sqlglot.lineage's, and how it grows: python -m benchmarks.trace_sql"""

import time
from collections.abc import Callable
from functools import partial

from sqlglot.lineage import lineage

from lineage.sql.query import trace_query

Schema = dict[str, list[str]]


def columns(count: int) -> list[str]:
    return [f"c{number}" for number in range(count)]


def chain(length: int, width: int = 10) -> tuple[str, Schema]:
    """Each CTE computes on the one before, and filters it."""
    outputs = ", ".join(f"{name} + 1 AS {name}" for name in columns(width))
    steps = [f"s{n + 1} AS (SELECT {outputs} FROM s{n} WHERE c0 > {n})" for n in range(length)]
    return f"WITH {', '.join(steps)} SELECT * FROM s{length}", {"s0": columns(width)}


def wide(width: int) -> tuple[str, Schema]:
    outputs = ", ".join(f"COALESCE({name}, 0) AS {name}" for name in columns(width))
    return f"SELECT {outputs} FROM (SELECT * FROM facts) f WHERE c0 > 0", {"facts": columns(width)}


def star_join(tables: int) -> tuple[str, Schema]:
    numbers = range(1, tables + 1)
    outputs = ", ".join(f"d{n}.c1 AS key{n}, SUM(f.c{n} * d{n}.c2) AS total{n}" for n in numbers)
    joins = " ".join(f"JOIN d{n} ON d{n}.c0 = f.c{n}" for n in numbers)
    keys = ", ".join(f"d{n}.c1" for n in numbers)
    schema = {"facts": columns(tables + 1)} | {f"d{n}": columns(8) for n in numbers}
    return f"SELECT {outputs} FROM facts f {joins} GROUP BY {keys}", schema


def union(arms: int) -> tuple[str, Schema]:
    outputs = (
        "c0, CASE WHEN c1 > 0 THEN c2 ELSE c3 END AS amount, RANK() OVER (PARTITION BY c4 ORDER BY c5) AS n,"
        " (SELECT MAX(r.c1) FROM rates r WHERE r.c0 = t.c6) AS rate"
    )
    schema = {"rates": columns(2)} | {f"t{n}": columns(8) for n in range(arms)}
    return " UNION ALL ".join(f"SELECT {outputs} FROM t{n} t" for n in range(arms)), schema


def ours(sql: str, schema: Schema) -> int:
    traced = trace_query(sql, "postgres", lambda table: schema.get(table.name.text))
    if traced.problems:
        raise SystemExit(traced.problems[0].message)
    return len(traced.outputs)


def theirs(sql: str, schema: Schema) -> int:
    """All columns in one call, which is its fastest way."""
    types = {table: dict.fromkeys(names, "int") for table, names in schema.items()}
    return len(lineage(None, sql, schema=types, dialect="postgres"))


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    queries = [make(size) for make in (chain, wide, star_join, union) for size in (2, 3, 5, 10, 20)]
    if [ours(*query) for query in queries] != [theirs(*query) for query in queries]:
        raise SystemExit("The two tracers found different numbers of columns.")
    our_time = cpu_seconds(lambda: [ours(*query) for query in queries])
    their_time = cpu_seconds(lambda: [theirs(*query) for query in queries])
    print(f"{len(queries)} queries: {our_time:.3f} s, {our_time / their_time:.2f} of sqlglot.lineage's CPU")
    for label, make, size in (("CTEs", chain, 200), ("columns", wide, 3000)):
        small, large = (cpu_seconds(partial(ours, *make(n))) for n in (size // 4, size))
        print(f"{size} {label}: {large:.3f} s, {large / small:.1f} times that of {size // 4} (linear is 4)")


if __name__ == "__main__":
    main()
