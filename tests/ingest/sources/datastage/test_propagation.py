from headwater.sample.dsx_writer import Job, keys, nested
from tests.support.datastage import DW, Traced, through
from tests.support.jobs import causes, load, moves


def writer(*columns):
    job = Job("Write")
    job.link(job.file("In", "/in"), job.data_set("Out", "/a.ds"), "l", columns)
    return job


def mover(name, source, target, specification=""):
    job = Job(name)
    modify = job.stage("M", "PxModify", {"modifyspec": nested(("modifyspec", specification))})
    job.link(job.data_set("In", source), modify, "read", propagate=True)
    job.link(modify, job.data_set("Out", target), "write", propagate=True)
    return job


def test_a_declared_column_travels_on_and_leaves_no_gap():
    traced = through("PxCopy", {"l": ["K", "V"]}, {"o": ["X = l.K"]}, o={"propagate": True})
    assert traced.edges("direct", "S") == {"l.K > o.X", "l.V > o.V (inferred)"}
    assert traced.edges("direct", "to_o") == {"o.X > /o.X", "o.V > /o.V"}
    assert not traced.gaps


def test_columns_cross_jobs_in_any_order_and_go_when_their_writer_drops_them(catalog):
    load(catalog, mover("Last", "/b.ds", "/c.ds", "drop A"))
    load(catalog, mover("Next", "/a.ds", "/b.ds"))
    assert causes(catalog) == {("undeclared_columns", "Runtime column propagation")}
    load(catalog, writer("A", "B"))
    assert {move for move in moves(catalog) if "c.ds" in move} == {"/b.ds.B > /c.ds.B [inferred]"}
    assert not causes(catalog)
    load(catalog, writer("A", "C"))
    assert {move for move in moves(catalog) if "c.ds" in move} == {"/b.ds.C > /c.ds.C [inferred]"}


def test_a_column_that_is_used_comes_from_the_only_source_that_can_hold_it():
    traced = Traced(mover("J", "/a.ds", "/b.ds", "keep A; X = B"))
    assert traced.edges("direct", "In") == {"/a.ds.A > read.A (inferred)", "/a.ds.B > read.B (inferred)"}
    assert traced.edges("direct", "Out") == {"write.A > /b.ds.A", "write.X > /b.ds.X"}
    assert not traced.gaps


def combining(stage_type):
    job = Job("J")
    stage = job.stage("S", stage_type, {"key": keys("K")})
    copy = job.stage("Copy", "PxCopy")
    for name in "ab":
        job.link(job.data_set(f"In_{name}", f"/{name}"), stage, name, propagate=True)
    job.link(stage, copy, "both", propagate=True)
    job.link(copy, job.file("Out", "/out"), "o", ["V"])
    return Traced(job)


def test_either_side_of_a_join_may_hold_it_so_it_is_a_gap():
    traced = combining("PxJoin")
    assert traced.paths("field") == {("etlhost", *it) for it in (("/a", "K"), ("/b", "K"), ("/out", "V"))}
    assert traced.gap_anchors() == {("undeclared_columns", "o.V", "/a /b")}


def test_every_input_of_a_funnel_holds_it():
    traced = combining("PxFunnel")
    assert traced.edges("direct", "S") == {"a.V > both.V (inferred)", "b.V > both.V (inferred)"}
    assert not traced.gaps


def test_a_dropped_column_is_not_looked_for_upstream():
    job = mover("J", "/a.ds", "/b.ds", "drop A")
    copy = job.stage("Copy", "PxCopy")
    job.link(job.stages[0], copy, "more", propagate=True)
    job.link(copy, job.stage("Peek", "PxPeek"), "o", ["A"])
    assert not Traced(job).paths("field")


def reader(**settings):
    job = Job("J")
    job.link(job.database("S", DW, **settings), job.data_set("Out", "/a.ds"), "l", propagate=True)
    return job


def test_a_select_gives_its_outputs():
    traced = Traced(reader(sql="SELECT a, b + c AS d FROM t"))
    assert traced.edges("direct", "S") == {f"t.{a} > l.{b} (inferred)" for a, b in ("aa", "bd", "cd")}
    assert not traced.gaps


def test_a_definition_gives_a_tables_columns(catalog):
    load(catalog, reader(table="T"))
    assert causes(catalog)
    catalog.ingest({"t.sql": b"CREATE TABLE etl.T (A INT)"}, options={"dialect": "oracle", "database": "DW"})
    assert moves(catalog) == {"T.A > /a.ds.A [inferred]"}
    assert not causes(catalog)
