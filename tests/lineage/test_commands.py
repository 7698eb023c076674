import csv
import io
import json
import zipfile

import pytest
from django.core.management import CommandError, call_command

from tests.support.toy import toy


@pytest.fixture
def run(catalog, toy_reader, capsysbinary):
    catalog.ingest(toy(load="a.x > b.x = =cmd()|x\x1b[2J; a.f ? b; gap up a.x", on="b.x > c.x; b.x > c.y"))

    def command(*arguments):
        call_command(*map(str, arguments))
        return capsysbinary.readouterr().out

    return command


def test_an_edge_is_exported_as_the_contract_says(run):
    edges = [json.loads(line) for line in run("export", "edges").splitlines()]
    assert len(edges) == 4
    assert next(edge for edge in edges if edge["kind"] == "indirect") == {
        "source": {"type": "column", "path": ["db", "dw", "a", "f"]},
        "target": {"type": "table", "path": ["db", "dw", "b"]},
        "kind": "indirect",
        "certainty": "exact",
        "role": "filter",
        "via": ["load"],
        "instance": "",
        "basis": "design",
        "expression": "",
        "evidence": {"file": "load.toy", "line": 4},
    }


def test_csv_has_a_row_for_each_asset_and_no_formula(run):
    rows = list(csv.DictReader(io.StringIO(run("lineage", "c.x", "--upstream", "--format", "csv").decode())))
    assert [(row["Asset"], row["Final"], row["Expression"][:6], row["Gaps"]) for row in rows] == [
        ("db.dw.b.x", "no", "", ""),
        ("db.dw.a.x", "yes", "'=cmd(", "a.x is opaque."),
    ]


def test_a_workbook_holds_text_and_no_formula(run, tmp_path):
    run("lineage", "c.x", "--upstream", "--format", "xlsx", "--output", tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as workbook:
        assert b"=cmd()" in workbook.read("xl/worksheets/sheet2.xml")
        assert b"<f>" not in workbook.read("xl/worksheets/sheet2.xml")


def test_text_tells_of_gaps_and_hidden_uses_and_cannot_steer_the_terminal(run):
    text = run("lineage", "c.x", "--upstream").decode()
    assert "Gap in load (load.toy:5): a.x is opaque." in text
    assert "Not shown: 1 indirect use" in text
    assert "\x1b" not in text


def test_as_of_answers_for_an_earlier_revision(run, catalog):
    catalog.ingest(toy(on="b.x > d.x"))
    totals = [
        json.loads(run("lineage", "b.x", "--downstream", "--format", "json", "--as-of", when))["total"]
        for when in ("1", "2", "2999-01-01")
    ]
    assert totals == [2, 1, 1]


def test_search_and_gaps_print_json_lists(run):
    assert [hit["path"] for hit in json.loads(run("search", "load"))] == [["load"]]
    assert [(gap["subject"], gap["blocks"]) for gap in json.loads(run("gaps"))] == [("a.x", 1)]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["lineage", "x", "--upstream"], "x is ambiguous. It may be:\n  db.dw.a.x"),
        (["lineage", "nothing", "--upstream"], "No asset is named nothing."),
        (["lineage", "c.x", "--upstream", "--as-of", "9"], "no revision as of 9"),
        (["export", "edges", "--as-of", "31/03/2025"], "neither a revision's id nor a date"),
        (["ingest", "no/such/file"], "No such file or folder"),
        (["ingest", ".", "--full"], "--full needs --source"),
    ],
)
def test_a_wrong_call_exits_2(run, arguments, said):
    with pytest.raises(CommandError, match=said) as caught:
        run(*arguments)
    assert caught.value.returncode == 2


def test_a_refusal_exits_1_and_the_rest_is_in(run, catalog, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/empty.dsx").touch()
    (tmp_path / "in/more.toy").write_text(toy(more="c.x > d.x")["more.toy"])
    with pytest.raises(CommandError) as caught:
        run("ingest", tmp_path / "in")
    assert (caught.value.returncode, "c.x > d.x" in catalog.pairs()) == (1, True)


def test_lineage_narrows_filters_and_sorts(run):
    def listed(*options):
        text = run("lineage", "c.x", "--upstream", "--format", "csv", *options).decode()
        return [row["Asset"].removeprefix("db.dw.") for row in csv.DictReader(io.StringIO(text))]

    assert listed("--to", "b.x") == listed("--text", "B.X") == ["b.x"]
    assert listed("--through", "b.x") == listed("--sort", "path", "--reverse") == ["b.x", "a.x"]
    assert listed("--sort", "path") == ["a.x", "b.x"]
    assert listed("--certainty", "assumed") == listed("--type", "table") == []


def test_control_lists_what_runs_the_jobs_on_the_way(run, catalog):
    catalog.ingest(toy(night="runs load", month="runs night", idle="columns z x"))
    text = run("lineage", "b.x", "--upstream", "--control", "--kind", "control").decode()
    assert "  2  night  [control, exact]\n     runs load\n" in text
    rows = csv.DictReader(
        io.StringIO(run("lineage", "b.x", "--upstream", "--control", "--format", "csv").decode())
    )
    assert [(it["Asset"], it["Reached from"]) for it in rows][-2:] == [("night", "load"), ("month", "night")]
    assert b"No known path" in run("lineage", "load", "--upstream", "--control", "--to", "idle")
