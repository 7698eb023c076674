"""Reference data: exchange rates, the calendar and branches."""

from pathlib import Path

from headwater.sample.bank.site import (
    CORE,
    FISCAL_YEAR,
    TREASURY,
    TRUNCATE_FIRST,
    WAREHOUSE,
    cell,
    export,
    new_job,
)
from headwater.sample.dsx_writer import Job, Link, Stage, TableDefinition, keys, nested

_AREA = "Reference Data"
_RATES_PATH = "#psFolders.Work#/fx_rates.ds"

_FX_QUOTES = TableDefinition(
    "ODBC\\TREASURY\\dbo.FX_QUOTES",
    [
        "CURRENCY_CODE char(3) key -- ISO 4217 code of the quoted currency.",
        "RATE_DATE date key -- Trading day of the quote.",
        "QUOTED_AT timestamp key -- When the dealing desk published the quote.",
        "BID_RATE decimal(18,8) -- US dollars bid for one unit of the currency.",
        "ASK_RATE decimal(18,8) -- US dollars asked for one unit of the currency.",
    ],
    "Intraday exchange quotes from the treasury desk.",
)


def look_up_rate(
    job: Job, lookup: Stage, currency: str, day: str, *, at: tuple[int, int], missing: str
) -> Link:
    """Gives a Lookup stage the day's exchange rates as its reference."""
    return job.link(
        job.data_set("FX_Rates", _RATES_PATH, at=at, description="Closing rates from Stage_FX_Rates."),
        lookup,
        "rates",
        ["CURRENCY_CODE char(3)", "RATE_DATE date", "USD_RATE decimal(18,8)"],
        lookup={"CURRENCY_CODE": currency, "RATE_DATE": day},
        lookup_fail=missing,
    )


def _stage_fx_rates() -> Job:
    job = new_job("Stage_FX_Rates", _AREA, "Keeps one closing US dollar rate for each currency and day.")
    job.annotate("The day's last quote is the closing rate. Finance reports at the middle of bid and ask.")
    source = job.database(
        "FX_Quotes", TREASURY, table="dbo.FX_QUOTES", at=cell(0), description="Every quote from the desk."
    )
    order = nested(
        *(("key", name, {"asc\\desc": "asc"}) for name in ("CURRENCY_CODE", "RATE_DATE", "QUOTED_AT"))
    )
    sort = job.stage("Order_By_Time", "PxSort", {"operator": "tsort", "key": order}, at=cell(1))
    last = job.stage(
        "Keep_Last_Quote", "PxRemDup", {"keep": "last", "key": keys("CURRENCY_CODE", "RATE_DATE")}, at=cell(2)
    )
    mid = job.transformer("Mid_Rate", at=cell(3), description="Averages bid and ask; drops empty quotes.")
    quotes = job.link(source, sort, "quotes", _FX_QUOTES.load())
    ordered = job.link(sort, last, "ordered", quotes.copy())
    closing = job.link(last, mid, "closing", ordered.copy())
    job.link(
        mid,
        job.data_set("FX_Rates", _RATES_PATH, at=cell(4)),
        "rates",
        [
            *closing.copy("CURRENCY_CODE", "RATE_DATE"),
            "USD_RATE decimal(18,8) = (closing.BID_RATE + closing.ASK_RATE) / 2 -- Closing mid-market rate.",
        ],
        constraint="closing.BID_RATE > 0",
    )
    return job


def _load_dim_date() -> Job:
    job = new_job("Load_Dim_Date", _AREA, "Adds a fiscal year to the calendar.", FISCAL_YEAR)
    job.annotate("Run once a year. The fiscal year is the calendar year.")
    rows = job.stage("One_Row_A_Day", "PxRowGenerator", at=cell(0), description="Counts from 0 to 365.")
    calendar = job.transformer(
        "Calendar",
        [
            "svDate date = DateFromDaysSince(days.DAY_NUMBER, pFiscalYear : '-01-01')",
            "svQuarter integer = Floor((MonthFromDate(svDate) + 2) / 3)",
        ],
        at=cell(1),
    )
    job.link(rows, calendar, "days", ["DAY_NUMBER integer"], source_properties={"records": "366"})
    job.link(
        calendar,
        job.database("Dim_Date", WAREHOUSE, table="MART.DIM_DATE", at=cell(2)),
        "dates",
        [
            "CALENDAR_DATE date key = svDate -- The day.",
            "FISCAL_YEAR integer = YearFromDate(svDate) -- Four-digit fiscal year.",
            "FISCAL_QUARTER char(7) = YearFromDate(svDate) : '-Q' : svQuarter -- Such as 2025-Q3.",
        ],
        constraint="YearFromDate(svDate) = pFiscalYear",
    )
    return job


def _load_dim_branch() -> Job:
    job = new_job("Load_Dim_Branch", _AREA, "Rebuilds the branch dimension, with each branch's sales region.")
    job.annotate("Core banking does not know regions: Retail Operations sends them in a file every month.")
    source = job.database("Branches", CORE, table="CORE.BRANCHES", at=cell(0))
    region_file = job.file("Branch_Regions", "#psFolders.Landing#/branch_regions.csv", at=cell(0, 1))
    merge = job.stage(
        "Add_Region",
        "PxMerge",
        {"key": keys("BRANCH_CODE"), "dropBadMasters\\keepBadMasters": "keepBadMasters"},
        at=cell(1),
        description="A branch that has no region yet is kept.",
    )
    number = job.stage(
        "Number_Branches",
        "PxColumnGenerator",
        {"selection": "explicit", "schema": nested(("schema", "DISPLAY_ORDER"))},
        at=cell(2),
    )
    target = job.database("Dim_Branch", WAREHOUSE, table="MART.DIM_BRANCH", usage=TRUNCATE_FIRST, at=cell(3))
    branches = job.link(
        source,
        merge,
        "branches",
        [
            "BRANCH_CODE char(6) key -- The branch's number in core banking and in the ledger.",
            "BRANCH_NAME varchar(80) -- Name over the door.",
            "OPENED_ON date -- First day of trading.",
        ],
    )
    regions = job.link(
        region_file,
        merge,
        "regions",
        ["BRANCH_CODE char(6) key", "REGION_NAME varchar(40) null -- Sales region."],
    )
    merged = job.link(merge, number, "merged", [*branches.copy(), *regions.copy("REGION_NAME")])
    job.link(number, target, "numbered", [*merged.copy(), "DISPLAY_ORDER integer = Generate(DISPLAY_ORDER)"])
    return job


def write(folder: Path) -> list[Path]:
    items = (_stage_fx_rates(), _load_dim_date(), _load_dim_branch(), _FX_QUOTES)
    return [export(folder, "shared/reference_data.dsx", items)]
