"""An admin closes the sample bank's gaps in place. The tests share one server, and each has its own gap."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def page(new_page, server, admin_cookies):
    return new_page(server, storage_state=admin_cookies)


def relinked(page):
    status = page.get_by_role("status", name="Relinking")
    expect(status).to_contain_text("The graph is relinked", timeout=120_000)
    said = status.inner_text()
    status.get_by_role("button", name="Dismiss").click()
    return said


def sources_of(page, address):
    page.goto(f"{address}/lineage?direction=upstream&level=data&view=text")
    expect(page.get_by_role("region", name="Summary")).to_be_visible()
    return page.get_by_role("main")


def test_a_value_and_a_mapping_each_join_two_jobs(page, address, check_accessible):
    cases = address(page, "SANCTIONS_CASES", "table")
    directory = address(page, "branch_directory.csv", "file")
    expect(sources_of(page, cases)).to_contain_text("Load_Sanctions_Cases")
    expect(page.get_by_role("main")).not_to_contain_text("Screen_Customers")
    expect(sources_of(page, directory)).to_contain_text("Export_Branch_Directory")
    expect(page.get_by_role("main")).not_to_contain_text("Load_Dim_Branch")
    hits = page.request.get("/api/v1/search/", params={"q": "DIM_BRANCH", "type": "table"}).json()
    branches = {hit["path"][0]: f"/assets/{hit['id']}" for hit in hits if hit["name"] == "DIM_BRANCH"}

    page.get_by_role("link", name="Gaps", exact=True).click()
    parameter = page.get_by_role("article", name="Unresolved parameter: pCaseFolder")
    connection = page.get_by_role("article", name="Unmapped connection: DW_REPORTS")
    expect(parameter).to_contain_text("Screen_Customers")
    check_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Parameters to fill in").click()
    assert "pCaseFolder" in download.value.path().read_text()

    parameter.get_by_label("Value").fill("/data/compliance/inbox")
    parameter.get_by_role("button", name="Set value").click()
    relinked(page)
    expect(parameter).to_have_count(0)

    page.get_by_label("Cause", exact=True).select_option("unmapped_connection")
    expect(page).to_have_url(re.compile(r"\?cause=unmapped_connection$"))
    expect(page.get_by_role("article")).to_have_count(1)
    connection.get_by_role("textbox", name="Database").fill("FIN")
    page.get_by_role("option", name="FINDW").click()
    connection.get_by_role("button", name="Map").click()
    before, after = re.search(r"from ([\d.]+)% to ([\d.]+)%", relinked(page)).groups()
    assert float(before) < float(after)
    expect(page.get_by_role("region", name="Traced share")).to_contain_text(f"{after}%")
    expect(connection).to_have_count(0)

    expect(sources_of(page, cases)).to_contain_text("Screen_Customers")
    expect(sources_of(page, directory)).to_contain_text("Load_Dim_Branch")
    page.goto(branches["DW_REPORTS"])
    expect(page).to_have_url(branches["FINDW"])

    page.get_by_role("button", name="Admin", exact=True).click()
    page.get_by_role("menuitem", name="Rules").click()
    fix = page.get_by_role("region", name="All fixes").get_by_role("row", name="DW_REPORTS leads to FINDW")
    expect(fix).to_contain_text("admin")
    check_accessible(page)
    fix.get_by_role("button", name="Remove").click()
    relinked(page)
    page.get_by_role("link", name="Gaps", exact=True).click()
    expect(connection).to_be_visible()


def test_an_opaque_stage_takes_an_override(page, check_accessible):
    page.goto("/gaps?cause=opaque_step")
    page.get_by_role("article").filter(has_text="Screen_Customers").get_by_role(
        "link", name="Map the columns of"
    ).click()
    overrides = page.get_by_role("region", name="Overrides")
    overrides.get_by_label("Input column").select_option("CUSTOMER_ID")
    overrides.get_by_label("Output column").select_option("CUSTOMER_ID")
    overrides.get_by_label("Description").fill("Passed through <b>as is</b>")
    overrides.get_by_role("button", name="Save override").click()
    relinked(page)
    expect(overrides.get_by_role("table")).to_contain_text("Passed through <b>as is</b>")
    check_accessible(page)

    page.get_by_role("region", name="Output links").get_by_role("link", name="CUSTOMER_ID").first.click()
    expect(page).to_have_title(re.compile("^CUSTOMER_ID"))
    first = sources_of(page, page.url).get_by_role("row").nth(1)
    expect(first).to_contain_text(re.compile("Declared.*Passed through"))


def test_a_job_leaves_lineage_and_comes_back(page, address):
    page.goto(address(page, "Load_Fact_Payment", "job"))
    writes = page.get_by_role("region", name="Writes")
    page.get_by_role("button", name="Take out of lineage").click()
    relinked(page)
    expect(page.get_by_text("This job is out of lineage.")).to_be_visible()
    expect(writes.get_by_role("link")).to_have_count(0)
    page.get_by_role("button", name="Put back in lineage").click()
    relinked(page)
    expect(writes).to_contain_text("FACT_PAYMENT")
