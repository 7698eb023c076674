import pytest

from catalog.moments import now
from headwater.sample.dsx_writer import ODBC, Connection, Job
from lineage.models import Edge
from lineage.usage import usage
from lineage.vocabulary import Level
from tests.support.catalog import short
from tests.support.datastage import export
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")
LOAD = "a.x > ~l.x; a.y > ~l.x; ~l.x > b.x"


@pytest.fixture
def steward(client_as, catalog):
    class Steward:
        client = client_as("steward")

        def post(self, status=201, **body):
            reply = self.client.post("/api/v1/links/", {"reason": "It is so."} | body, format="json")
            assert reply.status_code == status, reply.content
            return reply.json()

        def draw(self, source, target, **more):
            return self.post(source=catalog.asset(source).id, target=catalog.asset(target).id, **more)

        def deny(self, source, target):
            ends = {"source_id": catalog.asset(source).id, "target_id": catalog.asset(target).id}
            return self.post(edge=Edge.objects.at(now()).get(**ends, levels__in=Level.DATA.stored_as).id)

        def listed(self, **query):
            links = self.client.get("/api/v1/links/", query).json()["results"]
            return [(short(it["source"]), short(it["target"]), it["in_effect"]) for it in links]

    return Steward()


def sources_of(catalog, name):
    """The stored ones. Both levels, both directions and the export must say the same."""
    found = []
    for level in ("data", "stage"):
        report = catalog.lineage(name, level=level, type=["column", "field"])
        reached = {row["asset"] for row in report["reached"]}
        stored = {short(it) for it in report["assets"] if it["id"] in reached}
        assert all(name in catalog.reached(it, "downstream", level=level) for it in stored)
        found.append(stored)
    assert found[0] == found[1] == {it.split(" > ")[0] for it in catalog.pairs() if it.endswith(f"> {name}")}
    return found[0]


def test_a_link_and_a_mark_outlive_imports_and_a_retirement(catalog, steward):
    everything = toy(load=LOAD, other="columns c x")
    catalog.ingest(everything, source="s", full=True)
    steward.draw("c.x", "b.x")
    steward.deny("a.y", "b.x")
    assert sources_of(catalog, "b.x") == {"a.x", "c.x"}
    assert "c.x > b.x" in catalog.pairs(level="stage")

    catalog.ingest(toy(load="a.x > ~m.x; a.y > ~m.x; ~m.x > b.x = upper(x)"), source="s")
    assert sources_of(catalog, "b.x") == {"a.x", "c.x"}

    catalog.ingest(toy(rest="a.x > b.x"), source="s", full=True)
    assert sources_of(catalog, "b.x") == {"a.x"}
    assert steward.listed(lapsed=True) == [("a.y", "b.x", False), ("c.x", "b.x", False)]

    catalog.ingest(everything, source="s", full=True)
    assert sources_of(catalog, "b.x") == {"a.x", "c.x"}
    assert steward.listed(lapsed=True) == []


def test_a_link_and_a_mark_follow_a_table_that_a_mapping_merges(catalog, steward):
    job = Job("Load")
    table = job.database("To", Connection(ODBC, "DW_DSN", user=""), table="T")
    job.link(job.file("From", "/in"), table, "l", ["A", "B"])
    catalog.ingest({"Load.dsx": export(job)}, toy(other="columns c x"))
    steward.draw("c.x", "T.A")
    steward.deny("/in.A", "T.A")
    assert sources_of(catalog, "T.A") == {"c.x"}

    mapping = "[DW_DSN]\nType=Oracle\nDatabase_Name=DW\nSchema_Name=FIN\n"
    catalog.ingest({"odbcConnectionDefinition.ini": mapping})
    assert catalog.asset("T.A").path == ["DW", "FIN", "T", "A"]
    assert (sources_of(catalog, "T.A"), sources_of(catalog, "T.B")) == ({"c.x"}, {"/in.B"})
    assert sorted(steward.listed(asset=catalog.asset("FIN.T").id)) == [
        ("/in.A", "T.A", True),
        ("c.x", "T.A", True),
    ]


def test_withdrawing_restores_the_present_and_keeps_the_past(catalog, steward):
    catalog.ingest(toy(load=LOAD, other="columns c x"))
    made = steward.draw("c.x", "b.x"), steward.deny("a.y", "b.x")
    then = now().time.isoformat()
    for link in made:
        assert steward.client.delete(f"/api/v1/links/{link['id']}/").status_code == 204
    assert (sources_of(catalog, "b.x"), steward.listed()) == ({"a.x", "a.y"}, [])
    assert len(steward.listed(as_of=then)) == 2


def test_a_mark_leaves_another_jobs_edge_and_says_that_it_hides_one(catalog, steward):
    catalog.ingest(toy(load=LOAD))
    steward.deny("a.y", "b.x")
    report = catalog.lineage("a.y", "downstream")
    assert (report["verdict"], report["hidden_wrong"]) == ("marked_wrong", 1)
    catalog.ingest(toy(second="a.y > b.x"))
    assert sources_of(catalog, "b.x") == {"a.x", "a.y"}


def test_a_kept_report_sees_a_new_link(catalog, steward, monkeypatch):
    monkeypatch.setattr("lineage.report.WORTH_KEEPING", 0)
    catalog.ingest(toy(load=LOAD, other="columns c x"))
    assert set(catalog.reached("b.x")) == {"a.x", "a.y"}
    steward.draw("c.x", "b.x")
    assert set(catalog.reached("b.x")) == {"a.x", "a.y", "c.x"}


def test_usage_counts_drawn_links_and_those_of_the_whole_table(catalog, steward):
    catalog.ingest(toy(ddl="columns a x; columns b x y; columns c x"))
    steward.draw("a.x", "b.x")
    steward.draw("dw.c", "dw.b")
    linked = {it: usage(catalog.asset(it), now())["linked_from"] for it in ("b.x", "b.y", "dw.b", "a.x")}
    assert {name: [short(it) for it in its] for name, its in linked.items()} == {
        "b.x": ["a.x", "dw.c"],
        "b.y": ["dw.c"],
        "dw.b": ["a.x", "dw.c"],
        "a.x": [],
    }


def test_bad_links_are_refused_and_viewers_make_none(catalog, steward, client_as):
    catalog.ingest(toy(load=LOAD))
    for source, target in (("a.x", "a.x"), ("~l.x", "b.x"), ("load", "b.x")):
        steward.draw(source, target, status=400)
    steward.draw("a.x", "b.x", reason=" ", status=400)
    steward.client = client_as("viewer")
    steward.draw("a.x", "b.x", status=403)
    assert steward.listed() == []
