"""Labels followed downstream, lineage from concepts, and an asset's context."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.catalog import short
from tests.support.glossary import Person
from tests.support.toy import toy

LOAD = "a.x > b.x = Trim(x); b.x > c.x; b.x > d.x; b.x > e.x; a.x ? f; g.y > h.y; a.z > b.z; gap down c.x"


@pytest.fixture
def ann(catalog, toy_reader):
    catalog.ingest(toy(load=LOAD))
    return Person("ann")


@pytest.fixture
def concepts(catalog, ann):
    label, category = catalog.concept("label", "Personal"), catalog.concept("category", "People")
    term = catalog.concept("term", "Name", labels=label, parent=category)
    catalog.note("a.x", terms=term)
    process = catalog.concept("business_process", "Mailing", relies_on=catalog.asset("a.x").id)
    return {"label": label, "category": category, "term": term, "process": process}


def test_a_label_is_followed_to_all_that_holds_its_values(catalog, ann, concepts):
    label = concepts["label"]
    for name in ("g.y", "c.x", "d"):
        catalog.note(name, labels=label)
    Person("bob").set(catalog.asset("e.x").id, "labels", label)
    report = ann.get(f"assets/{label}/following/")
    assert [(short(it["asset"]), it["state"]) for it in report["rows"]] == [
        *(("b.x", "lacking"), ("h.y", "lacking"), ("e.x", "drafted")),
        *(("c.x", "labelled"), ("d.x", "inherited")),
    ]
    page = ann.get(f"assets/{label}/following/", limit=1)
    assert (len(page["rows"]), page["total"], len(page["lacking"]), len(page["gaps"])) == (1, 5, 2, 1)
    lines = ann.client.get(f"/api/v1/assets/{label}/following/csv/").content.decode().splitlines()
    assert [page["gaps"][0]["message"] in it for it in lines[1:]] == [False, False, False, True, False]
    assert ann.client.get(f"/api/v1/assets/{concepts['term']}/following/").status_code == 400


@pytest.mark.parametrize("start", ["term", "label", "category", "process"])
def test_lineage_impact_and_the_picture_start_from_what_a_concept_stands_for(ann, concepts, start):
    report = ann.get(f"assets/{concepts[start]}/lineage/", direction="downstream")
    names = {it["id"]: short(it) for it in report["assets"]}
    assert {names[it["asset"]] for it in report["reached"]} == {"b.x", "c.x", "d.x", "e.x"}
    picture = ann.get(f"assets/{concepts[start]}/lineage/picture/", direction="downstream")
    assert {"a.x", "b.x"} <= set(map(short, picture["assets"]))
    impact = ann.get(f"assets/{concepts[start]}/impact/")
    assert {*"bcdef", "load"} <= {it["asset"]["name"] for it in impact["affected"]}
    assert concepts[start] not in {it["asset"]["id"] for it in impact["affected"]}
    assert report["summary"].startswith("The data behind Mailing goes to 4") == (start == "process")


def relations(person, id, **query):
    found = person.get(f"assets/{id}/context/", **query)["relations"]
    return {it["label"]: ([one["name"] for one in it["assets"]], it["count"]) for it in found}


def test_context_names_each_relation(catalog, ann, concepts):
    catalog.note("a", stewards=catalog.concept("steward", "Finance"))
    deleted = catalog.concept("term", "Gone")
    catalog.note("a.x", terms=deleted, dismissed=concepts["term"])
    ann.set(deleted, "name", [])
    assert {label: names for label, (names, _) in relations(ann, catalog.asset("a.x").id).items()} == {
        "In": ["a"],
        "Terms": ["Name"],
        "Business processes": ["Mailing"],
        "Stewards, inherited": ["Finance"],
        "Read by": ["load"],
    }
    assert relations(ann, concepts["term"]) == {
        "In": (["People"], 1),
        "Labels": (["Personal"], 1),
        "Assigned assets": (["x"], 1),
    }
    job = catalog.asset("load").id
    assert relations(ann, job)["Writes"] == (list("bcde"), 6)
    assert relations(ann, job, expand="Writes")["Writes"] == (list("bcdefh"), 6)


def test_a_list_of_children_has_their_meanings_in_as_many_queries_for_one_as_for_all(catalog, ann):
    catalog.ingest(toy(wide="columns w " + " ".join(f"c{n}" for n in range(8))))
    for n in range(8):
        catalog.note(f"w.c{n}", terms=catalog.concept("term", f"T{n}"), description=f"D{n}")
    table, counts = catalog.asset("w").id, []
    for limit in (1, 8):
        with CaptureQueriesContext(connection) as queries:
            rows = ann.get("assets/", parent=table, limit=limit)["results"]
        counts.append(len(queries))
    assert counts[0] == counts[1]
    meant = [(it["meaning"]["terms"][0]["name"], it["meaning"]["description"]) for it in rows]
    assert meant == [(f"T{n}", f"D{n}") for n in range(8)]
