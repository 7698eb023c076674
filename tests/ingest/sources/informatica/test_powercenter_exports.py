import io

import pytest

from headwater.sample.powercenter_writer import (
    Element,
    export,
    mapping,
    outputs,
    ports,
    settings,
    transformation,
    workflow,
)
from ingest.sources.informatica import splitting
from tests.support.powercenter import ORDERS, OUT, causes, file, load, qualifier, session


def reusable(expression):
    return transformation("T", "Expression", ports("A B", "INPUT"), outputs(P=expression), reusable="YES")


def using(name, node, target):
    return mapping(
        name,
        [ORDERS, qualifier(), node, OUT],
        f"ORDERS SQ A B\nSQ {node.name} A B\n{node.name} OUT P>{target}",
    )


def test_a_mapping_uses_the_definitions_exported_beside_it(catalog):
    old, new = reusable("A"), reusable("B")
    catalog.ingest({"old.xml": file(using("m", old, "X"), old), "new.xml": file(new, using("n", new, "Y"))})
    assert catalog.pairs() == {"ORDERS.A > OUT.X", "ORDERS.B > OUT.Y"}


@pytest.mark.parametrize("is_together", [True, False])
def test_a_shortcut_leads_into_a_shared_folder(catalog, is_together):
    shortcut = Element(
        "SHORTCUT",
        "sc_T",
        objecttype="TRANSFORMATION",
        type="Expression",
        foldername="Shared",
        refobjectname="T",
    )
    own, shared = {"DW": [ORDERS, OUT, using("m", shortcut, "X"), shortcut]}, {"Shared": [reusable("B")]}
    catalog.ingest({"m.xml": export("REP", own | shared if is_together else own)})
    if not is_together:
        assert causes(catalog) == {("missing_definition", "T")}
        assert {it["certainty"] for it in catalog.edges()} == {"assumed"}
        catalog.ingest({"shared.xml": export("REP", shared)})
    assert (catalog.pairs(), causes(catalog)) == ({"ORDERS.B > OUT.X"}, set())


def test_a_source_and_a_target_may_share_a_name(catalog):
    catalog.ingest({"m.xml": file(load()).replace('"OUT"', '"ORDERS"')})
    assert catalog.pairs() == {"ORDERS.A > ORDERS.X"}


def test_the_later_export_stands(catalog):
    catalog.ingest({"new.xml": file(load(wires="SQ OUT B>X"), date="01/02/2026 00:00:00")})
    catalog.ingest({"old.xml": file(load(), date="12/31/2025 00:00:00")})
    assert catalog.pairs() == {"ORDERS.B > OUT.X"}


@pytest.mark.parametrize("encoding", ["Windows-1252", "UTF-8", "UTF-16"])
def test_an_export_is_read_in_its_encoding(catalog, encoding):
    text = file(load()).replace("UTF-8", encoding).replace("ORDERS", "AÑO").replace("\n", "\r\n")
    catalog.ingest({"export": text.encode(encoding)})
    assert catalog.pairs() == {"AÑO.A > OUT.X"}
    (edge,) = catalog.edges()
    assert '<INSTANCE NAME ="OUT"' in text.split("\n")[edge["evidence"]["line"] - 1]


def test_where_the_chunks_end_changes_nothing(monkeypatch):
    raw = file(load(), workflow("wf", [session()])).replace("<TARGET ", "<!-- <MAPPING> --><TARGET ").encode()
    whole = list(splitting.Splitter(io.BytesIO(raw)).pieces())
    assert [it.kind for it in whole] == ["source", "target", "mapping", "workflow"]
    for size in (1, 7, 100):
        monkeypatch.setattr(splitting, "CHUNK", size)
        assert list(splitting.Splitter(io.BytesIO(raw)).pieces()) == whole


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.partition("</WORKFLOW>")[0], "cut short"),
        (lambda text: text.replace("</WORKFLOW>", ""), "no end tag"),
        (lambda text: text.replace('"Start"', '"&secret;"'), "malformed"),
    ],
)
def test_a_damaged_object_costs_no_other(catalog, spoil, message):
    done = catalog.ingest({"m.xml": spoil(file(load(), workflow("wf", [session()])))})
    (refused,) = done.items.filter(outcome="refused")
    assert (refused.name, message in refused.message) == ("wf", True)
    assert catalog.pairs() == {"ORDERS.A > OUT.X"}


def test_no_password_login_address_or_command_is_kept(catalog):
    design = load(
        sq={
            "Pre SQL": "ALTER USER u IDENTIFIED BY hidden1",
            "Sql Query": "SELECT o.PASSWORD FROM o@hq.example",
        },
        more=[
            Element("MAPPINGVARIABLE", "$$DbPassword", defaultvalue="hidden2"),
            Element(
                "TRANSFORMATION",
                "E",
                Element("TRANSFORMFIELD", "v_pwd", expression="LTRIM('hidden11') -- was hidden12"),
                Element("TRANSFORMFIELD", "P", expression="AES_DECRYPT(SUBSTR(A, 2), TO_CHAR('hidden13'))"),
                Element(
                    "METADATAEXTENSION", "OnInputRow_Method_Snippet", value='open(url, "u", "hidden14");'
                ),
            ),
        ],
    )
    tasks = [
        Element(
            "TASK",
            "mail",
            *settings({"Email User Name": "hidden3"}, "ATTRIBUTE"),
            description="hidden4@a.example",
        ),
        Element("TASK", "run", Element("VALUEPAIR", "Start it", value="pmcmd startworkflow -p hidden5")),
    ]
    tasks.append(Element("TASK", "set", Element("VALUEPAIR", "$$SQL_PWD", value="hidden15")))
    written = {
        "Password": "hidden6",
        "SQL Server Password": "hidden16",
        "Control File Content Override": ".LOGTABLE l;\n.LOGON dw/etl,hidden17;",
    }
    runs = workflow("wf", [session(written=written)], *tasks, servername="hidden7")
    values = "[Global]\n$$FTP_PWD=hidden8\n#$Param_Password=hidden9\n$$Login=scott/hidden10@db\n"
    done = catalog.ingest({"m.xml": file(design, runs), "p.txt": values})
    assert not done.items.filter(outcome="refused").exists()
    kept = "".join([*catalog.stored_texts(), *catalog.snapshot()])
    assert ("hidden" in kept, "etl_admin" in kept) == (False, False)
    assert catalog.pairs() == {"o.PASSWORD > OUT.X"}
