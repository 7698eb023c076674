import json
from pathlib import Path

import jsonschema_rs
from django.core.management import call_command
from django.db import transaction

from headwater.sample import SQL_SOURCES, write_estate
from lineage.models import Edge
from tests.support.glossary import Person
from tests.support.jobs import load, mover
from tests.support.openlineage import copying, dataset, event, lines

SCHEMAS = [json.loads(it.read_text()) for it in (Path(__file__).parent / "spec").glob("*.json")]
REGISTRY = jsonschema_rs.Registry([(it["$id"], it) for it in SCHEMAS])


def validate(value, address):
    """With every facet in it, each against the schema that it names."""
    if address:
        jsonschema_rs.validate({"$ref": address}, value, registry=REGISTRY, validate_formats=True)
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        validate(inner, isinstance(inner, dict) and inner.get("_schemaURL"))


def data_edges(catalog):
    facts = ("kind", "certainty", "role", "expression")
    return {
        (*(tuple(it[end]["path"]) for end in ("source", "target")), *(it[name] for name in facts))
        for it in catalog.edges()
        if it["kind"] != "control"
    }


def exported(capsys):
    call_command("export", "openlineage")
    text = capsys.readouterr().out
    for line in text.splitlines():
        validate(json.loads(line), "https://openlineage.io/spec/2-0-2/OpenLineage.json")
    return text


def round_trip(catalog, capsys, fill):
    """Returns the events, and leaves a catalog that has only them."""
    with transaction.atomic():
        fill()
        edges, calls, text = data_edges(catalog), len(catalog.pairs("control")), exported(capsys)
        transaction.set_rollback(True)
    assert not catalog.ingest({"export.jsonl": text}).items.filter(outcome="refused").exists()
    assert edges and data_edges(catalog) == edges
    assert len(catalog.pairs("control")) == calls
    return {it["job"]["name"]: it for it in map(json.loads, text.splitlines())}


def test_the_sample_bank_validates_and_comes_back_the_same(catalog, capsys, tmp_path):
    def fill():
        catalog.ingest(*write_estate(tmp_path / "estate"))
        for folder, options in SQL_SOURCES.items():
            catalog.ingest(folder, source=options["source"], options=options)

    events = round_trip(catalog, capsys, fill)
    (output,) = events["LARKFIELD_FINANCE.Load_Sanctions_Cases"]["outputs"]
    assert (output["namespace"], output["name"]) == ("oracle://FINDW", "FINDW.COMPLIANCE.SANCTIONS_CASES")
    assert set(output["facets"]["columnLineage"]["fields"]) == {"CUSTOMER_ID", "PRIORITY"}
    assert any("Java" in at["message"] for gap in catalog.gaps() for at in gap["places"])


def test_odd_names_whole_tables_and_manual_links_come_back(catalog, capsys):
    odd = ['postgres://db my.db."a.b"."c""d"', "gs://b k", "kafka://k:9092 t", "hive://h s.t", "file C:\\x"]
    odd.append("headwater://custom.group.Library|custom.store.Copybook|custom.member.Item lib/a%2Fb")

    def fill():
        catalog.ingest(lines(copying(1), event(1, odd, [dataset("c")], job="odd")))
        steward, (a, b) = Person("ann"), (catalog.asset(it).id for it in ("a.x", "b.x"))
        steward.post("links/", 201, source=b, target=a, reason="Seen")
        steward.post("links/", 201, edge=Edge.objects.get(source=a, target=b).id, reason="Wrong")

    round_trip(catalog, capsys, fill)
    assert {it for it in catalog.pairs() if ".x" in it} == {"b.x > a.x"}


def test_two_files_that_only_share_a_parameters_name_stay_apart(catalog, capsys):
    jobs = mover("One", From="/a", To=None), mover("Two", "#To#", "/b", To=None)
    events = round_trip(catalog, capsys, lambda: load(catalog, *jobs)).values()
    assert (
        len({(it["namespace"], it["name"]) for its in events for it in its["inputs"] + its["outputs"]}) == 4
    )
    assert len(catalog.reached("/b.ID")) == 1


def test_the_download_is_what_the_command_prints(catalog, capsys, client_as):
    catalog.ingest(lines(copying(1)))
    reply = client_as("viewer").get("/api/v1/export/openlineage/")
    assert reply.getvalue().decode() == exported(capsys) != ""
    assert "openlineage-revision-1.jsonl" in reply["Content-Disposition"]


def test_a_job_with_only_a_gap_is_exported_with_it(catalog, capsys):
    catalog.ingest(lines(event(1, [], ["b"])))
    told = json.loads(exported(capsys))
    assert [it["name"] for it in told["outputs"]] == ["dw.s.b"]
    assert catalog.lineage("s.b")["verdict"] == "gap"
    (errors,) = told["run"]["facets"]["extractionError"]["errors"]
    assert errors == {"errorMessage": "load: its events do not say what is read to write b."}
