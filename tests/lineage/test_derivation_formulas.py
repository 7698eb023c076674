import pytest

from catalog.moments import now
from headwater.sample.dsx_writer import ORACLE, Connection, Job
from lineage.derivation.steps import derivation
from tests.support.jobs import load

TABLES = "create table d.s (a int, b int); create table d.t (v int);"
SIMPLE = ["1 b = b*3 @2 < s.b", "2 v = b+1 @1 < 1"]


def steps(catalog, column="t.v"):
    """Each as: number, name, expression, line, and the steps or sources that it uses."""
    report = derivation(catalog.asset(column), now())
    assets = {it["id"]: it for it in report["assets"]}

    def said(step):
        supplies = [it for used in step["inputs"] for it in used["supplies"]]
        uses = [str(it["step"] or ".".join(assets[it["asset"]]["path"][-2:])) for it in supplies]
        name, line = step["name"] or assets[step["makes"]]["name"], step["evidence"]["line"]
        return f"{step['number']} {name} = {step['expression']} @{line} < {' '.join(uses)}".rstrip(" <")

    return [said(step) for step in report["steps"]]


def run(catalog, script, dialect="oracle"):
    catalog.ingest({"tables.sql": TABLES, "load.sql": script}, options={"dialect": dialect})


CASES = {
    "subquery": ("insert into d.t select b+1 from\n(select b*3 as b from d.s) x;", SIMPLE),
    "with": (
        "insert into d.t with x as (select b*3 b, a-1 unused from d.s),\n"
        "y as (select * from x)\nselect b+y.b*2 from y;",
        ["1 b = b*3 @1 < s.b", "2 v = b+y.b*2 @3 < 1"],
    ),
    "passed on": ("insert into d.t select b from\n(select b*3 b from d.s);", ["1 v = b*3 @2 < s.b"]),
    "equal texts on one line": (
        "insert into d.t select b+1 from (select b+1 b from (select b+1 b from d.s));",
        ["1 b = b+1 @1 < s.b", "2 b = b+1 @1 < 1", "3 v = b+1 @1 < 2"],
    ),
    "a source used both ways": (
        "insert into d.t select n+b from (select a*b n, b from d.s);",
        ["1 n = a*b @1 < s.a s.b", "2 v = n+b @1 < 1 s.b"],
    ),
    "union": (
        "insert into d.t select n+1 from (select a*2 n from d.s union all select b from d.s);",
        ["1 n = a*2 @1 < s.a", "2 v = n+1 @1 < 1 s.b"],
    ),
    "count": (
        "insert into d.t select n+1 from (select count(*) n from d.s);",
        ["1 n = count(*) @1", "2 v = n+1 @1 < 1"],
    ),
    "variables and a constant": (
        "create procedure d.p as n int; rate int := 5; begin\nselect max(b) into n from d.s;\n"
        "n := n*rate;\nif rate > 1 then insert into d.t values (n+1); end if; end;",
        ["1 n = max(b) @2 < s.b", "2 rate = 5 @1", "3 n = n*rate @3 < 1 2", "4 v = n+1 @4 < 3"],
    ),
    "both arms": (
        "declare n int; begin select b into n from d.s;\nif n > 1 then n := n*2;\nelse n := n*3; end if;\n"
        "insert into d.t values (n); end;",
        ["1 v = n*2 @2 < s.b", "2 v = n*3 @3 < s.b"],
    ),
    "cursor": (
        "begin for r in (select b*3 b from d.s) loop\ninsert into d.t values (r.b+1); end loop; end;",
        ["1 b = b*3 @1 < s.b", "2 v = r.b+1 @2 < 1"],
    ),
    "function": (
        "create function d.f(p int) return int as begin return p*3; end;\n/\n"
        "insert into d.t select d.f(b-1) from d.s;",
        ["1 (inner value) = p*3 @1 < s.b", "2 v = d.f(b-1) @3 < 1"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_earlier_formulas_are_steps(catalog, case):
    script, expected = CASES[case]
    run(catalog, script)
    assert steps(catalog) == expected


def test_a_temporary_table(catalog):
    script = "select b*3 as b into #x from d.s;\nupdate #x set b = b-2;\ninsert into d.t select b+1 from #x;"
    run(catalog, script, "tsql")
    assert steps(catalog) == ["1 b = b*3 @1 < s.b", "2 b = b-2 @2 < 1", "3 v = b+1 @3 < 2"]


def test_a_view(catalog):
    run(catalog, "create view d.w as select b+1 v from\n(select b*3 as b from d.s) x;")
    assert steps(catalog, "w.v") == SIMPLE


def test_a_long_chain_says_that_it_is_cut(catalog):
    chain = ", ".join(f"c{n + 1} as (select b+{n} b from c{n})" for n in range(200))
    run(catalog, f"insert into d.t with c0 as (select b from d.s), {chain} select b from c200;")
    found = derivation(catalog.asset("t.v"), now())["steps"]
    assert [it["how"] for it in found] == ["cut"] + ["expression"] * 50
    assert steps(catalog)[0].endswith("< s.b")


def test_the_select_of_a_job(catalog):
    job, connection = Job("Load"), Connection(ORACLE, "db")
    read = job.database("Read", connection, sql="select b+1 v from (select b*3 as b from d.s) x")
    job.link(read, job.file("Write", "/out.csv"), "rows", ["v"])
    load(catalog, job)
    assert [it.split(" @")[0] for it in steps(catalog, "out.csv.v")] == ["1 b = b*3", "2 v = b+1"]
