import json
from io import StringIO

import pytest
from django.core.management import call_command

from ingest.api import history
from lineage import links
from lineage.vocabulary import Kind
from tests.support.diff import said
from tests.support.toy import toy


@pytest.fixture
def get(catalog, toy_reader, client_as):
    catalog.ingest(toy(one="a.x > b.x = f; a.y > b.y", two="b.x > c.x"), author="ops")
    catalog.ingest(toy(one="a.x > b.x = g; a.y > b.y"))
    catalog.ingest(toy(one="; a.x > b.x = g; a.y > b.y", other="p.x > q.x"))
    catalog.ingest(toy(two="b.y > c.x"))
    client = client_as("viewer")

    def get(path, status=200, **query):
        reply = client.get(f"/api/v1/{path}/", query)
        assert reply.status_code == status, reply.content
        return reply.json()

    return get


def test_revisions_say_who_and_what(get):
    listed = get("revisions")["results"]
    assert [
        (it["id"], it["previous"], it["author"], it["files"], *it["documents"].values()) for it in listed
    ] == [
        (4, 3, "", ["two.toy"], 0, 0, 1),
        (3, 2, "", ["one.toy", "other.toy"], 1, 0, 1),
        (2, 1, "", ["one.toy"], 0, 0, 1),
        (1, 0, "ops", ["one.toy", "two.toy"], 2, 0, 0),
    ]
    call_command("revisions", "--format", "json", stdout=(out := StringIO()))
    assert json.loads(out.getvalue()) == listed
    call_command("revisions", stdout=(out := StringIO()))
    assert out.getvalue().endswith("  ops  documents: 2 added  one.toy, two.toy\n")


def test_an_assets_history_has_only_its_own_changes(get, catalog, monkeypatch):
    def of(name, **query):
        results = get(f"assets/{catalog.asset(name).id}/history", **query)["results"]
        return {it["revision"] and it["revision"]["id"]: said(it["diff"]) for it in results}

    links.draw(catalog.asset("q.x"), catalog.asset("b.y"), Kind.DIRECT, "steward", "By hand")
    assert list(of("one")) == [2, 1]
    assert list(of("b")) == [None, 4, 2, 1]
    assert of("b.y") == {None: {"+ q.x > b.y"}, 4: {"+ b.y > c.x"}, 1: {"+ y", "+ a.y > b.y"}}
    assert of("b.x")[2] == {"~ x [f | g] feeds b.x", "~ a.x > b.x expression[f | g]"}
    assert list(of("b", as_of="2")) == [2, 1]
    monkeypatch.setattr(history, "MOST_FOUND", 2)
    assert list(of("b", offset=get(f"assets/{catalog.asset('b').id}/history")["next"])) == [2, 1]


def test_a_scripts_history_has_what_it_defines(get, catalog):
    for factor in (2, 3):
        view = f"CREATE VIEW S.V AS SELECT N * {factor} AS M FROM S.T;"
        catalog.ingest({"view.sql": view}, options={"dialect": "oracle"})
    latest, _ = get(f"assets/{catalog.asset('view.sql').id}/history")["results"]
    assert said(latest["diff"]) == {
        "~ V",
        "~ M [N * 2 | N * 3] feeds V.M",
        "~ T.N > V.M expression[N * 2 | N * 3]",
    }


def test_the_picture_keeps_what_was_removed(get, catalog):
    def drawn(**query):
        picture = get("diff/picture", before=1, after=4, **query)
        names = {it["id"]: ".".join(it["path"][-2:]) for it in picture["assets"]}
        return {
            (names[it["source"]], names[it["target"]], it["diff"] and it["diff"]["change"])
            for it in picture["edges"]
        }

    changed = {("a.x", "b.x", "changed"), ("b.x", "c.x", "removed"), ("b.y", "c.x", "added")}
    assert drawn() == changed | {("p.x", "q.x", "added")}
    assert drawn(asset=catalog.asset("c.x").id) == changed | {("a.y", "b.y", None)}
    get("diff/picture", 404, before=1, after=2, asset=catalog.asset("q").id)


@pytest.mark.parametrize("after", ["9", "yesterday", "9" * 40, "", "٣x", "1990-13-01"])
def test_a_bad_end_is_refused(get, after):
    assert get("diff", 400, before=1, after=after)
