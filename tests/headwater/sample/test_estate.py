import pytest

from headwater.sample import PASSWORDS, write_estate

EXCHANGE_RATE = {"FX_QUOTES.BID_RATE", "FX_QUOTES.ASK_RATE"}


@pytest.fixture
def files(tmp_path):
    return write_estate(tmp_path / "estate")


@pytest.fixture
def bank(catalog, files):
    catalog.ingest(*files)
    return catalog


def ultimate_sources(bank, column):
    return {name for name, row in bank.reached(column).items() if row["final"]}


def test_the_estate_is_the_same_every_time(files, tmp_path):
    again = write_estate(tmp_path / "again")
    assert [path.read_bytes() for path in again] == [path.read_bytes() for path in files]
    assert set(files) == {path for path in (tmp_path / "estate").rglob("*") if path.is_file()}


def test_the_variance_comes_from_interest_fees_costs_and_the_budget(bank):
    interest = {
        "LOAN_BALANCES.PRINCIPAL_OUTSTANDING",
        "LOAN_BALANCES.DAYS_PAST_DUE",
        "LOANS.BASE_RATE_PCT",
        "LOANS.MARGIN_PCT",
        "LOANS.DAY_COUNT_BASIS",
    }
    fees = {"PAYMENTS.FEE_CENTS", "ACCOUNTS.FEES_WAIVED"}
    costs = {"JOURNAL_LINES.AMOUNT_USD", "JOURNAL_LINES.DEBIT_CREDIT"}
    budget = {"BUDGET_LINES.PLANNED_INCOME", "BUDGET_LINES.PLANNED_COST"}
    expected = interest | fees | EXCHANGE_RATE | costs | budget
    assert ultimate_sources(bank, "QUARTERLY_PROFIT_VARIANCE") == expected
    assert {row["certainty"] for row in bank.reached("QUARTERLY_PROFIT_VARIANCE").values()} == {"exact"}


def test_the_payment_amount_comes_from_core_banking_and_the_exchange_rate(bank):
    assert ultimate_sources(bank, "PAYMENT_AMOUNT_USD") == {"PAYMENTS.AMOUNT_CENTS", *EXCHANGE_RATE}


def test_the_only_gaps_are_in_sanctions_screening(bank):
    gaps = [(gap["cause"], gap["subject"], at["via"]["name"]) for gap in bank.gaps() for at in gap["places"]]
    assert sorted(gaps) == [
        ("opaque_step", "JavaStagePX", "Screen_Customers"),
        ("unresolved_parameter", "pCaseFolder", "Screen_Customers"),
    ]


def test_no_stored_document_holds_a_password(bank, files):
    written = "".join(path.read_text("cp1252") for path in files)
    stored = "".join(bank.stored_texts())
    shown = "".join(bank.snapshot())
    assert "PlanningPassword" in stored
    assert stored.count("BEGIN DSJOB") == written.count("BEGIN DSJOB")
    for slot, password in PASSWORDS.items():
        assert password in written, slot
        assert password not in stored, slot
        assert password not in shown, slot
