"""Interest earned on loans."""

from pathlib import Path

from headwater.sample.bank.reference import look_up_rate
from headwater.sample.bank.site import BUSINESS_DATE, CORE, WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import Job, Parameter, ParameterType, TableDefinition

_AREA = "Lending"
_BALANCES_PATH = "#psFolders.Landing#/loan_balances.csv"

_BALANCES = TableDefinition(
    "Sequential\\landing\\loan_balances.csv",
    [
        "LOAN_ID bigint key -- Loan number in core banking.",
        "BRANCH_CODE char(6) -- Branch that made the loan.",
        "BALANCE_DATE date key -- Day to which the balance applies.",
        "CURRENCY_CODE char(3) -- Currency of the loan.",
        "PRINCIPAL decimal(18,2) -- Principal owed at the end of the day.",
        "ANNUAL_RATE decimal(9,6) -- Base rate plus margin, as a fraction.",
        "DAY_COUNT_BASIS varchar(7) -- ACT/360 or ACT/365.",
        "DAYS_PAST_DUE integer -- Age of the oldest unpaid instalment.",
    ],
    "Nightly extract of open loans.",
)

_OPEN_LOANS = """\
SELECT l.LOAN_ID,
       l.BRANCH_CODE,
       b.BALANCE_DATE,
       l.CURRENCY_CODE,
       b.PRINCIPAL_OUTSTANDING                AS PRINCIPAL,
       (l.BASE_RATE_PCT + l.MARGIN_PCT) / 100 AS ANNUAL_RATE,
       l.DAY_COUNT_BASIS,
       NVL(b.DAYS_PAST_DUE, 0)                AS DAYS_PAST_DUE
  FROM CORE.LOANS l
  JOIN CORE.LOAN_BALANCES b ON b.LOAN_ID = l.LOAN_ID
 WHERE l.STATUS <> 'CLOSED'
   AND b.BALANCE_DATE = TO_DATE('#pBusinessDate#', 'YYYY-MM-DD')"""


def _extract_loan_balances() -> Job:
    job = new_job(
        "Extract_Loan_Balances", _AREA, "Lands the day's balance of every open loan.", BUSINESS_DATE
    )
    job.annotate("Kept short, so that core banking is free again before its own end-of-day run.")
    source = job.database("Open_Loans", CORE, sql=_OPEN_LOANS, at=cell(0), description="Terms and balances.")
    land = job.stage("Land", "PxCopy", at=cell(1))
    loans = job.link(source, land, "loans", _BALANCES.load())
    job.link(land, job.file("Loan_Balances", _BALANCES_PATH, at=cell(2)), "landed", loans.copy())
    return job


def _stage_loan_interest() -> Job:
    limit = Parameter("pNonAccrualDays", "90", ParameterType.INTEGER, "Days overdue at which accrual stops")
    job = new_job(
        "Stage_Loan_Interest", _AREA, "Accrues a day's interest on each loan, in US dollars.", limit
    )
    job.annotate(
        "Credit policy: a loan that is pNonAccrualDays overdue earns nothing until it is up to date."
    )
    source = job.file("Loan_Balances", _BALANCES_PATH, at=cell(0, 1))
    lookup = job.stage("Find_Rate", "PxLookup", at=cell(1, 1), description="A missing rate stops the job.")
    accrue = job.transformer(
        "Accrue_Interest",
        [
            "svDaysInYear integer = If priced.DAY_COUNT_BASIS = 'ACT/360' Then 360 Else 365",
            "svDailyInterest decimal(18,6) = priced.PRINCIPAL * priced.ANNUAL_RATE / svDaysInYear",
            "svEarned decimal(18,6) = If priced.DAYS_PAST_DUE >= pNonAccrualDays Then 0 Else svDailyInterest",
        ],
        at=cell(2, 1),
        description="Simple daily interest, by the loan's day-count convention.",
    )
    balances = job.link(source, lookup, "balances", _BALANCES.load())
    rates = look_up_rate(
        job, lookup, "balances.CURRENCY_CODE", "balances.BALANCE_DATE", at=cell(1, 0), missing="fail"
    )
    priced = job.link(lookup, accrue, "priced", [*balances.copy(), *rates.copy("USD_RATE")])
    job.link(
        accrue,
        job.database("Loan_Interest", WAREHOUSE, table="STAGING.LOAN_INTEREST", at=cell(3, 1)),
        "accruals",
        [
            *priced.copy("LOAN_ID", "BRANCH_CODE"),
            "ACCRUAL_DATE date key = priced.BALANCE_DATE -- Day on which the interest was earned.",
            "INTEREST_INCOME_USD decimal(18,2) = svEarned * priced.USD_RATE -- One day's interest.",
        ],
        constraint="priced.PRINCIPAL > 0",
    )
    return job


def write(folder: Path) -> list[Path]:
    items = (_extract_loan_balances(), _stage_loan_interest(), _BALANCES)
    return [export(folder, "core_banking/lending.dsx", items)]
