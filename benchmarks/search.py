"""How much CPU time a search takes in a large catalog.

python -m benchmarks.search [FOLDER]       A folder keeps the catalog for the next run.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import measure_headwater

# Each brings 100 assets: a table of 24 columns, and a job with a stage and a link of 72 columns.
JOBS, COLUMNS, NAMES = 2000, 24, 150_000
COPIES = 10
COMMON = "id customer date amount code account name type payment branch status balance number rate"
QUERIES = (
    *("c", "cust", "customer", "amount", "customer id", "payment amount", "branch status code"),
    *("CUSTOMER_ID", "custmer", "paymnet amount", "ustome", "dw.customer_id", "account_77.id"),
    *("load 1234", "nulltozero", "nulltozero balance", "nothingatall"),
)
Made = tuple[int, str, str, int | None, dict[str, Any]]


def assets() -> Iterator[Made]:
    """Id, type, name, parent and attributes. A few words and names are very common, and most are rare."""
    chance = random.Random(1)

    def skewed(items: list[str]) -> str:
        return items[int(len(items) ** chance.random()) - 1]

    syllables = [consonant + vowel for consonant in "bcdfgklmnprstv" for vowel in "aeiou"]
    words = COMMON.split() + ["".join(chance.choices(syllables, k=3)) for _ in range(5000)]
    made_up = ("_".join(skewed(words) for _ in range(chance.randint(2, 3))).upper() for _ in range(NAMES))
    names = ["ID", "CUSTOMER_ID", *made_up]
    yield 1, "schema", "DW", None, {}
    for number in range(JOBS):
        table, job, stage, link = range(2 + number * 100, 6 + number * 100)
        yield table, "table", f"{skewed(words).upper()}_{number}", 1, {}
        yield job, "job", f"Load_{number}", None, {}
        yield stage, "stage", "Transform", job, {}
        yield link, "link", "out", stage, {}
        columns = [skewed(names) for _ in range(COLUMNS)]
        for at, name in enumerate(columns * 4):
            code = {} if at % 8 else {"derivation": f"NullToZero(in.{name}) * in.{chance.choice(columns)}"}
            type, parent, attributes = ("column", table, {}) if at < COLUMNS else ("stage_column", link, code)
            yield link + 1 + at, type, name, parent, attributes


def fill() -> None:
    """Writes the rows that an import would, without analysing anything."""
    from django.utils import timezone

    from catalog import bulk
    from catalog.claims import ClaimRow, EntryRow, Standing, settle
    from catalog.models import Asset, Claim, Document, Entry, Revision, Source
    from catalog.search.index import IndexWriter

    document = Document.objects.create(source=Source.objects.create(key="dw", name="dw"), name=["dw"]).id
    index = IndexWriter(1)
    for batch in bulk.batches(assets()):
        claims = [
            ClaimRow(document, id, Standing.DEFINES, type, name, parent, json.dumps(attributes), 1)
            for id, type, name, parent, attributes in batch
        ]
        entries = [settle([claim]) for claim in claims]
        index.add_entries(entries)
        bulk.insert(Asset, ("id", "key", "parent_id", "part"), [(it[0], it[0], it[3], "") for it in batch])
        bulk.insert(Claim, (*ClaimRow._fields, "added"), [(*claim, 1) for claim in claims])
        bulk.insert(Entry, (*EntryRow._fields, "added"), [(*entry, 1) for entry in entries])
    index.flush()
    multiply()
    Revision.objects.create(id=1, published=timezone.now())


def multiply() -> None:
    """Copies every asset under new ids, as if there were several environments."""
    from django.db import connection

    from catalog.models import Asset, Claim, Entry

    with connection.cursor() as cursor:
        for model in (Asset, Claim, Entry):
            table = model._meta.db_table
            columns = [it.attname for it in model._meta.fields if model is Asset or it.name != "id"]
            shifted = ("id", "key", "asset_id", "parent_id", "holder_id")
            values = ", ".join(f"old.{it}" + " + shift.value" * (it in shifted) for it in columns)
            shifts = json.dumps([copy * 10**6 for copy in range(1, COPIES)])
            indexes = "SELECT name, sql FROM sqlite_master WHERE tbl_name = %s AND sql LIKE 'CREATE INDEX%%'"
            cursor.execute(indexes, [table])
            dropped = cursor.fetchall()
            for statement in (
                *(f"DROP INDEX {name}" for name, _ in dropped),
                f"INSERT INTO {table} ({', '.join(columns)}) "
                f"SELECT {values} FROM json_each('{shifts}') shift CROSS JOIN {table} old",
                *(sql for _, sql in dropped),
            ):
                cursor.execute(statement)


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(2):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) * 1000


def main(folder: Path) -> None:
    measure_headwater(folder, "search", "nothing")
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(HEADWATER_HOME=str(folder), DJANGO_SETTINGS_MODULE="headwater.settings")
    import django

    django.setup()
    from catalog.moments import now
    from catalog.search import search
    from catalog.search.results import results

    if not now().revision:
        fill()
    ways: dict[str, Callable[[str], object]] = {
        "list": lambda text: search(text, now()),
        "results page": lambda text: results(text, {}, now(), 0, 30),
        "columns only": lambda text: results(text, {"type": ["column"]}, now(), 0, 30),
    }
    times = {text: [milliseconds(partial(way, text)) for way in ways.values()] for text in QUERIES}
    columns = list(zip(*times.values(), strict=True))
    times |= {"median": list(map(statistics.median, columns)), "slowest": list(map(max, columns))}
    print(f"{'CPU milliseconds':<20}" + "".join(f"{name:>14}" for name in ways))
    for text, its in times.items():
        print(f"{text:<20}" + "".join(f"{it:14.0f}" for it in its))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
