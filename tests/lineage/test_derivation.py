import csv
import io

import pytest

from catalog.moments import now
from headwater.sample import write_estate
from lineage import links
from lineage.derivation.steps import derivation
from lineage.derivation.text import derivation_text
from lineage.vocabulary import Kind
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")


def told(catalog, name):
    """The text report, without its heading and its places."""
    lines = list(derivation_text(derivation(catalog.asset(name), now())))[1:]
    lines = (line.strip().replace("db.dw.", "").partition(", in ")[0] for line in lines)
    return [line for line in lines if line and not line.startswith("in ")]


def test_copies_are_folded_away_and_inputs_keep_their_names(catalog):
    catalog.ingest(
        toy(
            Price="src.q > ~in.qty; src.p > ~in.p; ~in.p > mid.v = in.qty * in.p; ~in.qty > mid.v = x",
            Copy="mid.v > ~l.v; ~l.v > kept.v",
            Tax="kept.v > out.t = v * 1.2; kept.live ? out = live = 1",
        )
    )
    assert told(catalog, "out.t") == [
        "t is calculated in 3 steps from 2 sources.",
        "1. mid.v = in.qty * in.p",
        "- in.p: source src.p",
        "2. mid.v = x",
        "- uses: source src.q",
        "3. out.t = v * 1.2",
        "- v: either step 1, copied through kept.v; or step 2, copied through kept.v",
        "Result: out.t is step 3",
        "Filters and joins that apply",
        "Tax",
        "filter: live = 1",
        "on kept.live",
    ]


def test_instances_do_not_cross(catalog):
    job = "instance 1; a.x > ~l.x; ~l.x > b.y = x + 1; instance 2; c.x > ~l.x; origin ~l.x = 7; ~l.x > d.y"
    catalog.ingest(toy(Job=job))
    assert told(catalog, "b.y")[1:] == ["1. b.y = x + 1", "- x: source a.x", "Result: b.y is step 1"]


def test_cycles_end(catalog):
    catalog.ingest(toy(Add="t.sum > t.sum = sum + 1", Swap="a.x > b.x; b.x > a.x"))
    assert told(catalog, "t.sum")[1:3] == ["1. t.sum = sum + 1", "- sum: an earlier value of step 1"]
    assert told(catalog, "a.x")[-1] == "Result: a.x is either source a.x; or source b.x"


def test_a_long_chain_needs_no_deep_stack(catalog):
    catalog.ingest(
        toy(Job=";".join(f"~l.c{n} > ~l.c{n + 1} = c{n} + 1" for n in range(1100)) + "; ~l.c1100 > t.x")
    )
    steps = derivation(catalog.asset("t.x"), now())["steps"]
    assert [step["expression"] for step in steps] == [f"c{n} + 1" for n in range(1100)]
    assert steps[0]["inputs"][0]["supplies"][0]["state"] == "unknown"


def test_guesses_links_whole_tables_and_gaps_are_said(catalog):
    catalog.ingest(toy(Java="a.x > b.y assumed; gap up b.y; columns m k", Star="w > a"))
    links.draw(catalog.asset("m.k"), catalog.asset("b.y"), Kind.DIRECT, "Finance", "Typed in")
    assert told(catalog, "b.y") == [
        "y is calculated in 2 steps from 2 sources. The way passes 1 gap, so there may be more.",
        "1. b.y = (not understood, so any input may feed it)",
        "- uses: some part of w, whose columns are not known, copied through a.x",
        "2. b.y = (linked by hand)",
        "drawn by Finance: Typed in  [declared]",
        "- uses: source m.k",
        "Result: b.y is either step 1; or step 2",
        "Gaps on the way",
        "b.y is opaque.  (Java.toy:4)",
        "Map it.",
    ]


def test_a_union_in_sql_gives_alternatives(catalog):
    script = """create table s.o (v int); create table s.a (id int, n int); create table s.b (id int, n int);
    insert into s.o select x.n - y.n from s.a x join s.b y on x.id = y.id
    union all select 0 from s.a;"""
    catalog.ingest({"load.sql": script}, options={"dialect": "oracle"})
    assert told(catalog, "o.v")[1:] == [
        "1. o.v = x.n - y.n",
        "- n: source default.s.a.n",
        "- n: source default.s.b.n",
        "2. o.v = 0",
        "Result: o.v is either step 1; or step 2",
        "Filters and joins that apply",
        "load.sql",
        "join: x.id = y.id",
        "on a.id, b.id",
    ]


def test_the_sample_agrees_with_the_lineage_report(catalog, tmp_path):
    catalog.ingest(*write_estate(tmp_path / "estate"))
    report = derivation(catalog.asset("QUARTERLY_PROFIT_VARIANCE"), now())
    finals = catalog.lineage("QUARTERLY_PROFIT_VARIANCE", final=True)["reached"]
    assert set(report["sources"]) == {row["asset"] for row in finals}
    assert report["steps"][-1]["expression"] == "svProfit - svBudget"
    for step in report["steps"]:
        for used in step["inputs"]:
            assert used["name"] and used["name"] in step["expression"]
            assert all((it["step"] or 0) < step["number"] for it in used["supplies"])


def test_the_api_serves_it_for_columns_only(catalog, client_as):
    catalog.ingest(toy(Job="a.x > b.y = -x"))
    viewer, address = client_as("viewer"), "/api/v1/assets/{}/derivation/".format
    content = viewer.get(address(catalog.asset("b.y").id) + "csv/").content.decode()
    assert [row[:5] for row in csv.reader(io.StringIO(content))][1:3] == [
        ["1", "expression", "db.dw.b.y", "'-x", "x: source db.dw.a.x"],
        ["", "result", "db.dw.b.y", "", "step 1"],
    ]
    assert viewer.get(address(catalog.asset("dw.b").id)).status_code == 400
