import random

import pytest

from tests.support import links
from tests.support.glossary_files import IN_DW, refusals, written
from tests.support.links import IGC
from tests.support.specimens import zipped

REVENUE = {"INVOICE.NET > SALES.REVENUE"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": f"Name,{IGC}m,10.1.2.3.dw.fin.invoice.net,db.bank.example.DW.MART.SALES.REVENUE,,,\n"},
        {"a.zip": zipped({"Finance/a.csv": f"{IGC}FIN.INVOICE.NET,SALES.REVENUE,,,\n"})},
        {"a.csv": "Sales\nFIN.INVOICE.NET,OLD.INVOICE.NET,MART.SALES.REVENUE\n", "map.xml": links.COLUMN_MAP},
        {"a.csv": "destinationPath;sourcePath\n/MM/DW/MART/SALES/REVENUE;MM/Oracle prod/FIN/INVOICE/NET\n"},
        {"a.csv": "MM/default/FIN/INVOICE/NET,Column,MM/DW/MART/SALES/REVENUE,,\n"},
        {"a.csv": 'Source, Target\n"DB2/h/DW/FIN/INVOICE/NET",/DB2/h/DW/MART/SALES/REVENUE\n'},
        {"a.csv": r'"DB2/\"h\\\\1\"/DW/FIN/\"INVOICE\"/NET","DB2/h/DW/MART/SALES/REVENUE"'},
    ],
    ids=range(7),
)
def test_each_list_makes_the_same_edge(catalog, link, faults, files):
    assert (link(files), faults()) == (REVENUE, [])
    assert [it["certainty"] for it in catalog.edges()] == ["declared"]


def test_extension_mappings(catalog, link, faults):
    rows = (
        '"FIN.INVOICE.NET,FIN.INVOICE.A.B","SALES.REVENUE,SALES.VAT",Monthly,"SUM(NET,\nB)",\n'
        "FIN.RATE.RATE,,,,\nFIN.INVOICE.X\\,Y,SALES.VAT,,,\n"
    )
    assert link({"a.csv": IGC + rows}) == {
        f"INVOICE.{one} > SALES.{other}" for one in ("NET", "A.B") for other in ("REVENUE", "VAT")
    }
    assert {(it["expression"], it["evidence"]["line"]) for it in catalog.edges()} == {("SUM(NET,\nB)", 2)}
    assert catalog.lineage("RATE.RATE", "downstream")["verdict"] == "only_read"
    assert faults() == ["FIN.INVOICE.X,Y, a source of SALES.VAT, is not in the catalog."]


def test_a_document_waits_for_its_column_map(link, faults):
    assert link({"a.csv": "FIN.INVOICE.NET,x,MART.SALES.REVENUE\n"}) == set()
    assert "no column map" in faults()[0]
    assert (link({"a.xml": links.COLUMN_MAP}), faults()) == (REVENUE, [])


def test_sections_declare_assets_that_mappings_link(catalog, link, faults):
    rows = (
        "Billing.Invoice.post.total,/data/in/sales.csv.AMOUNT\nother./data/in/sales.csv.AMOUNT,APP.LEAD.ID\n"
        "db1.CRM.APP.LEAD,cognos.Finance.Margins\nBilling,FIN.RATE\n"
    )
    assert link({"e.csv": links.EXTENDED.replace(",", ";"), "a.csv": links.ASSETS, "m.csv": IGC + rows}) == {
        "post.total > /data/in/sales.csv.AMOUNT",
        "/data/in/sales.csv.AMOUNT > LEAD.ID",
        "APP.LEAD > Finance.Margins",
        "Billing.Billing (as a whole) > FIN.RATE",
    }
    assert (faults(), written()) == ([], {})
    assert catalog.asset("Margins").type == "report"
    assert catalog.asset("post.total").attributes["description"] == "Before tax"
    assert {"FIN.RATE", "Finance.Margins"} <= set(catalog.reached("Billing", "downstream"))


@pytest.mark.parametrize("extra", ["Retention", "Terminal", "Security label"])
def test_an_unknown_column_of_a_section_is_an_attribute(catalog, extra):
    rows = f"Name,Server,Folder,Description,{extra}\nMargins,cognos,Finance,Monthly,x"
    catalog.ingest({"a.csv": f"+++ BI Report - begin +++\n{rows}\n+++ BI Report - end +++"})
    assert (catalog.asset("Margins").attributes, written()) == ({"description": "Monthly", extra: "x"}, {})


def test_a_way_out_of_a_reused_openigc_asset_is_only_assumed(catalog, link):
    leaving = '</subFlows><subFlows flowType="DESIGN" reuseType="EXIT"><flow sourceIDs="f"'
    link({"flows.xml": links.OPENIGC_FLOWS.replace('<flow sourceIDs="f"', leaving)})
    certainties = {(it["target"]["path"][-1], it["certainty"]) for it in catalog.edges()}
    assert certainties == {("raw", "declared"), ("REVENUE", "assumed")}


def test_openigc(catalog, link, faults):
    expected = {"INVOICE.NET > load.raw", "INVOICE.TAX > load.raw", "load.raw > SALES.REVENUE"}
    assert link({"flows.xml": links.OPENIGC_FLOWS}) == expected
    assert (link({"assets.xml": links.OPENIGC_ASSETS}), faults()) == (expected, [])
    assert catalog.asset("load").attributes == {"Password": "********", "description": "Nightly"}
    assert "tiger" not in str(catalog.stored_texts())


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_mantas_files_in_any_order_or_as_one(catalog, link, faults, seed):
    export = f"Export\nBy,Finance,2025-01-31\nLayer,,,,\n{links.MANTA_EXPORT}".replace(",", "\t")
    files = [*links.MANTA_FILES.items()] if seed else [("export.csv", export)]
    random.Random(seed).shuffle(files)
    for name, text in files:
        assert refusals(catalog.ingest({name: text})) == {}
    assert link({}) == {'INVOICE.NET > load "all".raw', 'load "all".raw > SALES.REVENUE'}
    assert (catalog.pairs("indirect"), faults()) == ({"INVOICE.PAID > MART.SALES"}, [])
    assert "round(raw)" in [it["expression"] for it in catalog.edges()]
    script = catalog.asset('load "all"')
    assert (script.path[0], script.attributes["Owner"]) == ("Scripts", "Finance")
    assert "tiger" not in str(catalog.stored_texts())


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.csv", links.EXTENDED.rpartition("+++ Output")[0], 12, "cut short"),
        ("a.csv", links.EXTENDED.replace("post,Billing", "post,"), 8, "does not name its application"),
        ("a.csv", "Source,Src,Target\na,b,c", 1, "says the same"),
        ("a.xml", links.OPENIGC_ASSETS.replace('assetIDs="j"', 'assetIDs="f"'), 3, "inside itself"),
        ("edge.csv", "1,2,3,SIDEWAYS,1", 1, "DIRECT or FILTER"),
        ("node.csv", "1,,a,Script,1\n2,9,b,Column,1", 2, "No node has the ID 9"),
    ],
    ids=range(6),
)
def test_bad_files_are_refused_with_their_line(catalog, name, content, line, cause):
    assert cause in refusals(catalog.ingest({name: content}, **IN_DW))[line]
