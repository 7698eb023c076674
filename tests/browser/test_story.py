"""From an empty catalog to the lineage of a column, as an admin and an analyst go about it."""

import csv
import re

import pytest

from headwater.sample import write_estate
from tests.support.server import running_server

expect = pytest.importorskip("playwright.sync_api").expect

AS_DROPPED = """([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


def test_an_upload_becomes_a_picture_and_a_text(new_page, check_accessible, tmp_path):
    files = write_estate(tmp_path / "bank")
    with running_server(tmp_path / "home") as server:
        page = new_page(server)
        page.goto(server.link)
        expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
        check_accessible(page)
        page.get_by_role("link", name="Skip for now").click()
        expect(page.get_by_text("The catalog is empty")).to_be_visible()

        page.get_by_role("link", name="Import files").click()
        expect(page.get_by_text("No imports yet")).to_be_visible()
        check_accessible(page)
        page.get_by_label("Folder to import").set_input_files(tmp_path / "bank")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.get_by_text("Done", exact=True)).to_be_visible(timeout=120_000)
        report_row = page.get_by_role("row", name="Load_Fact_Payment Added")
        expect(report_row).to_contain_text(re.compile(r"Added.*core_banking/payments\.dsx:\d+"))
        check_accessible(page)

        page.get_by_role("link", name="Search the catalog").click()
        page.get_by_placeholder("Search columns").press_sequentially("payment amount")
        expect(page.get_by_role("option").first).to_contain_text(
            re.compile("PAYMENT_AMOUNT_USD.*FACT_PAYMENT")
        )
        check_accessible(page)
        page.keyboard.press("Enter")
        expect(page).to_have_title("PAYMENT_AMOUNT_USD · Column · Headwater")

        page.get_by_role("link", name="Where did this come from?").click()
        picture = page.get_by_role("region", name="Lineage picture")
        expect(picture.get_by_role("button", name="PAYMENT_AMOUNT_USD", exact=True).last).to_be_in_viewport()
        page.get_by_text("Detail", exact=True).click()
        for name in ("AMOUNT_CENTS", "Load_Fact_Payment", "Settled_Payments", "Find_Rate", "Fact_Payment"):
            expect(picture.get_by_text(name, exact=True).first).to_be_attached()
        details = page.get_by_role("complementary", name="Details")
        # A level line has no height, so Playwright would not click it.
        wire = picture.get_by_label("PAYMENTS to Settled_Payments", exact=True).bounding_box()
        page.mouse.click(wire["x"] + wire["width"] / 2, wire["y"] + wire["height"] / 2)
        expect(details.locator("code")).to_have_text("p.AMOUNT_CENTS / 100")
        picture.get_by_role("button", name=re.compile("PAYMENT_AMOUNT_USD.*LOCAL_AMOUNT")).click()
        page.reload()
        expect(details.locator("code")).to_have_text("priced.LOCAL_AMOUNT * priced.USD_RATE")
        expect(details).to_contain_text("Exact")
        expect(details.get_by_role("list", name="Source lines")).to_contain_text("priced.USD_RATE")
        check_accessible(page)

        page.get_by_text("List", exact=True).click()
        page.get_by_text("Step by step").click()
        steps = page.get_by_role("region", name="Lineage as text").get_by_role("listitem")
        first_step = steps.filter(has_text="AMOUNT_CENTSCOREBANK › CORE › PAYMENTS")
        expect(first_step).to_contain_text(
            re.compile(r"Load_Fact_PaymentSettled_Payments.*AMOUNT_CENTS / 100.*Exact.*payments\.dsx:\d+")
        )
        check_accessible(page)
        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name="CSV").click()
        rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
        assert any("AMOUNT_CENTS" in cell for row in rows for cell in row)

        whole = next(file for file in files if file.name == "payments.dsx").read_bytes()
        lineage = page.url
        page.get_by_role("button", name="Admin", exact=True).click()
        page.get_by_role("menuitem", name="Imports").click()
        dropped = page.evaluate_handle(AS_DROPPED, ["cut.dsx", list(whole[: len(whole) // 2])])
        page.get_by_text("Drop files or folders here").dispatch_event("drop", {"dataTransfer": dropped})
        refused = page.get_by_role("region", name="Refused")
        expect(refused).to_contain_text(re.compile(r"cut\.dsx:\d+.*(ends|cut|truncated)"), timeout=120_000)
        page.goto(lineage)
        expect(first_step).to_have_count(1)
