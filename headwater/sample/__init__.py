"""The sample estate: a small fictional bank, written in the real formats.

It has three gaps, all away from the story of QUARTERLY_PROFIT_VARIANCE:

- Screen_Customers has an opaque Java stage.
- Screen_Customers' parameter `pCaseFolder` has no value. Given `/data/compliance/inbox`, the job writes the
  sanctions_alerts.csv that Load_Sanctions_Cases reads, so COMPLIANCE.SANCTIONS_CASES.CUSTOMER_ID leads
  back to Screen_Customers.
- Export_Branch_Directory reads through the ODBC data source `DW_REPORTS`, which nothing maps. Mapped to
  FINDW, it reads the MART.DIM_BRANCH that Load_Dim_Branch writes, so branch_directory.csv's BRANCH_NAME
  leads back to CORE.BRANCHES.
"""

from pathlib import Path

from headwater.sample.bank import (
    analytics,
    branch_app,
    cards,
    cash,
    cash_limits,
    channels,
    compliance,
    credit_risk_job,
    customers,
    finance,
    ledger,
    lending,
    marketing,
    nightly,
    payments,
    reference,
    risk_reports,
    runs,
    site,
    surveys,
    web_logs,
    website,
)
from headwater.sample.bank.site import PASSWORDS

__all__ = ["PASSWORDS", "SQL_SOURCES", "write_estate"]

_SUBJECT_AREAS = (
    site,
    reference,
    customers,
    payments,
    lending,
    ledger,
    finance,
    cards,
    cash,
    channels,
    cash_limits,
    compliance,
    branch_app,
    nightly,
    runs,
    website,
    marketing,
    surveys,
    analytics,
    credit_risk_job,
    risk_reports,
    web_logs,
)

_SQL = Path(__file__).parent / "sql"

SQL_SOURCES = {
    _SQL / database: {"source": source, "dialect": dialect, "database": database}
    for source, dialect, database in (
        ("Finance warehouse", "oracle", "FINDW"),
        ("Risk warehouse", "greenplum", "RISKDW"),
        ("Data lake", "hive", "LAKE"),
        ("Core banking", "oracle", "COREBANK"),
    )
}
"""The folders of the bank's scripts, each with the options of its import."""


def write_estate(folder: Path) -> list[Path]:
    """Writes the bank's exports, settings and runs below `folder`, with the same bytes every time."""
    return [path for area in _SUBJECT_AREAS for path in area.write(folder)]
