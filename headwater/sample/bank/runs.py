"""A week of runs: payments warn on one night, and the credit card feed fails on another."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from headwater.sample.bank.cards import CARD_TYPES
from headwater.sample.bank.site import CARD_FEED, PROJECT, save
from headwater.sample.run_writer import Moved, RecordedRun, job_log, job_report, operational_metadata

_NIGHTS = [datetime(2025, 9, 25, 2) + timedelta(days=day) for day in range(7)]
_NIGHT_OF_WARNINGS, _NIGHT_OF_FAILURE = 4, 2


def _business_date(night: datetime) -> dict[str, str]:
    return {"pBusinessDate": f"{night - timedelta(days=1):%Y-%m-%d}"}


def _rates() -> Iterator[RecordedRun]:
    for number, night in enumerate(_NIGHTS):
        moved = (
            Moved("Read", "FX_Quotes", "quotes", "TREASURY.dbo.FX_QUOTES", 88_400 + 412 * number),
            Moved("Write", "FX_Rates", "rates", "/data/finance/work/fx_rates.ds", 6_120 + 34 * number),
        )
        yield RecordedRun("Stage_FX_Rates", night, 41 + number % 3, moved=moved)


def _payments() -> Iterator[RecordedRun]:
    for number, night in enumerate(_NIGHTS):
        read, held = 212_000 + 7_919 * number % 30_000, 3 * (number == _NIGHT_OF_WARNINGS)
        moved = (
            Moved("Read", "Settled_Payments", "payments", "COREBANK.CORE.PAYMENTS", read),
            Moved("Write", "Fact_Payment", "facts", "FINDW.MART.FACT_PAYMENT", read - held),
        )
        warnings = [f"Find_Rate,{node}: No rate for ISK; the row was rejected." for node in range(held)]
        started = night + timedelta(minutes=1)
        yield RecordedRun("Load_Fact_Payment", started, read // 900, _business_date(night), moved, warnings)


def _cards() -> Iterator[RecordedRun]:
    for number, night in enumerate(_NIGHTS):
        for place, card in enumerate(CARD_TYPES):
            values = {"pCardType": card, **_business_date(night), "$CARD_FEED_DIR": CARD_FEED}
            path, rows = (
                f"{CARD_FEED}/{card}_{values['pBusinessDate']}.csv",
                54_000 // (1 + place) + 613 * number,
            )
            moved = (
                Moved("Read", "Settlements", "raw", path, rows),
                Moved("Write", "Staged", "tidied", f"FINDW.STAGING.{card}_CARD_SETTLEMENTS", rows),
            )
            job, started = "Stage_Card_Settlements", night + timedelta(minutes=7 + 2 * place)
            if number == _NIGHT_OF_FAILURE and card == "CREDIT":
                fatal = f"Settlements,0: Unable to open {path}: No such file or directory."
                yield RecordedRun(job, started, 4, values, fatal=fatal)
            else:
                yield RecordedRun(job, started, rows // 800, values, moved)


def write(folder: Path) -> list[Path]:
    rates, payments, cards = list(_rates()), list(_payments()), list(_cards())
    files = {f"{runs[0].job}.log": job_log(runs) for runs in (payments, cards)}
    files |= {f"{run.job}_{run.started:%Y%m%d_%H%M%S}.xml": job_report(run) for run in rates}
    for run in (*payments, *cards):
        files[f"omd/{run.job}_{run.started:%Y%m%d_%H%M%S}.xml"] = operational_metadata(run, PROJECT)
    return [save(folder, f"runs/{name}", text) for name, text in files.items()]
