import pytest

from lineage.picture import Framing, Picture
from tests.support.catalog import short
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")


def drawn(catalog, name, direction="downstream", framing=None, **question):
    """A picture's edges, and how many boxes lie beyond each of its boxes."""
    picture = Picture(catalog.question(name, direction, **question), framing or Framing()).as_json()
    assets = {asset["id"]: asset for asset in picture["assets"]}
    edges = {f"{short(assets[it['source']])} > {short(assets[it['target']])}" for it in picture["edges"]}
    return edges, {assets[it["box"]]["name"]: it["boxes"] for it in picture["beyond"]}


def test_a_picture_starts_small_and_grows_where_it_is_asked_to(catalog):
    catalog.ingest(toy(chain="; ".join(f"t{n}.x > t{n + 1}.x" for n in range(6))))
    first = {"t0.x > t1.x", "t1.x > t2.x", "t2.x > t3.x"}
    assert drawn(catalog, "t0.x") == (first, {"t3": 1})
    further = Framing(expand=[(catalog.asset("dw.t3").id, None)])
    assert drawn(catalog, "t0.x", framing=further) == (first | {"t3.x > t4.x"}, {"t4": 1})
    assert drawn(catalog, "t0.x", framing=Framing(everything=True)) == (catalog.pairs(), {})


def test_a_large_fan_out_comes_a_few_at_a_time(catalog):
    catalog.ingest(toy(fan="; ".join(f"hub.x > t{n:02}.x" for n in range(30))))
    assert drawn(catalog, "hub.x") == ({f"hub.x > t{n:02}.x" for n in range(8)}, {"hub": 22})
    more = Framing(expand=[(catalog.asset("dw.hub").id, catalog.asset("db.dw").id)] * 2)
    assert drawn(catalog, "hub.x", framing=more)[1] == {"hub": 6}


def test_one_job_opens_and_the_others_stay_whole(catalog):
    catalog.ingest(toy(one="a.x > ~l.x; ~l.x > b.x", two="b.x > ~m.x; ~m.x > c.x"))
    one, two = catalog.asset("one").id, catalog.asset("two").id
    mixed = {"a.x > ~l.x", "~l.x > b.x", "b.x > c.x"}
    assert drawn(catalog, "a.x", framing=Framing(open=[one]))[0] == mixed
    assert drawn(catalog, "a.x", framing=Framing(closed=[two]), level="stage")[0] == mixed


def test_the_paths_between_two_assets_leave_the_rest_out(catalog):
    catalog.ingest(toy(j="a.x > b.x; a.x > c.x; b.x > d.x; c.x > d.x; c.x > e.x; d.x > f.x"))
    assert drawn(catalog, "a.x", to="d.x")[0] == {"a.x > b.x", "a.x > c.x", "b.x > d.x", "c.x > d.x"}
    assert drawn(catalog, "a.x", through="b.x")[0] == {"a.x > b.x", "b.x > d.x", "d.x > f.x"}
    assert set(catalog.reached("f.x", to="dw.b")) == {"d.x", "b.x"}
    assert catalog.lineage("b.x", "downstream", to="e.x")["verdict"] == "no_path"


def test_everything_follows_a_cycle_back_into_another_column(catalog):
    catalog.ingest(toy(j="a.x > b.x; b.x > a.y; a.y > c.x"))
    assert drawn(catalog, "a.x", framing=Framing(everything=True)) == (catalog.pairs(), {})


def test_an_open_job_shows_what_it_reads_and_drops(catalog):
    catalog.ingest(toy(job="a.x > b.x; c.x > ~l.x"))
    assert drawn(catalog, "job", "upstream", level="stage")[0] == {"a.x > b.x", "c.x > ~l.x"}
