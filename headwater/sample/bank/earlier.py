"""The release before today's, made by taking today's changes back."""

from dataclasses import replace
from pathlib import Path

from headwater.sample.bank import finance, ledger
from headwater.sample.bank.site import WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_design import Column, column
from headwater.sample.dsx_writer import Exportable, Job

AREAS = (finance, ledger)
"""Those that today's release changes."""
RETIRED, _ADDED = "Export_Profit_Summary", "Export_Board_Pack"


def _export_profit_summary() -> Job:
    job = new_job(RETIRED, "Finance Mart", "Writes each branch's profit for a spreadsheet.")
    source = job.database("Branch_Profit", WAREHOUSE, table="MART.FACT_BRANCH_PROFIT", at=cell(0))
    copy = job.stage("Pass", "PxCopy", at=cell(1))
    rows = job.link(source, copy, "rows", ["BRANCH_CODE char(6)", "QUARTERLY_PROFIT_VARIANCE decimal(18,2)"])
    target = job.file("Summary", "#psFolders.Outbound#/profit_summary.csv", at=cell(2))
    job.link(copy, target, "summary", rows.copy())
    return job


def _edit(columns: list[Column], **edits: Column) -> None:
    columns[:] = [edits.get(it.name, it) for it in columns]


def _take_back(jobs: dict[str, Job]) -> None:
    stages = {stage.name: stage for job in jobs.values() for stage in job.stages}
    # A branch with no budget had no variance.
    _edit(
        stages["Compute_Variance"].variables,
        svBudget=column("svBudget decimal(18,2) = matched.BUDGET_PROFIT_USD"),
    )
    (costs,) = stages["Sign_Amounts"].outputs
    _edit(
        costs.columns,
        COST_CATEGORY=column("GL_ACCOUNT char(8) = expenses.GL_ACCOUNT"),
        COST_USD=replace(costs.columns[-1], type="decimal(12,2)"),
    )
    for stage in jobs["Stage_Budget"].stages:
        stage.at = (stage.at[0] + 48, stage.at[1] + 96)
    for job in jobs.values():
        job.modified = "2025-06-12 11.05.00"


def write(folder: Path) -> list[Path]:
    """Writes over the files of today's estate."""
    files: dict[str, list[Exportable]] = {
        area.FILE: [it for it in area.items() if not (isinstance(it, Job) and it.name == _ADDED)]
        for area in AREAS
    }
    files[finance.FILE].append(_export_profit_summary())
    _take_back({it.name: it for items in files.values() for it in items if isinstance(it, Job)})
    return [export(folder, name, items) for name, items in files.items()]
