"""Customers, and the sanctions screening that holds two of the estate's gaps."""

from pathlib import Path

from headwater.sample.bank.site import BUSINESS_DATE, CORE, WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import Job, Parameter, ParameterType, TableDefinition, keys, nested

_AREA = "Customers"

_CUSTOMERS = TableDefinition(
    "PlugIn\\COREBANK\\CORE.CUSTOMERS",
    [
        "CUSTOMER_ID bigint key -- Customer number in core banking.",
        "LEGAL_NAME varchar(120) -- Name as verified when the first account was opened.",
        "SEGMENT_CODE char(3) -- RET retail, SME small business, COR corporate.",
        "COUNTRY_CODE char(2) -- ISO 3166 country of residence.",
        "RISK_RATING char(1) -- Know-your-customer rating: L, M or H.",
    ],
    "One row for each customer of the bank.",
)

_LATEST_VERSIONS = """\
SELECT CUSTOMER_ID, LEGAL_NAME, SEGMENT_CODE, COUNTRY_CODE, RISK_RATING
  FROM (SELECT d.CUSTOMER_ID, d.LEGAL_NAME, d.SEGMENT_CODE, d.COUNTRY_CODE, d.RISK_RATING,
               ROW_NUMBER() OVER (PARTITION BY d.CUSTOMER_ID ORDER BY d.VALID_FROM DESC) AS RECENCY
          FROM MART.DIM_CUSTOMER d)
 WHERE RECENCY = 1"""


def _load_dim_customer() -> Job:
    job = new_job(
        "Load_Dim_Customer", _AREA, "Adds a version for each new or changed customer.", BUSINESS_DATE
    )
    job.annotate("History is never overwritten: a change adds a row with a new key and a later VALID_FROM.")
    known = job.database("Latest_Versions", WAREHOUSE, sql=_LATEST_VERSIONS, at=cell(0, 1))
    source = job.database("Customers", CORE, table="CORE.CUSTOMERS", at=cell(0))
    watched = ("LEGAL_NAME", "SEGMENT_CODE", "COUNTRY_CODE", "RISK_RATING")
    compare = job.stage(
        "Find_Changes",
        "PxChangeCapture",
        {
            "key": keys("CUSTOMER_ID"),
            "value": nested(*(("value", name) for name in watched)),
            "keepInsert\\dropInsert": "keepInsert",
            "keepEdit\\dropEdit": "keepEdit",
            "keepDelete\\dropDelete": "dropDelete",
            "keepCopy\\dropCopy": "dropCopy",
        },
        at=cell(1),
        description="Passes new and edited customers only.",
    )
    number = job.stage("Assign_Key", "PxSurrogateKeyGenerator", {"key": keys("CUSTOMER_KEY")}, at=cell(2))
    version = job.transformer("Date_Version", at=cell(3))
    job.link(known, compare, "before", _CUSTOMERS.load())
    after = job.link(source, compare, "after", _CUSTOMERS.load())
    changes = job.link(compare, number, "changes", [*after.copy(), "change_code tinyint = ChangeCode()"])
    new_key = "CUSTOMER_KEY bigint key = GenerateKey(CUSTOMER_KEY) -- Identifies one version of a customer."
    keyed = job.link(number, version, "keyed", [new_key, *changes.copy()])
    job.link(
        version,
        job.database("Dim_Customer", WAREHOUSE, table="MART.DIM_CUSTOMER", at=cell(4)),
        "versions",
        [
            *keyed.copy("CUSTOMER_KEY", "CUSTOMER_ID", *watched),
            "VALID_FROM date = StringToDate(pBusinessDate, '%yyyy-%mm-%dd') -- First day of this version.",
            "CHANGE_REASON varchar(7) = If keyed.change_code = 1 Then 'NEW' Else 'AMENDED'",
        ],
    )
    return job


def _screen_customers() -> Job:
    drop_folder = Parameter(
        "pCaseFolder", None, ParameterType.PATH, "Case system inbox (set by the scheduler)"
    )
    job = new_job("Screen_Customers", _AREA, "Checks customers against sanctions lists.", drop_folder)
    job.annotate("The matcher is a bought-in Java library. The scheduler supplies pCaseFolder at run time.")
    source = job.database("Dim_Customer", WAREHOUSE, table="MART.DIM_CUSTOMER", at=cell(0))
    matcher = job.stage(
        "Sanctions_Matcher",
        "JavaStagePX",
        at=cell(1),
        description="Scores names against the published lists.",
    )
    alerts = job.file("Alerts", "#pCaseFolder#/sanctions_alerts.csv", at=cell(2))
    job.link(source, matcher, "customers", _CUSTOMERS.load("CUSTOMER_ID", "LEGAL_NAME", "COUNTRY_CODE"))
    job.link(
        matcher,
        alerts,
        "alerts",
        [*_CUSTOMERS.load("CUSTOMER_ID"), "MATCH_SCORE decimal(5,2) -- From 0, no likeness, to 100."],
    )
    return job


def write(folder: Path) -> list[Path]:
    items = (_load_dim_customer(), _screen_customers(), _CUSTOMERS)
    return [export(folder, "core_banking/customers.dsx", items)]
