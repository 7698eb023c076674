"""The finance mart: each branch's quarterly profit against its budget."""

from pathlib import Path

from headwater.sample.bank.site import FISCAL_YEAR, PLANNING, TRUNCATE_FIRST, WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import Exportable, Job, keys, nested

FILE = "finance/finance_mart.dsx"
_AREA = "Finance Mart"
_ACTUALS_PATH = "#psFolders.Work#/quarterly_actuals.ds"
_GRAIN = ("BRANCH_CODE", "FISCAL_QUARTER")
_GRAIN_COLUMNS = (
    "BRANCH_CODE char(6) key -- The branch reported on.",
    "FISCAL_QUARTER char(7) key -- Such as 2025-Q3.",
)
_BUDGET_COLUMNS = (*_GRAIN_COLUMNS, "BUDGET_PROFIT_USD decimal(18,2) null -- Profit in the approved plan.")

_APPROVED_BUDGET = """\
SELECT b.BRANCH_CODE,
       b.FISCAL_QUARTER,
       SUM(b.PLANNED_INCOME - b.PLANNED_COST) AS BUDGET_PROFIT_USD
  FROM dbo.BUDGET_LINES b
  JOIN dbo.BUDGET_VERSIONS v ON v.VERSION_ID = b.VERSION_ID
 WHERE v.STATUS = 'APPROVED'
   AND v.FISCAL_YEAR = #pFiscalYear#
 GROUP BY b.BRANCH_CODE, b.FISCAL_QUARTER"""

_PROFIT_LINES = """\
SELECT t.BRANCH_CODE,
       d.FISCAL_QUARTER,
       {income} AS INCOME_USD,
       {cost} AS COST_USD
  FROM {table} t
  JOIN MART.DIM_DATE d ON d.CALENDAR_DATE = t.{day}
 WHERE d.FISCAL_YEAR = #pFiscalYear#"""

# Stage, table, its date column, then what it adds to income and to cost.
_PROFIT_SOURCES = (
    ("Loan_Interest", "STAGING.LOAN_INTEREST", "ACCRUAL_DATE", "t.INTEREST_INCOME_USD", "0"),
    ("Payment_Fees", "MART.FACT_PAYMENT", "PAYMENT_DATE", "t.FEE_INCOME_USD", "0"),
    ("Operating_Costs", "STAGING.OPERATING_COSTS", "POSTING_DATE", "0", "t.COST_USD"),
)

_BOARD_FIGURES = """\
SELECT b.REGION_NAME,
       f.FISCAL_QUARTER,
       SUM(f.ACTUAL_PROFIT_USD) / 1000         AS PROFIT_THOUSANDS,
       SUM(f.QUARTERLY_PROFIT_VARIANCE) / 1000 AS VERSUS_PLAN_THOUSANDS
  FROM MART.FACT_BRANCH_PROFIT f
  JOIN MART.DIM_BRANCH b ON b.BRANCH_CODE = f.BRANCH_CODE
 GROUP BY b.REGION_NAME, f.FISCAL_QUARTER"""


def _stage_budget() -> Job:
    job = new_job(
        "Stage_Budget", _AREA, "Stages the approved profit plan by branch and quarter.", FISCAL_YEAR
    )
    job.annotate("Only the version that the board approved counts. Drafts and forecasts stay behind.")
    source = job.database("Approved_Budget", PLANNING, sql=_APPROVED_BUDGET, at=cell(0))
    tidy = job.transformer("Pad_Branch_Code", at=cell(1), description="Planning drops leading zeros.")
    target = job.database(
        "Profit_Budget", WAREHOUSE, table="STAGING.PROFIT_BUDGET", usage=TRUNCATE_FIRST, at=cell(2)
    )
    plan = job.link(source, tidy, "plan", _BUDGET_COLUMNS)
    branch = "BRANCH_CODE char(6) key = Right('000000' : Trim(plan.BRANCH_CODE), 6)"
    job.link(tidy, target, "budget", [branch, *plan.copy("FISCAL_QUARTER", "BUDGET_PROFIT_USD")])
    return job


def _build_quarterly_actuals() -> Job:
    job = new_job(
        "Build_Quarterly_Actuals", _AREA, "Totals income and cost by branch and quarter.", FISCAL_YEAR
    )
    job.annotate("Income is loan interest plus payment fees. Cost is operating expense from the ledger.")
    funnel = job.stage("All_Lines", "PxFunnel", {"operator": "funnel"}, at=cell(1, 1))
    amounts = ("INCOME_USD", "COST_USD")
    for row, (name, table, day, income, cost) in enumerate(_PROFIT_SOURCES):
        sql = _PROFIT_LINES.format(table=table, day=day, income=income, cost=cost)
        source = job.database(name, WAREHOUSE, sql=sql, at=cell(0, row))
        job.link(
            source, funnel, name.lower(), [*_GRAIN_COLUMNS, *(f"{each} decimal(18,2)" for each in amounts)]
        )
    sums = nested(*(("reduce", each, {"sum": f"TOTAL_{each}"}) for each in amounts))
    total = job.stage(
        "Sum_By_Quarter",
        "PxAggregator",
        {"method": "hash", "key": keys(*_GRAIN), "selection": "reduce", "reduce": sums},
        at=cell(2, 1),
        description="One row for each branch and quarter.",
    )
    lines = job.link(
        funnel,
        total,
        "lines",
        [f"{each.name} {each.type} = {each.name}" for each in funnel.inputs[0].columns],
    )
    job.link(
        total,
        job.data_set("Quarterly_Actuals", _ACTUALS_PATH, at=cell(3, 1)),
        "totals",
        [*lines.copy(*_GRAIN), *(f"TOTAL_{each} decimal(18,2) = Sum(lines.{each})" for each in amounts)],
    )
    return job


def _load_fact_branch_profit() -> Job:
    job = new_job(
        "Load_Fact_Branch_Profit", _AREA, "Compares each branch's quarterly profit with its budget."
    )
    job.annotate("Variance is actual profit less budget, so above zero is good. No budget counts as zero.")
    actual_source = job.data_set("Quarterly_Actuals", _ACTUALS_PATH, at=cell(0))
    budget_source = job.database("Profit_Budget", WAREHOUSE, table="STAGING.PROFIT_BUDGET", at=cell(0, 1))
    join = job.stage(
        "Match_Budget",
        "PxJoin",
        {"operator": "leftouterjoin", "key": keys(*_GRAIN)},
        at=cell(1),
        description="Keeps branches that opened after the plan was made.",
    )
    compare = job.transformer(
        "Compute_Variance",
        [
            "svProfit decimal(18,2) = matched.TOTAL_INCOME_USD - matched.TOTAL_COST_USD",
            "svBudget decimal(18,2) = NullToZero(matched.BUDGET_PROFIT_USD)",
            "svVariance decimal(18,2) = svProfit - svBudget",
        ],
        at=cell(2),
        description="Works out profit, and its distance from the plan.",
    )
    target = job.database(
        "Fact_Branch_Profit", WAREHOUSE, table="MART.FACT_BRANCH_PROFIT", usage={"WriteMode": 4}, at=cell(3)
    )
    totals = (
        "TOTAL_INCOME_USD decimal(18,2) -- Interest and fees.",
        "TOTAL_COST_USD decimal(18,2) -- Expenses.",
    )
    actuals = job.link(actual_source, join, "actuals", [*_GRAIN_COLUMNS, *totals])
    budget = job.link(budget_source, join, "budget", _BUDGET_COLUMNS)
    matched = job.link(join, compare, "matched", [*actuals.copy(), *budget.copy("BUDGET_PROFIT_USD")])
    job.link(
        compare,
        target,
        "facts",
        [
            *matched.copy(),
            "ACTUAL_PROFIT_USD decimal(18,2) = svProfit -- Income less operating cost, before tax.",
            "QUARTERLY_PROFIT_VARIANCE decimal(18,2) = svVariance"
            " -- Actual profit less budgeted profit for the branch and quarter, in US dollars.",
            "PERFORMANCE varchar(7) = If svVariance >= 0 Then 'On plan' Else 'Behind' -- For the scorecard.",
        ],
    )
    return job


def _export_board_pack() -> Job:
    job = new_job("Export_Board_Pack", _AREA, "Writes the regional profit table for the board's papers.")
    job.annotate(
        "Run after the quarter is closed. Figures are in thousands of US dollars, worst region first."
    )
    source = job.database("Regional_Profit", WAREHOUSE, sql=_BOARD_FIGURES, at=cell(0))
    order = nested(
        ("key", "FISCAL_QUARTER", {"asc\\desc": "desc"}),
        ("key", "VERSUS_PLAN_THOUSANDS", {"asc\\desc": "asc"}),
    )
    rank = job.stage("Rank_Regions", "PxSort", {"operator": "tsort", "key": order}, at=cell(1))
    regions = job.link(
        source,
        rank,
        "regions",
        [
            "REGION_NAME varchar(40) null -- Sales region.",
            "FISCAL_QUARTER char(7) -- Such as 2025-Q3.",
            "PROFIT_THOUSANDS decimal(12,1) -- The region's profit before tax.",
            "VERSUS_PLAN_THOUSANDS decimal(12,1) -- How far that is above or below the budget.",
        ],
    )
    target = job.file("Board_Pack", "#psFolders.Outbound#/board_pack_regions.csv", at=cell(2))
    job.link(rank, target, "ranked", regions.copy())
    return job


def items() -> list[Exportable]:
    return [_stage_budget(), _build_quarterly_actuals(), _load_fact_branch_profit(), _export_board_pack()]


def write(folder: Path) -> list[Path]:
    return [export(folder, FILE, items())]
