"""Two jobs that stay apart from the rest until an admin closes a gap."""

from pathlib import Path

from headwater.sample.bank.site import WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import ODBC, Connection, Job

_REPORTS = Connection(ODBC, "DW_REPORTS", "#psDatabases.DwUser#", "#psDatabases.DwPassword#")


def _load_sanctions_cases() -> Job:
    job = new_job("Load_Sanctions_Cases", "Compliance", "Opens a case for each strong sanctions match.")
    job.annotate("Reads whatever the screening job has left in the case system's inbox.")
    source = job.file("Alerts", "/data/compliance/inbox/sanctions_alerts.csv", at=cell(0))
    triage = job.transformer("Triage", at=cell(1), description="Weak matches are dropped.")
    alerts = job.link(source, triage, "alerts", ["CUSTOMER_ID bigint key", "MATCH_SCORE decimal(5,2)"])
    job.link(
        triage,
        job.database("Sanctions_Cases", WAREHOUSE, table="COMPLIANCE.SANCTIONS_CASES", at=cell(2)),
        "cases",
        [*alerts.copy("CUSTOMER_ID"), "PRIORITY char(1) = If alerts.MATCH_SCORE >= 95 Then 'H' Else 'M'"],
        constraint="alerts.MATCH_SCORE >= 80",
    )
    return job


def _export_branch_directory() -> Job:
    job = new_job("Export_Branch_Directory", "Compliance", "Lists the branches for the regulator.")
    job.annotate("Still connects through the old reporting data source.")
    source = job.database("Branches", _REPORTS, table="MART.DIM_BRANCH", at=cell(0))
    target = job.file("Directory", "#psFolders.Outbound#/branch_directory.csv", at=cell(1))
    job.link(source, target, "branches", ["BRANCH_CODE char(6) key", "BRANCH_NAME varchar(80)"])
    return job


def write(folder: Path) -> list[Path]:
    return [export(folder, "finance/compliance.dsx", (_load_sanctions_cases(), _export_branch_directory()))]
