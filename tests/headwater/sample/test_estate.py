from collections import Counter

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


def test_there_are_three_gaps_and_the_variance_passes_none(bank):
    gaps = [(gap["cause"], gap["subject"], at["via"]["name"]) for gap in bank.gaps() for at in gap["places"]]
    assert sorted(gaps) == [
        ("opaque_step", "JavaStagePX", "Screen_Customers"),
        ("unmapped_connection", "DW_REPORTS", "Export_Branch_Directory"),
        ("unresolved_parameter", "pCaseFolder", "Screen_Customers"),
    ]
    assert bank.lineage("QUARTERLY_PROFIT_VARIANCE")["gaps"] == []


def test_a_value_and_a_mapping_each_join_two_jobs(bank):
    def joined():
        cases, directory = "SANCTIONS_CASES.CUSTOMER_ID", "branch_directory.csv.BRANCH_NAME"
        return "DIM_CUSTOMER.CUSTOMER_ID" in bank.reached(cases), "BRANCHES.BRANCH_NAME" in bank.reached(
            directory
        )

    assert joined() == (False, False)
    value, mapping = (
        '[JOB/Screen_Customers]\npCaseFolder = "/data/compliance/inbox"',
        "[DW_REPORTS]\nDatabase_Name=FINDW",
    )
    bank.ingest({"datastageParameterOverride.txt": value, "more.ini": mapping})
    assert joined() == (True, True)
    assert [gap["cause"] for gap in bank.gaps()] == ["opaque_step"]


def test_the_generic_job_keeps_its_feeds_apart_by_design_and_in_a_week_of_runs(bank):
    amounts = {
        (edge["source"]["path"][1], edge["target"]["path"][2], edge["basis"])
        for edge in bank.edges()
        if edge["kind"] == "direct" and edge["target"]["path"][-1] == "SETTLED_AMOUNT"
    }
    assert amounts == {
        (f"/data/cards/incoming/{card}_{day}.csv", f"{card}_CARD_SETTLEMENTS", basis)
        for card in ("DEBIT", "CREDIT")
        for day, basis in (("2025-09-30", "design"), ("{date}", "operational"))
    }


def test_the_server_job_looks_up_through_its_hashed_file(bank):
    assert set(bank.reached("cash_orders.csv.ORDER_AMOUNT")) == {
        "/data/finance/landing/vault_counts.csv.CASH_HELD",
        "/data/finance/work/hf_cash_limits.CASH_LIMIT",
        "/data/finance/landing/cash_limits.csv.CASH_LIMIT",
    }


def test_a_week_of_runs_has_one_night_of_warnings_and_one_failure(bank, client_as):
    def statuses(job):
        (asset,) = (it for it in bank.assets() if (it["type"], it["path"][-1]) == ("job", job))
        runs = client_as("admin").get(f"/api/v1/assets/{asset['id']}/runs/").json()["results"]
        return Counter(run["status"] for run in runs)

    assert statuses("Stage_FX_Rates") == {"ok": 7}
    assert statuses("Load_Fact_Payment") == {"ok": 6, "warnings": 1}
    assert statuses("Stage_Card_Settlements") == {"ok": 13, "failed": 1}


def test_no_stored_document_holds_a_password(bank, files):
    written = "".join(path.read_text("latin-1") for path in files)
    stored = "".join(bank.stored_texts())
    shown = "".join(bank.snapshot())
    assert "PlanningPassword" in stored
    assert stored.count("BEGIN DSJOB") == written.count("BEGIN DSJOB")
    for slot, password in PASSWORDS.items():
        assert password in written, slot
        assert password not in stored, slot
        assert password not in shown, slot


def test_a_dbt_dashboard_leads_back_through_datastage_to_core_banking(bank):
    assert {"PAYMENTS.CHANNEL_CODE", "PAYMENTS.SETTLED_AT"} <= ultimate_sources(bank, "Channel trends")


def test_a_linking_rule_bridges_the_treasury_spreadsheet(bank):
    reached = bank.reached("cash_limits.csv.BRANCH_CODE")
    assert reached["/data/finance/outbound/branch_directory.csv.BRANCH_CODE"]["certainty"] == "declared"
