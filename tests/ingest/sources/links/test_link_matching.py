from itertools import permutations

import pytest

from ingest.sources.mappings.fixes import fix_text
from tests.support.glossary_files import IN_DW
from tests.support.links import ASSETS, IGC

SHEET = "Source,Target\n"


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_gap_closes_when_the_asset_arrives(catalog, faults, order):
    files = [
        {"a.sql": "CREATE TABLE S.A (X INT);"},
        {"b.sql": "CREATE TABLE S.B (Y INT);"},
        {"m.csv": f"{SHEET}A.X,B.Y"},
    ]
    for place in order[:2]:
        catalog.ingest(files[place], **IN_DW)
    if order[2] < 2:
        known = ("B.Y", "upstream") if order[2] == 0 else ("A.X", "downstream")
        assert catalog.lineage(*known)["verdict"] == "gap"
        assert [it["blocks"] for it in catalog.gaps()] == [1]
    catalog.ingest(files[order[2]], **IN_DW)
    assert (catalog.pairs(), faults()) == ({"A.X > B.Y"}, [])


def test_several_matches_are_not_guessed_between_and_all_are_in_doubt(catalog, link, faults):
    assert link({"m.csv": f"{SHEET}INVOICE.NET,SALES.REVENUE\nFIN.RATE.RAET,SALES.VAT"}) == set()
    assert faults() == [
        "FIN.RATE.RAET, a source of SALES.VAT, is not in the catalog.",
        "INVOICE.NET, a source of SALES.REVENUE, could be any of DW.FIN.INVOICE.NET, DW.OLD.INVOICE.NET.",
    ]
    for name in ("FIN.INVOICE.NET", "OLD.INVOICE.NET", "FIN.RATE"):
        assert catalog.lineage(name, "downstream")["verdict"] == "gap"


def test_what_only_looks_alike_is_not_linked(link, faults):
    wrong = [
        "TEST.FIN.INVOICE.NET",
        "FIN.INVOICE.N_E_T",
        "FIN.INVOICE.B",
        "MM/CRM/FIN/INVOICE/NET",
        "MM/SAP/RATE/RATE",
        "/archive/data/in/sales.csv.AMOUNT",
        "csv.AMOUNT",
    ]
    assert link({"a.csv": ASSETS, "m.csv": IGC + "".join(f"{it},SALES.VAT\n" for it in wrong)}) == set()
    assert len(faults()) == len(wrong)


def test_enumerated_links_mean_all_at_one_location(link):
    ddl = 'CREATE TABLE S.T ("Id" INT, "iD" INT);'
    rows = "sourcePath,destinationPath\nMM/DW/S/T/id,MM/DW/MART/SALES/VAT\nINVOICE/NET,MM/DW/MART/SALES/VAT"
    assert link({"t.sql": ddl, "m.csv": rows}) == {"T.Id > SALES.VAT", "T.iD > SALES.VAT"}


def test_synonyms_lead_to_their_tables(link):
    rows = "h.DW.MART.BILLS.NET,SALES.REVENUE\nMART.BILLS.TAX,SALES.VAT\nBILLS.PAID,SALES.VAT"
    assert link({"m.csv": SHEET + rows}) == {
        "INVOICE.NET > SALES.REVENUE",
        "INVOICE.TAX > SALES.VAT",
        "INVOICE.PAID > SALES.VAT",
    }


@pytest.mark.parametrize(
    ("kind", "fix", "cells", "source"),
    [
        ("connection", {"name": "DSN", "database": "DW"}, ",h.DSN.FIN.INVOICE.NET", "INVOICE.NET"),
        ("connection", {"name": "DSN", "database": "DW", "schema": "FIN"}, ",DSN.INVOICE.NET", "INVOICE.NET"),
        ("connection", {"name": "Ledger", "database": "DW"}, "Ledger,RATE.RATE", "RATE.RATE"),
        (
            "same_schema",
            {"database": "DW", "schema": "F2", "as_database": "DW", "as_schema": "FIN"},
            ",F2.INVOICE.NET",
            "INVOICE.NET",
        ),
        (
            "same_path",
            {"prefix": "/mnt", "as_prefix": "/data"},
            ",/mnt/in/sales.csv.AMOUNT",
            "/data/in/sales.csv.AMOUNT",
        ),
    ],
    ids=range(5),
)
def test_what_an_admin_declares_applies(link, faults, kind, fix, cells, source):
    assert link({"a.csv": ASSETS, "m.csv": f"Source system,Source,Target\n{cells},SALES.VAT"}) == set()
    assert (link({"fix.json": fix_text(kind, fix, "admin")}), faults()) == ({f"{source} > SALES.VAT"}, [])
