import json
from datetime import datetime
from io import StringIO
from itertools import permutations
from random import Random

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from catalog.moments import now
from headwater.sample.dsx_writer import ORACLE, Connection, Job
from headwater.sample.run_writer import RecordedRun, job_log
from lineage import links
from lineage.diff import Diff
from lineage.diff.history import EMPTY, focus_on
from lineage.models import Edge
from lineage.vocabulary import Kind
from tests.support.catalog import short
from tests.support.diff import said
from tests.support.jobs import load, mover
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")


def between(catalog, before, after):
    return said(Diff(catalog.moment(before), catalog.moment(after)))


def priced(rate="0.2", net="read.GROSS - read.TAX", keep="svNet > 0", link="read", at=(0, 0), **options):
    job = Job("Price", **options)
    orders = job.database("Orders", Connection(ORACLE, "ODS"), table="FIN.ORDERS", at=at)
    work = job.transformer("Work", [f"svRate = {rate}", f"svNet = {net}", "svVat = svNet * svRate"])
    read = job.link(orders, work, "read", ["ID", "GROSS", "TAX"])
    copy = job.stage("Pass", "PxCopy")
    worked = job.link(work, copy, f"{link}2", [*read.copy("ID"), "VAT = Abs(svVat)"], constraint=keep)
    job.link(copy, job.file("Sales", "/sales"), "write", worked.copy())
    return job


def test_what_came_went_and_changed_either_way_round(catalog):
    catalog.ingest(toy(one="a.x > b.x = f(x); a.y > b.y", old="b.x > c.x"), source="s")
    catalog.ingest(toy(one="a.x > b.x = g(x); a.z > b.y", new="b.x > d.x"), source="s", full=True)
    assert between(catalog, 1, 2) == {
        *("~ one", "- old", "+ new", "~ a", "- y", "+ z", "- c", "- x", "+ d", "+ x"),
        *("- a.y > b.y", "+ a.z > b.y", "- b.x > c.x", "+ b.x > d.x"),
        "~ a.x > b.x expression[f(x) | g(x)]",
        "~ x [f(x) | g(x)] feeds b.x",
    }
    assert {"+ old", "- new", "+ a.y > b.y", "~ x [g(x) | f(x)] feeds b.x"} <= between(catalog, 2, 1)
    assert between(catalog, 2, 2) == set()


def test_a_change_that_was_taken_back_is_none(catalog):
    for formula in ("f(x)", "g(x)", "f( x )"):
        catalog.ingest(toy(one=f"a.x > b.x = {formula}"))
    assert between(catalog, 1, 3) == set()


def test_random_diffs_agree_with_the_exports_and_with_each_assets_part(catalog):
    random = Random(7)

    def job():
        def column():
            return f"{random.choice(['a', 'b', 'c', '~l'])}.{random.choice('xy')}"

        return "; ".join(f"{column()} > {column()} = f{random.randrange(2)}" for _ in range(5))

    for _ in range(6):
        catalog.ingest(toy(**{name: job() for name in random.sample("pqr", 2)}), source="s")

    def exported(revision):
        return {
            (short(it["source"]), short(it["target"]), it["via"][-1])
            for it in catalog.edges(revision=revision)
        }

    def edges(diff, change):
        its = (it for it in diff.as_json()["edges"] if it["change"] == change)
        return {(short(it["source"]), short(it["target"]), it["via"]["name"]) for it in its}

    for pair in random.sample(list(permutations(range(1, 7), 2)), 10):
        (old, new), moments = map(exported, pair), list(map(catalog.moment, pair))
        whole, part = Diff(*moments), Diff(*moments, focus_on(catalog.asset("dw.a").id))
        assert (edges(whole, "added"), edges(whole, "removed")) == (new - old, old - new)
        for change in ("added", "removed", "changed"):
            assert edges(part, change) == {it for it in edges(whole, change) if "a" in (it[0][0], it[1][0])}


def test_space_in_a_literal_counts(catalog):
    for formula in ("x : ' '", "x : ''"):
        catalog.ingest(toy(one=f"a.x > b.x = {formula}"))
    assert "~ x [x : ' ' | x : ''] feeds b.x" in between(catalog, 1, 2)


def test_an_edge_that_another_line_still_makes_is_not_removed(catalog):
    catalog.ingest(toy(one="a.x > b.x; a.x > b.x"))
    catalog.ingest(toy(one="a.x > b.x"))
    assert between(catalog, 1, 2) == set()


def test_a_new_gap_is_a_change(catalog):
    catalog.ingest(toy(one="a.x > b.x"))
    catalog.ingest(toy(one="a.x > b.x; gap up b"))
    assert between(catalog, 1, 2) == {"~ one gaps[ | b is opaque.]"}


def test_swapped_inputs_change_an_edge_that_stays(catalog):
    rest = "~l.p > b.x = p - q; ~l.q > b.x = p - q"
    catalog.ingest(toy(one=f"a.x > ~l.p; a.y > ~l.q; {rest}"))
    catalog.ingest(toy(one=f"a.y > ~l.p; a.x > ~l.q; {rest}"))
    assert between(catalog, 1, 2) == {
        "~ one",
        "~ p [a.x | a.y] feeds b.x",
        "~ q [a.y | a.x] feeds b.x",
        *(f"~ a.{column} > b.x through p through q" for column in "xy"),
    }


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"at": (500, 300), "description": "Moved", "modified": "2031-01-01 10.00.00"}, set()),
        ({"link": "renamed"}, set()),
        (
            {"rate": "0.25"},
            {
                "~ svRate [0.2 | 0.25] feeds /sales.VAT",
                "~ dw.Price > /sales.VAT through svRate expression[0.2 | 0.25]",
                *(f"~ ORDERS.{column} > /sales.VAT through svRate" for column in ("GROSS", "TAX")),
            },
        ),
        (
            {"keep": "@INROWNUM < 9"},
            {
                "~ read2 [svNet > 0 | @INROWNUM < 9] feeds /sales.ID /sales.VAT",
                *(f"- ORDERS.{column} > etlhost./sales" for column in ("GROSS", "TAX")),
            },
        ),
    ],
)
def test_a_job_changes_only_with_what_it_does(catalog, edit, expected):
    load(catalog, priced())
    load(catalog, priced(**edit))
    assert between(catalog, 1, 2) - {"~ Price"} == expected
    assert Diff(catalog.moment(1), catalog.moment(2)).is_empty == (not expected)


def test_a_new_run_is_no_change(catalog):
    load(catalog, mover(From="/in/default.csv", To="/out"))
    run = RecordedRun("Move", datetime(2024, 3, 1), parameters={"From": "/in/20240301.csv", "To": "/out"})
    catalog.ingest({"move.log": job_log([run])})
    diff = Diff(catalog.moment(1), catalog.moment(2))
    assert (said(diff), diff.is_empty, diff.run_edges) == (set(), True, 1)


def test_a_subquerys_formula_and_a_type(catalog):
    script = """CREATE TABLE S.A (X NUMBER({size}), Y NUMBER);
        INSERT INTO S.B (Z) SELECT ROUND(T.W) + T.Y FROM (SELECT X * {factor} AS W, Y FROM S.A) T;"""
    catalog.ingest({"load.sql": script.format(size=5, factor=2)}, options={"dialect": "oracle"})
    catalog.ingest({"load.sql": "\n\n" + script.format(size=9, factor=3)})
    texts = "[ROUND(T.W) + T.Y\nW = X * 2 | ROUND(T.W) + T.Y\nW = X * 3]"
    assert between(catalog, 1, 2) == {
        *("~ load.sql", "~ A", "~ X data_type[NUMBER(5) | NUMBER(9)]"),
        f"~ Z {texts} feeds B.Z",
        f"~ A.X > B.Z expression{texts}",
    }


def test_manual_links_and_marks(catalog):
    catalog.ingest(toy(one="a.x > b.x; columns c x"))
    before = now()
    links.draw(catalog.asset("b.x"), catalog.asset("c.x"), Kind.DIRECT, "steward", "By hand")
    links.mark_wrong(Edge.objects.get().id, now(), "steward", "Dead code")
    assert said(Diff(before, now())) == {"+ b.x > c.x", "- a.x > b.x"}
    assert said(Diff(now(), before)) == {"- b.x > c.x", "+ a.x > b.x"}


def test_a_long_diff_is_counted_whole_and_cut_visibly(catalog):
    catalog.ingest(toy(one="; ".join(f"a.c{n} > b.c{n}" for n in range(5))))
    diff = Diff(EMPTY, now())
    assert diff.as_json(2, 4)["counts"]["edges"]["added"] == 5
    assert [it["target"]["name"] for it in diff.as_json(2, 4)["edges"]] == ["c4"]
    assert diff.as_text(2)[-1] == "  … and 3 more."


def test_changed_rows_are_found_by_index(catalog):
    if connection.vendor == "postgresql":
        # It would scan so small a table whatever its indexes.
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
    assert "edge_added" in Edge.objects.added_in(3, 5).filter(removed__gt=5).explain()
    assert "edge_removed" in Edge.objects.removed_in(3, 5).filter(added__lte=3).explain()


def run(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_the_command(catalog):
    load(catalog, mover(From="/a", To="/b"))
    load(catalog, mover(From="/a", To="/c"))
    assert run("diff", "1", "2").splitlines()[-3:] == [
        "Edges: 1 added, 1 removed",
        "  - etlhost./a.ID -> etlhost./b.ID (direct, via Move)",
        "  + etlhost./a.ID -> etlhost./c.ID (direct, via Move)",
    ]
    assert said(json.loads(run("diff", "2", "1", "--format", "json"))) == between(catalog, 2, 1)
    assert run("diff", "2", "2999-01-01") == "No lineage change.\n"
    with pytest.raises(CommandError, match="no revision as of 7"):
        run("diff", "1", "7")
