import json

from headwater.watching.noticing import make_notices
from lineage.usage import usage
from tests.support.glossary import Person
from tests.support.glossary_files import IN_DW, refusals
from tests.support.links import DDL
from tests.support.rules import element, rule, rule_set


def model(*classes):
    return {"m.json": json.dumps({"headwater_model": "Z", "classes": classes})}


def test_a_class_that_moves_data_stands_between_tables(catalog):
    program = {"name": "Program", "role": "moves data", "attributes": [{"name": "Reads"}, {"name": "Writes"}]}
    catalog.ingest({"dw.sql": DDL}, source="DW", **IN_DW)
    catalog.ingest(model(program) | {"p.csv": "Program (model: Z),Reads,Writes\nPOST01,RATE,SALES\n"})
    ends = element("Table"), element("Program")
    reads = rule("source.Name = target.Reads", *ends, name="reads")
    writes = rule("source.Name = target.Writes", *ends, "TargetToSource", "writes")
    catalog.ingest(rule_set(reads, writes, source="DW", target="Z"))
    assert catalog.gaps() == []
    assert "MART.SALES" in catalog.reached("FIN.RATE", "downstream")
    assert "MART.SALES" in catalog.reached("FIN.RATE.RATE", "downstream")
    assert "FIN.RATE" in catalog.reached("SALES.VAT")
    assert "MART.SALES" in catalog.reached("POST01", "downstream")
    assert "FIN.RATE" in catalog.reached("POST01")
    admin, program = Person("root", "admin"), catalog.asset("POST01").id
    assert "1 table" in admin.get(f"assets/{program}/impact/")["summary"]
    uses = usage(catalog.asset("POST01"), catalog.moment())
    assert [[it["store"]["name"] for it in uses[way]] for way in ("reads", "writes")] == [["RATE"], ["SALES"]]
    assert "SALES" in str(admin.get(f"assets/{program}/lineage/picture/", direction="downstream"))
    assert catalog.lineage("POST01")["verdict"] == catalog.lineage("SALES.VAT")["verdict"]


def test_files_and_queues_are_linked_and_watched(catalog):
    comes_from = [{"name": "Comes from"}]
    files = model(
        {"name": "Host", "role": "holds others"},
        {"name": "File", "role": "holds data", "parent": "Host"},
        {"name": "Field", "role": "is a field", "parent": "File", "attributes": comes_from},
        {"name": "Queue manager", "role": "holds others"},
        {"name": "Queue", "role": "holds data", "parent": "Queue manager"},
        {"name": "Cube", "role": "holds data"},
        {"name": "Measure", "role": "is a field", "parent": "Cube"},
    ) | {
        "f.csv": "Host,File,Field (model: Z),Comes from\netl,/out/tax.csv,AMOUNT,INVOICE.TAX\n",
        "q.csv": "Queue manager,Queue (model: Z)\nQM1,TAX.OUT\n",
        "c.csv": "Cube,Measure (model: Z)\nTaxes,Due\n",
        "h.csv": "+++ Data File Field - begin +++\nName,Host,Data File,Path\nAMOUNT,etl,tax.csv,/out\n"
        "+++ Data File Field - end +++",
        "l.csv": "Source,Target\n/out/tax.csv.AMOUNT,QM1.TAX.OUT\nQM1.TAX.OUT,Taxes.Due\n",
    }
    assert refusals(catalog.ingest(files, {"dw.sql": DDL}, **IN_DW)) == {}
    assert (catalog.pairs(), catalog.gaps()) == (
        {"INVOICE.TAX > /out/tax.csv.AMOUNT", "/out/tax.csv.AMOUNT > QM1.TAX.OUT", "QM1.TAX.OUT > Taxes.Due"},
        [],
    )
    watcher = Person("watcher", "viewer")
    watcher.client.put(f"/api/v1/watches/{catalog.asset('Taxes').id}/")
    catalog.ingest({"f.csv": files["f.csv"].replace("INVOICE.TAX", "INVOICE.PAID")}, **IN_DW)
    make_notices()
    assert [[it["name"] for it in its["watched"]] for its in watcher.get("notices/")["results"]] == [
        ["Taxes"]
    ]
