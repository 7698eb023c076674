import pytest

from catalog.moments import now
from lineage import links
from lineage.crowds import MOST_EDGES
from lineage.models import Edge
from lineage.picture import Framing, Picture
from lineage.vocabulary import Kind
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


def test_a_crowd_is_counted_exactly_and_every_box_of_it_can_be_reached(catalog):
    tables = [f"t{n:02}" for n in range(20)]
    crowd = [f"hub.x > {table}.c{n}" for table in tables for n in range(MOST_EDGES // 20 + 1)]
    catalog.ingest(toy(fan="; ".join(crowd), old="hub.x > gone.x", denied="hub.x > wrong.x"))
    catalog.ingest(
        toy(old="hub.x > t19.c0; hub.x > t19.other; hub > whole; hub.x ? filtered; t00.c0 > t19.z")
    )
    links.mark_wrong(Edge.objects.get(target_id=catalog.asset("wrong.x").id).id, now(), "Office", "Not so.")
    links.draw(catalog.asset("hub.x"), catalog.asset("filtered"), Kind.DIRECT, "Office", "It is so.")
    hub, schema, question = (
        catalog.asset("dw.hub"),
        catalog.asset("db.dw"),
        catalog.question("hub.x", "downstream"),
    )
    listed = catalog.reached("hub.x", "downstream")

    first = Picture(question, Framing(depth=1)).as_json()
    shown = {edge["target"] for edge in first["edges"]}
    left = {
        "boxes": 14,
        "assets": len({it["asset"] for it in listed.values() if it["distance"] == 1} - shown),
    }
    assert first["beyond"][0] == {"box": hub.id, **left, "groups": [{"group": schema.id, **left}]}
    for framing in (Framing(expand=[(hub.id, schema.id), (hub.id, None)]), Framing(everything=True)):
        whole = Picture(question, framing).as_json()
        assert (whole["edges"], whole["beyond"]) == (catalog.lineage("hub.x", "downstream")["edges"], [])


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
