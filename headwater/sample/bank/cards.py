"""Card settlements: one generic job that serves two feeds, and the container that it uses."""

from pathlib import Path

from headwater.sample.bank.site import BUSINESS_DATE, WAREHOUSE, cell, export, new_job
from headwater.sample.dsx_writer import Column, Container, Job, Parameter

CARD_TYPES = ("DEBIT", "CREDIT")
_SETTLEMENT = (
    "SETTLEMENT_ID bigint key -- The card processor's reference.",
    "MERCHANT_NAME varchar(80) -- Who was paid.",
    "SETTLED_AMOUNT decimal(18,2) -- In US dollars.",
)


def _tidy_merchant() -> Container:
    container = Container("Tidy_Merchant", description="Spells merchants' names one way.")
    tidy = container.transformer("Tidy", at=cell(1))
    raw = container.link(container.boundary, tidy, "raw", _SETTLEMENT)
    name = "MERCHANT_NAME varchar(80) = UpCase(Trim(raw.MERCHANT_NAME))"
    columns: list[str | Column] = [*raw.copy("SETTLEMENT_ID"), name, *raw.copy("SETTLED_AMOUNT")]
    container.link(tidy, container.boundary, "tidied", columns)
    return container


def _stage_card_settlements(tidy_merchant: Container) -> Job:
    job = new_job(
        "Stage_Card_Settlements",
        "Cards",
        "Stages a day's settlements for one type of card.",
        Parameter("pCardType", CARD_TYPES[0], prompt="DEBIT or CREDIT"),
        BUSINESS_DATE,
        Parameter("$CARD_FEED_DIR", "$PROJDEF", prompt="Where the card processor delivers"),
    )
    job.annotate("Nightly_Finance runs this once for each type of card.")
    source = job.file("Settlements", "#$CARD_FEED_DIR#/#pCardType#_#pBusinessDate#.csv", at=cell(0))
    tidy = job.use("Tidy_Merchant", tidy_merchant, at=cell(1))
    target = job.database("Staged", WAREHOUSE, table="STAGING.#pCardType#_CARD_SETTLEMENTS", at=cell(2))
    job.link(source, tidy, "raw", _SETTLEMENT)
    job.link(tidy, target, "tidied", _SETTLEMENT)
    return job


def write(folder: Path) -> list[Path]:
    container = _tidy_merchant()
    return [export(folder, "core_banking/cards.xml", (_stage_card_settlements(container), container))]
