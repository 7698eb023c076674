"""The sequence that runs the bank's night."""

from pathlib import Path

from headwater.sample.bank.cards import CARD_TYPES
from headwater.sample.bank.site import BUSINESS_DATE, CONNECTIONS, FOLDERS, cell, export
from headwater.sample.dsx_writer import Routine, Sequence, Trigger

_SETS = {each.name: each.name for each in (CONNECTIONS, FOLDERS)}
_DATED = {**_SETS, BUSINESS_DATE.name: BUSINESS_DATE.name}
_IS_PAST = Routine(
    "IsPastDate",
    ["Day"],
    "* A day can be loaded only once it is over.\nAns = Iconv(Day, 'D-YMD') < Date()",
    description="1 if a YYYY-MM-DD date is before today.",
)


def _nightly_finance() -> Sequence:
    night = Sequence(
        "Nightly_Finance",
        "Jobs\\Sequences",
        "Loads the day's rates, payments, loans and card settlements.",
        [CONNECTIONS, FOLDERS, BUSINESS_DATE],
        "2025-09-18 14.20.00",
    )
    night.annotate("Starts at 02:00. Nothing can be priced without rates, so their failure ends the night.")
    clear = night.command(
        "Clear_Rejects", "rm -f #psFolders.Rejects#/payments_without_rate.csv", at=cell(0, 1)
    )
    rates = night.run("Rates", "Stage_FX_Rates", _SETS, at=cell(1, 1))
    payments = night.run("Payments", "Load_Fact_Payment", _DATED, at=cell(2, 0))
    cards = [
        night.run(
            f"{card.title()}_Cards",
            "Stage_Card_Settlements",
            {**_DATED, "pCardType": f'"{card}"'},
            at=cell(3 + place, 0),
        )
        for place, card in enumerate(CARD_TYPES)
    ]
    balances = night.run("Loan_Balances", "Extract_Loan_Balances", _DATED, at=cell(2, 1))
    interest = night.run("Loan_Interest", "Stage_Loan_Interest", _SETS, at=cell(3, 1))
    check = night.call("Check_Date", _IS_PAST.name, {"Day": BUSINESS_DATE.name}, at=cell(0, 0))
    night.link(check, clear, "is_over", "Check_Date.$ReturnValue = 1")
    night.chain(clear, rates, balances, interest)
    night.chain(rates, payments)
    night.link(payments, cards[0], "loaded", "Payments.$JobStatus = 1 Or Payments.$JobStatus = 2")
    night.chain(*cards, trigger=Trigger.ALWAYS)
    stop = night.activity("Stop_The_Night", "CTerminatorActivity", at=cell(2, 2))
    night.link(rates, stop, "no_rates", Trigger.FAILED)
    return night


def write(folder: Path) -> list[Path]:
    return [export(folder, "finance/nightly.dsx", [_nightly_finance(), _IS_PAST])]
