import pytest

from catalog.moments import now
from lineage.dropping.answers import can_drop
from lineage.impact.effects import impact_of
from lineage.impact.text import affected_lines
from tests.support.glossary import Person
from tests.support.jobs import caller, load, mover
from tests.support.links import ASSETS
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")


def affected(catalog, *names):
    report = impact_of([catalog.asset(name) for name in names], now()).as_json()
    stewards = {it["id"]: it["name"] for it in report["stewards"]}
    return [
        (
            stewards[row["steward"]],
            row["asset"]["name"],
            " ".join(row["uses"]),
            *(" ".join(it["name"] for it in row[part]) for part in ("value_columns", "filter_columns")),
        )
        for row in report["affected"]
    ]


@pytest.fixture
def estate(catalog):
    catalog.ingest(
        toy(
            Copy="a.x > b.x; a.z > b.z; a >> b",
            Pick="b.x ? c; o.k > c.k",
            Next="c.k > d.k",
            Peek="b.x > ~l.x",
            Other="a.z > e.z",
        )
    )
    return catalog


def test_value_use_is_apart_from_filter_use_and_from_reading(estate):
    assert [row[1:] for row in affected(estate, "a.x")] == [
        ("b", "value", "x", ""),
        ("c", "filter", "", "k"),
        ("d", "filter", "", "k"),
        ("Copy", "value", "", ""),
        ("Next", "filter", "", ""),
        ("Pick", "filter", "", ""),
        ("Peek", "reads", "", ""),
    ]


def test_several_starts_give_what_their_table_gives(estate):
    assert affected(estate, "a.x", "a.z") == affected(estate, "dw.a")
    assert ("No steward", "b", "value", "x z", "") in affected(estate, "dw.a")


def test_terms_and_business_processes_stand_under_their_stewards(estate):
    finance, risk = (estate.concept("steward", name) for name in ("Finance", "Risk"))
    term = estate.concept("term", "Key", parent=estate.concept("category", "Keys", stewards=risk))
    estate.note("d.k", terms=term)
    estate.note("e.z", terms=estate.concept("term", "Unaffected"))
    estate.note("db.dw", stewards=finance)
    estate.note("c.k", stewards=risk)
    closing = estate.concept("business_process", "Closing", relies_on=term)
    estate.concept("business_process", "Audit", relies_on=closing)
    estate.concept("business_process", "Backup", relies_on=estate.asset("db.dw").id)
    estate.concept("business_process", "Elsewhere", relies_on=estate.asset("dw.e").id)
    assert [row[:3] for row in affected(estate, "c.k")] == [
        ("Finance", "d", "value"),
        ("Risk", "Key", "value"),
        ("No steward", "Next", "value"),
        *(("No steward", name, "value") for name in ("Audit", "Backup", "Closing")),
    ]
    assert ("Risk", "c", "filter", "", "k") in affected(estate, "b.x")


def test_the_sequences_that_run_a_job_are_affected(catalog):
    job = mover(source="/in.csv", target="/out.csv")
    load(catalog, job, caller("Nightly", "Move", {}))
    expected = [("/out.csv", "value"), ("Move", "value"), ("Nightly", "runs")]
    assert [row[1:3] for row in affected(catalog, "in.csv.ID")] == expected
    assert [row[1:3] for row in affected(catalog, "Move")] == expected


def test_pages_filters_and_gaps(estate, client_as):
    estate.ingest(toy(Java="gap down d.k"))
    address = f"/api/v1/assets/{estate.asset('a.x').id}/impact/"
    reply = client_as("viewer").get(address, {"use": "filter", "steward": 0, "offset": 1, "limit": 2}).json()
    assert (reply["total"], [row["asset"]["name"] for row in reply["affected"]]) == (4, ["d", "Next"])
    assert reply["summary"] == (
        "A change to x affects 3 tables and 4 jobs. The way passes 1 gap, so there may be more."
    )
    assert len(client_as("viewer").get(f"{address}csv/", {"use": "filter"}).content.splitlines()) == 5


@pytest.fixture
def reported(estate):
    estate.ingest({"bi.csv": ASSETS})
    ends = {"source": estate.asset("d.k").id, "target": estate.asset("Margins").id}
    Person("ann").post("links/", 201, reason="Seen", **ends)
    return estate


def test_reports_come_before_every_steward(reported):
    reported.note("db.dw", stewards=reported.concept("steward", "Finance"))
    assert [row[:2] for row in affected(reported, "a.x")][:2] == [("No steward", "Margins"), ("Finance", "b")]
    report = impact_of([reported.asset("a.x")], now()).as_json()
    assert report["summary"].startswith("A change to x affects 1 report, 3 tables")
    assert [it["name"] for it in report["stewards"]] == ["Finance", "No steward"]
    assert [it for it in affected_lines(report) if it[:1].isalpha()] == ["Reports", "Finance", "No steward"]


def test_dropping_names_the_reports_that_each_name_reaches(reported):
    rows = can_drop("a.x\na.z\ndw.o\ndw.e", now())["names"]
    margins = reported.asset("Margins").id
    assert [row["reports"] for row in rows] == [[margins], [], [margins], []]
    assert rows[0]["reason"].startswith("It is used by Copy. It reaches 1 report.")
