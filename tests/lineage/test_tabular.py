import csv
import io
import random
import re
import zipfile

import pytest
from lxml import etree

from lineage import links, tabular
from lineage.tabular import Sheet, as_csv, as_xlsx
from lineage.text import as_text
from lineage.vocabulary import Kind
from tests.support.toy import toy

AWKWARD = ["=1+1", "{=A1}", "+A", "007", "1E5", "<r>a & b</r>", "https://example.org", "Größe\n二"]


def read(content):
    """Each sheet's cells that are not empty."""

    def value(cell):
        return "".join(cell.itertext()) if cell.get("t") == "inlineStr" else int(cell.findtext("{*}v"))

    workbook = zipfile.ZipFile(io.BytesIO(content))
    sheets = etree.parse(workbook.open("xl/workbook.xml")).iter("{*}sheet")
    pages = {it.get("name"): workbook.open(f"xl/worksheets/sheet{it.get('sheetId')}.xml") for it in sheets}
    return {
        name: [list(map(value, row)) for row in etree.parse(it).iter("{*}row")] for name, it in pages.items()
    }


def test_names_stay_text_under_a_frozen_header():
    rows = [[name] for name in AWKWARD]
    content = as_xlsx([Sheet("Names", ["Name"], rows)])
    assert read(content) == {"Names": [["Name"], *rows]}
    page = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b'state="frozen"' in page and not re.search(b"<f[ >]", page)


@pytest.mark.parametrize("letter", ["a", "😀"])
def test_a_cell_that_is_too_long_says_that_it_was_cut(letter):
    (_, (cell,)) = read(as_xlsx([Sheet("Long", ["Text"], [[letter * 40_000]])]))["Long"]
    assert cell.endswith(tabular.CUT) and 32_700 < len(cell.encode("utf-16-le")) // 2 <= 32_767


def test_a_sheet_that_is_too_long_goes_on_in_another(monkeypatch):
    monkeypatch.setattr(tabular, "EXCEL_ROWS", 2)
    sheets = [Sheet("Rows", ["N"], ([n] for n in range(4))), Sheet("None", ["N"], [])]
    assert read(as_xlsx(sheets)) == {"Rows": [["N"], [0], [1]], "Rows 2": [["N"], [2], [3]], "None": [["N"]]}


def test_csv_beyond_ascii_is_marked_for_excel():
    assert as_csv([Sheet("", ["N"], [["Größe"]], main=True)]) == "\ufeffN\r\nGröße\r\n".encode()


def test_csv_is_what_the_standard_library_writes(monkeypatch):
    monkeypatch.setattr(tabular, "ROWS_AT_ONCE", 7)
    pick = random.Random(1).choices
    cells = [-1, 0, 12, None, "", *("a" + "".join(pick('b ,;"\r\n\t=', k=3)) for _ in range(40))]
    rows = [pick(cells, k=width) for width in pick([2, 3], [1, 20], k=200)]
    expected = io.StringIO()
    csv.writer(expected).writerows([["A", "B"], *rows, [], ["C"]])
    sheets = [Sheet("", ["A", "B"], rows, main=True), Sheet("", ["C"], [], main=True)]
    assert as_csv(sheets).decode() == expected.getvalue()


def test_a_workbook_has_the_rows_of_the_screen_and_tells_of_drawn_links(catalog, toy_reader, client_as):
    catalog.ingest(toy(load="a.x > b.x = f(x); gap up a.x; columns c x; columns z x"))
    for source in ("c.x", "z.x"):
        links.draw(catalog.asset(source), catalog.asset("b.x"), Kind.DIRECT, "Data Office", "By FTP.")
    url = f"/api/v1/assets/{catalog.asset('b.x').id}/lineage/xlsx/"
    reply = client_as("viewer").get(url, {"direction": "upstream", "certainty": "declared", "sort": "-path"})
    sheets = read(reply.content)
    assert list(sheets) == ["Summary", "Assets", "Edges", "Gaps"]
    assert ["Filters", "certainty: declared"] in sheets["Summary"]
    note = "Drawn by Data Office: By FTP."
    assert [(row[0], row[-1]) for row in sheets["Assets"][1:]] == [("db.dw.z.x", note), ("db.dw.c.x", note)]
    assert [row[:2] for row in sheets["Edges"][1:]] == [
        ["db.dw.c.x", "db.dw.b.x"],
        ["db.dw.z.x", "db.dw.b.x"],
    ]
    assert sheets["Gaps"][1][0] == "a.x is opaque."
    assert f"     {note}" in as_text(catalog.lineage("b.x"))
