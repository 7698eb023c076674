"""The sample's chain across tools, walked from the chairman's report to Oracle and back."""

import re

import pytest
from python_calamine import CalamineWorkbook

expect = pytest.importorskip("playwright.sync_api").expect

CHAIN = (
    "LOAN_BALANCES",
    "Load_Loan_Exposure",
    "loan_exposure",
    "v_exposure_by_branch",
    "Exposure",
    "Chairman's dashboard",
)


def expect_chain(page, names):
    """Shows the whole picture, in which they stand from left to right."""
    picture = page.get_by_role("region", name="Lineage picture")
    page.get_by_role("button", name="Show everything").click()
    expect(picture.get_by_text(re.compile(r"^\d+ more$"))).to_have_count(0)
    boxes = [picture.get_by_text(name, exact=True).first for name in names]
    picture.get_by_role("button", name=re.compile("^Fit")).click()
    for box in boxes:
        expect(box).to_be_attached()
    lefts = picture.locator("text").evaluate_all(
        "(all, names) => names.map(n => all.find(it => it.textContent === n).getBoundingClientRect().x)",
        list(names),
    )
    assert lefts == sorted(lefts)


def test_from_a_report_to_oracle_and_back(new_page, server, admin_cookies, address, check_accessible):
    page = new_page(server, storage_state=admin_cookies)
    page.goto(address(page, "Chairman's dashboard", "report"))
    page.get_by_role("main").get_by_role("table").get_by_role(
        "link", name="Share of the book", exact=True
    ).click()
    page.get_by_role("link", name="Where did this come from?").click()
    expect_chain(page, CHAIN)
    check_accessible(page)

    page.get_by_role("link", name="LOAN_BALANCES.PRINCIPAL_OUTSTANDING").click()
    page.get_by_role("link", name="Where does this go?").click()
    expect(page.get_by_text("Report in BusinessObjects")).to_have_count(2)
    expect_chain(page, CHAIN)
    page.get_by_text("Business", exact=True).click()
    expect(page.get_by_text("Load_Loan_Exposure", exact=True)).to_have_count(0)
    expect(page.get_by_text("Report in BusinessObjects")).to_have_count(2)

    page.get_by_text("Impact", exact=True).click()
    reports = page.get_by_role("region", name="Reports")
    expect(page.get_by_role("row").nth(1)).to_contain_text("Branch watch list")
    expect(reports.get_by_role("row", name="Chairman's dashboard")).to_contain_text("Share of the book")
    expect(page.get_by_role("row", name=re.compile("^Exposure"))).to_contain_text("Total exposure")
    check_accessible(page)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Excel").click()
    with download.value.path().open("rb") as file:
        rows = (
            CalamineWorkbook.from_filelike(file)
            .get_sheet_by_name("Affected", load_merged_cells=False)
            .to_python()
        )
    assert len(rows) - 1 == page.locator("tbody tr").count()

    reports.get_by_role("link", name="Chairman's dashboard").click()
    expect(page).to_have_title("Chairman's dashboard · Report · Headwater")

    page.goto(f"{address(page, 'v_branch_visits.visits', 'column')}/lineage?direction=upstream")
    expect_chain(page, ("page_views.log", "web", "avro port 4141", "collector", "v_branch_visits"))
