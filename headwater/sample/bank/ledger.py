"""Operating costs from the general ledger."""

from pathlib import Path

from headwater.sample.bank.site import LEDGER, TRUNCATE_FIRST, WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import Exportable, Job, TableDefinition, keys, nested

FILE = "finance/general_ledger.dsx"
_JOURNAL_LINES = TableDefinition(
    "PlugIn\\LEDGER\\GL.JOURNAL_LINES",
    [
        "JOURNAL_LINE_ID bigint key -- Identifies one side of a journal entry.",
        "GL_ACCOUNT char(8) -- Account in the chart of accounts.",
        "COST_CENTER char(10) -- Branch code, then four characters for the department.",
        "POSTING_DATE date -- Day on which the entry takes effect.",
        "DEBIT_CREDIT char(1) -- D for a debit, C for a credit.",
        "AMOUNT_USD decimal(18,2) -- Unsigned amount in the reporting currency.",
        "POSTING_STATUS char(1) -- P posted, D draft.",
    ],
    "Every line of every journal entry.",
)


def _stage_operating_costs() -> Job:
    job = new_job(
        "Stage_Operating_Costs", "General Ledger", "Stages each branch's posted operating expenses."
    )
    job.annotate("Reloaded in full, because the ledger accepts late postings. A credit reduces the cost.")
    journal = job.database("Journal_Lines", LEDGER, table="GL.JOURNAL_LINES", at=cell(0))
    chart = job.database("Chart_Of_Accounts", LEDGER, table="GL.CHART_OF_ACCOUNTS", at=cell(0, 1))
    join = job.stage("Classify", "PxJoin", {"operator": "innerjoin", "key": keys("GL_ACCOUNT")}, at=cell(1))
    only_costs = job.stage(
        "Posted_Expenses",
        "PxFilter",
        {"where": nested(("where", "ACCOUNT_CLASS = 'OPEX' and POSTING_STATUS = 'P'", {"target": "0"}))},
        at=cell(2),
        description="Leaves out drafts, and accounts other than operating expenses.",
    )
    sign = job.transformer(
        "Sign_Amounts", ["svSign integer = If expenses.DEBIT_CREDIT = 'D' Then 1 Else -1"], at=cell(3)
    )
    target = job.database(
        "Operating_Costs", WAREHOUSE, table="STAGING.OPERATING_COSTS", usage=TRUNCATE_FIRST, at=cell(4)
    )
    lines = job.link(journal, join, "lines", _JOURNAL_LINES.load())
    accounts = job.link(
        chart,
        join,
        "accounts",
        ["GL_ACCOUNT char(8) key", "ACCOUNT_NAME varchar(60)", "ACCOUNT_CLASS char(4)"],
    )
    classified = job.link(
        join, only_costs, "classified", [*lines.copy(), *accounts.copy("ACCOUNT_NAME", "ACCOUNT_CLASS")]
    )
    expenses = job.link(only_costs, sign, "expenses", classified.copy())
    job.link(
        sign,
        target,
        "costs",
        [
            *expenses.copy("JOURNAL_LINE_ID", "POSTING_DATE"),
            "BRANCH_CODE char(6) = Left(expenses.COST_CENTER, 6) -- Branch that bears the cost.",
            "COST_CATEGORY varchar(60) = Trim(expenses.ACCOUNT_NAME) -- Such as rent or salaries.",
            "COST_USD decimal(18,2) = svSign * expenses.AMOUNT_USD -- Negative for a refund or a reversal.",
        ],
    )
    return job


def items() -> list[Exportable]:
    return [_stage_operating_costs(), _JOURNAL_LINES]


def write(folder: Path) -> list[Path]:
    return [export(folder, FILE, items())]
