"""The sample estate: a small fictional bank, written in the real formats."""

from pathlib import Path

from headwater.sample.bank import customers, finance, ledger, lending, payments, reference, site
from headwater.sample.bank.site import PASSWORDS

__all__ = ["PASSWORDS", "SQL_SOURCES", "write_estate"]

_SUBJECT_AREAS = (site, reference, customers, payments, lending, ledger, finance)

_SQL = Path(__file__).parent / "sql"

SQL_SOURCES = {
    _SQL / database: {"source": source, "dialect": "oracle", "database": database}
    for source, database in (("Core banking", "COREBANK"), ("Finance warehouse", "FINDW"))
}
"""The folders of the bank's scripts, each with the options of its import."""


def write_estate(folder: Path) -> list[Path]:
    """Writes the bank's DataStage exports below `folder`, with the same bytes every time."""
    return [path for area in _SUBJECT_AREAS for path in area.write(folder)]
