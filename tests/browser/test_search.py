"""Searching the sample estate: from anywhere, on the results page, and on to a bulk edit."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def page(new_page, server, admin_cookies):
    return new_page(server, storage_state=admin_cookies)


def results_on(page):
    return page.get_by_role("list", name="Results").locator("> li")


@pytest.mark.parametrize("keys", ["Control+k", "Meta+k"])
def test_the_keys_reach_search_even_from_another_field(page, keys, check_accessible):
    page.goto("/drop")
    page.get_by_role("textbox").first.click()
    page.keyboard.press(keys)
    expect(page.get_by_role("combobox", name="Search the catalog")).to_be_focused()
    page.keyboard.type("quaterly profit")
    expect(page.get_by_text("so this is for")).to_contain_text("quarterly profit")
    expect(page.get_by_role("option").first).to_contain_text("Quarterly Profit Variance")
    check_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Quarterly Profit Variance")).to_be_visible()


def test_the_results_page_keeps_its_whole_state_in_the_address(page, check_accessible):
    page.goto("/gaps")
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("legal name")
    page.get_by_role("option", name="See all results").click()
    results = results_on(page)
    page.get_by_role("button", name=re.compile(r"\d+ link columns in Load_Dim_Customer")).click()
    page.get_by_role("checkbox", name="Link columns").click()
    page.go_back()
    page.reload()
    expect(page.get_by_role("list", name="In Load_Dim_Customer")).to_contain_text("LEGAL_NAME")
    check_accessible(page)

    page.get_by_role("checkbox", name="Retail Operations").click()
    expect(results).to_have_count(1)
    page.reload()
    expect(page.get_by_role("checkbox", name="Retail Operations 1")).to_be_checked()
    expect(results).to_contain_text(["COREBANK › CORE › CUSTOMERS"])
    page.get_by_role("searchbox").fill("nulltozero")
    expect(page.get_by_text("with these filters")).to_be_visible()
    page.get_by_role("button", name="Clear filters").click()
    expect(results.locator("code mark")).to_have_text("NullToZero")

    page.get_by_role("searchbox").fill("a")
    page.get_by_role("button", name="Page 2").click()
    page.reload()
    expect(page.get_by_role("button", name="Page 2")).to_have_attribute("aria-current", "page")


def test_a_hit_leads_to_its_replacement_and_to_its_line_of_sql(page, check_accessible):
    page.emulate_media(color_scheme="dark")
    page.goto("/search?q=profit+gap")
    expect(results_on(page).nth(0)).to_contain_text("Replaces Profit Gap")
    expect(results_on(page).nth(1)).to_contain_text("Use Quarterly Profit Variance instead")
    check_accessible(page)
    page.get_by_role("searchbox").fill("create materialized")
    results_on(page).filter(has_text="profit_reporting.sql").get_by_role("link", name="line").click()
    expect(page).to_have_url(re.compile(r"/documents/\d+\?line=\d+"))
    expect(page.get_by_text("MV_REGION_SCORECARD").first).to_be_visible()


def test_results_are_described_in_bulk_and_markup_stays_text(page):
    page.goto("/search?q=risk_rating&type=column")
    page.get_by_role("checkbox", name="Select all on this page").check()
    bar = page.get_by_role("region", name="Selection")
    expect(bar).to_contain_text("2 selected")
    bar.get_by_role("button", name="Description").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").first.fill("<b>Quarantine</b> grade")
    dialog.get_by_role("button", name="Save").click()
    expect(bar).to_be_hidden()
    page.goto("/search?q=quarantine")
    expect(results_on(page).locator(".snippet")).to_have_text(["<b>Quarantine</b> grade"] * 2)
    expect(results_on(page).locator("mark")).to_have_text(["Quarantine"] * 2)
