"""From a script whose dialect nobody has named to the line behind one of its edges."""

import re
import zipfile

import pytest

from tests.support.server import running_server

expect = pytest.importorskip("playwright.sync_api").expect

# Long enough that the procedure lies beyond the first lines that the document page fetches.
SCRIPT = (
    "-- <b>Change log</b>\n" * 1500
    + """\
CREATE TABLE SHOP.ORDERS (GROSS NUMBER, TAX NUMBER);
CREATE TABLE SHOP.SALES (NET NUMBER);
CREATE PROCEDURE SHOP.LOAD_SALES(p_least IN NUMBER) IS
BEGIN
  INSERT INTO SHOP.SALES (NET) SELECT GROSS - TAX FROM SHOP.ORDERS WHERE GROSS > p_least;
END;
/
"""
)


def test_a_script_becomes_a_procedure_and_its_lineage(new_page, check_accessible, tmp_path):
    (tmp_path / "sales.sql").write_text(SCRIPT)
    with zipfile.ZipFile(tmp_path / "sales.zip", "w") as archive:
        archive.writestr("sales.sql", SCRIPT)
    with running_server(tmp_path / "home") as server:
        page = new_page(server)
        page.goto(server.link)
        page.get_by_role("link", name="Skip for now").click()
        page.get_by_role("link", name="Import files").click()

        # The form cannot see into a zip, so it is the report that asks.
        source = page.get_by_placeholder("What each file says of itself")
        source.fill("Shop")
        page.get_by_label("Files to import").set_input_files(tmp_path / "sales.zip")
        page.get_by_role("link", name="Choose a dialect").click(timeout=120_000)
        expect(source).to_have_value("Shop")

        page.get_by_label("Files to import").set_input_files(tmp_path / "sales.sql")
        question = page.get_by_role("dialog", name="Which SQL dialect is this?")
        expect(question.get_by_role("button", name="Import 1 file")).to_be_disabled()
        question.get_by_label("SQL dialect").select_option("oracle")
        question.get_by_label("Database").fill("RETAIL")
        question.get_by_role("button", name="Import 1 file").click()
        expect(page.get_by_text("Done", exact=True)).to_be_visible(timeout=120_000)
        report = page.url

        page.get_by_role("link", name="All imports").click()
        source.fill("Shop")
        expect(page.get_by_label("SQL dialect").locator(":checked")).to_have_text("Oracle, as before")
        expect(page.get_by_label("Database")).to_have_attribute("placeholder", "RETAIL, as before")

        page.goto(report)
        page.get_by_role("link", name="sales.sql").click()
        page.get_by_role("region", name="Defines").get_by_role("link", name="LOAD_SALES").click()
        expect(page).to_have_title("LOAD_SALES · Procedure · Headwater")
        expect(page.get_by_role("region", name="Parameters")).to_contain_text(re.compile("p_least", re.I))
        expect(page.get_by_role("region", name="Reads")).to_contain_text("ORDERS")
        expect(page.get_by_role("listitem").filter(has_text="CREATE")).to_have_text(
            ["1503CREATE PROCEDURE SHOP.LOAD_SALES(p_least IN NUMBER) IS"]
        )
        check_accessible(page)

        page.get_by_role("region", name="Writes").get_by_role("link", name="SALES").click()
        page.get_by_role("link", name="Sources of NET").click()
        picture = page.get_by_role("region", name="Lineage picture")
        expect(picture.get_by_role("button", name="GROSS", exact=True)).to_be_in_viewport()
        expect(picture.get_by_role("button", name="into stages")).to_have_count(0)
        # A level line has no height, so Playwright would not click it.
        wire = picture.get_by_label("LOAD_SALES to SALES", exact=True).bounding_box()
        page.mouse.click(wire["x"] + wire["width"] / 2, wire["y"] + wire["height"] / 2)
        marked = page.get_by_role("list", name="Source lines").locator("[aria-current=true]")
        expect(marked).to_contain_text("1505  INSERT INTO SHOP.SALES")
        expect(marked.locator(".sql-keyword")).to_have_text(["INSERT", "INTO", "SELECT", "FROM", "WHERE"])

        page.get_by_role("link", name="sales.sql:1505").click()
        expect(page).to_have_url(re.compile(r"/documents/\d+\?line=1505$"))
        page.reload()
        expect(marked).to_contain_text("INSERT INTO SHOP.SALES")
        expect(marked).to_be_in_viewport()
        assert page.get_by_role("listitem").count() < 200
        expect(page.get_by_text("-- <b>Change log</b>").last).to_be_visible()
        check_accessible(page)
