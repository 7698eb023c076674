"""The sample estate's second release: its diff, a history tab and the picture coloured by change."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_release_is_read_as_a_list_a_picture_and_a_history(
    new_page, server, admin_cookies, check_accessible
):
    page = new_page(server, storage_state=admin_cookies)
    page.goto("/history")
    for revision in (6, 5):
        page.get_by_label(f"Pick revision {revision}").click()
    page.get_by_role("link", name="Compare 5 with 6").click()
    jobs = page.get_by_role("region", name="Jobs and scripts").get_by_role("link")
    expect(jobs).to_have_text(
        ["Export_Board_Pack", "Export_Profit_Summary", "Load_Fact_Branch_Profit", "Stage_Operating_Costs"]
    )
    expect(jobs.nth(1)).to_have_attribute("href", re.compile(r"\?as_of=5$"))
    budget = (
        page.get_by_role("region", name="Expressions").get_by_role("listitem").filter(has_text="svBudget")
    )
    expect(budget.locator("ins")).to_have_text(["NullToZero(", ")"])
    check_accessible(page)

    page.get_by_text("Picture", exact=True).click()
    expect(page.locator(".spot[data-change=removed]").filter(has_text="GL_ACCOUNT").first).to_contain_text(
        "−"
    )
    expect(page.locator(".wire[data-change=removed]")).to_have_count(6)
    check_accessible(page)

    page.go_back()
    budget.get_by_role("link", name="QUARTERLY_PROFIT_VARIANCE").click()
    page.get_by_role("tab", name="History").click()
    expect(page.locator(".revision strong")).to_have_text(["Revision 6", "Revision 2", "Revision 1"])
    expect(budget.first).to_be_visible()
    check_accessible(page)

    page.get_by_role("link", name="Its lineage, coloured by change").first.click()
    page.locator(".writer .column[data-change=changed]").filter(has_text="QUARTERLY_PROFIT").click()
    expect(page.get_by_role("complementary", name="Details").locator("ins").first).to_have_text("NullToZero(")
    assert page.locator(".wire:not([data-change])").count() > 10
