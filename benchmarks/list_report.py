"""How much CPU time a report of 100,000 rows takes to walk, page, sort, filter and export.

python -m benchmarks.list_report [FOLDER]       A folder keeps the catalog for the next run.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measure import measure_headwater

TABLES, COLUMNS, FAN = 2000, 50, 5
# A further page may cost this share of the first, which includes the walk.
MOST_FOR_A_PAGE = 0.05


def write_scripts(folder: Path) -> None:
    """A tree of tables, each loaded from the one above it."""
    folder.mkdir(parents=True)
    columns = [f"C{number}" for number in range(COLUMNS)]
    values = ", ".join(name if at % 5 else f"{name} + 1" for at, name in enumerate(columns))
    for table in range(1, TABLES + 1):
        above = (table - 1) // FAN
        load = f"INSERT INTO DW.T{table} ({', '.join(columns)}) SELECT {values} FROM DW.T{above};"
        (folder / f"load_{table}.sql").write_text(f"{load}\n")


def timed(name: str, work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    print(f"{name:<16}{seconds:8.3f} s")
    return seconds


def open_catalog(folder: Path) -> None:
    home = folder / "home"
    if not home.exists():
        write_scripts(folder / "sql")
        measure_headwater(home, "ingest", str(folder / "sql"), "--dialect", "oracle", "--database", "BIG")
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(HEADWATER_HOME=str(home), DJANGO_SETTINGS_MODULE="headwater.settings")
    import django

    django.setup()


def main(folder: Path) -> int:
    open_catalog(folder)
    from catalog.moments import now
    from catalog.search import named
    from lineage.listing import Listing
    from lineage.question import Question
    from lineage.report import lineage_report
    from lineage.sheets import lineage_sheets
    from lineage.tabular import CONTENT_TYPES, as_file
    from lineage.vocabulary import Direction

    ask = partial(lineage_report, Question(named("DW.T0", now())[0], Direction.DOWNSTREAM, now()))
    first = timed("first page", lambda: ask(Listing(limit=200)))
    page = timed("further page", lambda: ask(Listing(offset=90_000, limit=200)))
    timed("sort by path", lambda: ask(Listing(sort="-path", limit=200)))
    timed("filter by text", lambda: ask(Listing(text="t19", limit=200)))
    for format in CONTENT_TYPES:
        timed(format, partial(lambda it: as_file(it, ask(), lineage_sheets), format))
    print(f"{ask(Listing(limit=0))['total']:,} rows; a further page costs {page / first:.1%} of the first")
    return int(page / first > MOST_FOR_A_PAGE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
