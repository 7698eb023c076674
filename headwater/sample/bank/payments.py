"""Payments and the fees that they earn."""

from pathlib import Path

from headwater.sample.bank.reference import look_up_rate
from headwater.sample.bank.site import BUSINESS_DATE, CORE, WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import Job, LinkType

_SETTLED_PAYMENTS = """\
SELECT p.PAYMENT_ID,
       a.CUSTOMER_ID,
       a.BRANCH_CODE,
       TRUNC(p.SETTLED_AT)       AS PAYMENT_DATE,
       p.CHANNEL_CODE,
       p.CURRENCY_CODE,
       p.AMOUNT_CENTS / 100      AS LOCAL_AMOUNT,
       NVL(p.FEE_CENTS, 0) / 100 AS LOCAL_FEE,
       a.FEES_WAIVED
  FROM CORE.PAYMENTS p
  JOIN CORE.ACCOUNTS a ON a.ACCOUNT_ID = p.DEBIT_ACCOUNT_ID
 WHERE p.STATUS = 'SETTLED'
   AND TRUNC(p.SETTLED_AT) = TO_DATE('#pBusinessDate#', 'YYYY-MM-DD')"""


def _load_fact_payment() -> Job:
    job = new_job(
        "Load_Fact_Payment", "Payments", "Loads the day's settled payments in US dollars.", BUSINESS_DATE
    )
    job.annotate("Runs nightly, after Stage_FX_Rates. A payment with no rate for its day is held for review.")
    source = job.database(
        "Settled_Payments",
        CORE,
        sql=_SETTLED_PAYMENTS,
        at=cell(0, 1),
        description="The day's payments, with the paying account's customer and branch.",
    )
    lookup = job.stage("Find_Rate", "PxLookup", at=cell(1, 1), description="Rate on the day of settlement.")
    convert = job.transformer(
        "Convert_To_USD",
        ["svFeeCharged decimal(18,2) = If priced.FEES_WAIVED = 'Y' Then 0 Else priced.LOCAL_FEE"],
        at=cell(2, 1),
        description="Converts amounts and fees, and names the channel.",
    )
    payments = job.link(
        source,
        lookup,
        "payments",
        [
            "PAYMENT_ID bigint key -- Payment reference in core banking.",
            "CUSTOMER_ID bigint -- The payer.",
            "BRANCH_CODE char(6) -- Branch that holds the paying account.",
            "PAYMENT_DATE date -- Day of settlement.",
            "CHANNEL_CODE char(1)",
            "CURRENCY_CODE char(3) -- Currency in which the payment was made.",
            "LOCAL_AMOUNT decimal(18,2) -- Amount in the payment's own currency.",
            "LOCAL_FEE decimal(18,2)",
            "FEES_WAIVED char(1)",
        ],
    )
    rates = look_up_rate(
        job, lookup, "payments.CURRENCY_CODE", "payments.PAYMENT_DATE", at=cell(1, 0), missing="reject"
    )
    priced = job.link(lookup, convert, "priced", [*payments.copy(), *rates.copy("USD_RATE")])
    held = job.file("Held_Payments", "#psFolders.Rejects#/payments_without_rate.csv", at=cell(1, 2))
    job.link(lookup, held, "no_rate", type=LinkType.REJECT)
    job.link(
        convert,
        job.database("Fact_Payment", WAREHOUSE, table="MART.FACT_PAYMENT", at=cell(3, 1)),
        "facts",
        [
            *priced.copy("PAYMENT_ID", "CUSTOMER_ID", "BRANCH_CODE", "PAYMENT_DATE", "CURRENCY_CODE"),
            "CHANNEL varchar(7) = If priced.CHANNEL_CODE = 'B' Then 'Branch' Else 'Digital'"
            " -- Where the customer gave the order.",
            "PAYMENT_AMOUNT_USD decimal(18,2) = priced.LOCAL_AMOUNT * priced.USD_RATE"
            " -- Payment amount in US dollars, at the closing rate on the day of settlement.",
            "FEE_INCOME_USD decimal(18,2) = svFeeCharged * priced.USD_RATE -- Fee earned, after waivers.",
        ],
    )
    return job


def write(folder: Path) -> list[Path]:
    return [export(folder, "core_banking/payments.dsx", [_load_fact_payment()])]
