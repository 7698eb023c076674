"""How a column is calculated, the impact of a change, and what can be dropped, on the sample estate."""

import csv
import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def page(new_page, server, admin_cookies):
    return new_page(server, refusals=[400], storage_state=admin_cookies)


def exported(page):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="CSV").click()
    return list(csv.DictReader(download.value.path().open(encoding="utf-8-sig", newline="")))


def test_a_derivation_reads_from_the_sources_to_the_result(page, address, check_accessible):
    page.goto(f"{address(page, 'QUARTERLY_PROFIT_VARIANCE', 'column')}/lineage?direction=downstream")
    page.get_by_text("How is this calculated?").click()
    expect(page.get_by_role("heading", name="calculated in 21 steps from 13 sources")).to_be_visible()
    steps = page.get_by_role("list", name="Steps").get_by_role("listitem")
    page.get_by_role("region", name="Result").get_by_role("button", name="Step 21").click()
    expect(steps.last).to_be_focused()
    expect(steps.last).to_contain_text("svVariance = svProfit - svBudget")
    expect(steps.nth(19)).to_contain_text("copied through PROFIT_BUDGET.BUDGET_PROFIT_USD")
    expect(page.get_by_role("region", name="Filters and joins")).to_contain_text("v.STATUS = 'APPROVED'")
    check_accessible(page)
    assert sum(bool(row["Step"]) for row in exported(page)) == steps.count() == 21
    steps.last.get_by_role("link", name=re.compile(r"finance_mart\.dsx:\d+")).click()
    expect(page).to_have_url(re.compile(r"/documents/\d+\?line="))


def test_impact_is_grouped_by_steward_and_filtered_by_use(page, address, check_accessible):
    page.goto(f"{address(page, 'FX_QUOTES.BID_RATE', 'column')}/lineage?direction=downstream&view=impact")
    expect(page.get_by_role("row", name=re.compile("^FACT_PAYMENT"))).to_contain_text("PAYMENT_AMOUNT_USD")
    check_accessible(page)
    page.get_by_label("Steward", exact=True).select_option(index=1)
    expect(page.get_by_role("table")).to_have_count(1)
    assert len(exported(page)) == page.locator("tbody tr").count()
    page.get_by_text(re.compile(r"^Runs \(\d+\)")).click()
    page.reload()
    expect(page.locator("tbody tr").filter(has_text="Nightly_Finance").first).to_contain_text(
        "Stage_FX_Rates"
    )
    assert {row["Use"] for row in exported(page)} == {"runs"}


def test_a_report_that_passes_a_gap_says_so(page, address):
    page.goto(f"{address(page, 'SANCTIONS_CASES', 'table')}/lineage")
    expect(page.get_by_text("Impact", exact=True)).to_be_visible()
    expect(page.get_by_text("How is this calculated?")).to_have_count(0)
    page.goto(f"{address(page, 'Screen_Customers', 'job')}/lineage?direction=downstream&view=impact")
    page.get_by_text("so it may be incomplete").click()
    expect(page.get_by_text("Give pCaseFolder a value.")).to_be_visible()


def test_a_pasted_list_gets_an_answer_for_each_name(page, check_accessible):
    page.goto("/")
    page.get_by_role("button", name="Tools", exact=True).click()
    page.get_by_role("menuitem", name="Can we drop?").click()
    page.get_by_label("Names").fill('Table name\n"dbo"."fx_quotes";\nSANCTIONS_CASES, DIM_BRANCH\tFX_QUOTES')
    page.get_by_role("button", name="Check").click()
    rows = page.locator("tbody tr")
    expect(rows).to_contain_text(
        [
            re.compile("FX_QUOTES.*Used by.*Stage_FX_Rates"),
            "SANCTIONS_CASES",
            re.compile("Cannot tell.*DW_REPORTS"),
        ]
    )
    check_accessible(page)
    page.get_by_text("Used (").click()
    page.reload()
    expect(rows.first).to_contain_text("FX_QUOTES")
    assert [row["Answer"] for row in exported(page)] == ["Used by"] * rows.count()
    page.get_by_label("Names").fill(",".join(f"t{number}" for number in range(501)))
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_role("alert")).to_contain_text("more than 500 names")
