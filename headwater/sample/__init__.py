"""The sample estate: a small fictional bank, written in the real formats."""

from pathlib import Path

from headwater.sample.bank import customers, finance, ledger, lending, payments, reference, site
from headwater.sample.bank.site import PASSWORDS

__all__ = ["PASSWORDS", "write_estate"]

_SUBJECT_AREAS = (site, reference, customers, payments, lending, ledger, finance)


def write_estate(folder: Path) -> list[Path]:
    """Writes the bank's files below `folder`, with the same bytes every time."""
    return [path for area in _SUBJECT_AREAS for path in area.write(folder)]
