import pytest

from headwater.sample.dsx_writer import Job
from lineage.links import draw, mark_wrong
from lineage.models import Edge
from lineage.vocabulary import Kind
from tests.support.catalog import short
from tests.support.datastage import export
from tests.support.glossary import Person
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")
PG = {"dialect": "postgres", "database": "DW"}


@pytest.fixture
def ann(catalog):
    return Person("ann")


def offers(person, **query):
    rows = person.get("suggestions/", **query)["results"]
    return {(short(it["asset"]), it["term"]["name"]): it for it in rows}


def copies_of(catalog, person, *columns):
    term = catalog.concept("term", "Wealth")
    for column in columns:
        catalog.note(column, terms=term)
    found = offers(person)
    assert offers(person, about=term) == found
    for key, it in found.items():
        assert offers(person, about=it["asset"]["id"]) == {key: it}
    return {asset for asset, _ in found}


def test_a_term_is_offered_for_every_copy_with_its_reason(catalog, ann):
    catalog.ingest(toy(j="a.x > b.x; b.x > c.x; c.x > ~l.x; ~l.x > d.y; d.y > e.z; b.x > f.x; a.k ? d"))
    assert copies_of(catalog, ann, "c.x") == {"a.x", "b.x", "d.y", "e.z", "f.x"}
    reasons = {key[0]: (it["reason"], short(it["like"]), it["steps"]) for key, it in offers(ann).items()}
    assert reasons["a.x"] == ("Copied exactly into", "c.x", 2)
    assert reasons["d.y"] == ("An exact copy of", "c.x", 1)
    assert reasons["f.x"] == ("From the same source as", "c.x", 2)


@pytest.mark.parametrize("holder", ["a.x", "b.x"])
@pytest.mark.parametrize(
    "job",
    [
        "a.x > ~l.x = Trim(x); ~l.x > b.x",
        "a.x > b.x inferred",
        "a.x > b.x; c.x > b.x",
        "a.x > b.x; c > b",
        "a.x > b.x; origin b.x",
        "a.x > b.x; gap up b.x",
        "a.x > b.x; b.x > b.x = x*2",
    ],
)
def test_a_column_that_holds_anything_else_is_no_copy(catalog, ann, job, holder):
    catalog.ingest(toy(j=job))
    assert copies_of(catalog, ann, holder) == set()


def test_a_union_is_offered_what_all_its_arms_mean(catalog, ann):
    catalog.ingest(toy(j="a.x > b.x; a.x > c.x; b.x > u.x; c.x > u.x; u.x > v.x; a.x > w.x; z.x > w.x"))
    assert copies_of(catalog, ann, "a.x") == {"b.x", "c.x", "u.x", "v.x"}


def test_what_stewards_said_of_edges_counts(catalog, ann):
    catalog.ingest(toy(j="a.x > b.x; a.x > c.x; z.x > c.x; a.x > d.x"))
    for source, target in (("a.x", "b.x"), ("z.x", "c.x")):
        edge = Edge.objects.get(source_id=catalog.asset(source).id, target_id=catalog.asset(target).id)
        mark_wrong(edge.id, catalog.moment(), "ann", "No.")
    draw(catalog.asset("z.x"), catalog.asset("d.x"), Kind.DIRECT, "ann", "Yes.")
    assert copies_of(catalog, ann, "a.x") == {"c.x"}


def test_copies_in_sql(catalog, ann):
    script = """
        CREATE TABLE a (k int, x int); CREATE TABLE b (k int, y int);
        CREATE VIEW renamed AS WITH c AS (SELECT x AS v FROM a WHERE k > 1) SELECT v FROM c;
        CREATE VIEW looked_up AS SELECT b.y, (a.x) AS v FROM b LEFT JOIN a ON a.k = b.k;
        CREATE VIEW united AS SELECT x AS v FROM a UNION ALL SELECT y FROM b;
        CREATE VIEW padded AS SELECT x AS v FROM a UNION ALL SELECT 0;
        CREATE VIEW twice AS SELECT x AS v FROM a UNION ALL SELECT -x FROM a;
        CREATE VIEW inner_sum AS SELECT v FROM (SELECT sum(x) AS v FROM a) s;
        CREATE VIEW scalar AS SELECT (SELECT max(x) FROM a) AS v;
        CREATE TEMP TABLE t AS SELECT x * 2 AS v FROM a; CREATE TABLE staged AS SELECT v FROM t;
        CREATE TEMP TABLE u AS SELECT x AS v FROM a; UPDATE u SET v = v + 1;
        CREATE TABLE bumped AS SELECT v FROM u;
        CREATE TEMP TABLE w AS SELECT x AS v FROM a; INSERT INTO w VALUES (0);
        CREATE TABLE topped AS SELECT v FROM w;
    """
    catalog.ingest({"s.sql": script}, options=PG)
    assert copies_of(catalog, ann, "a.x") == {"renamed.v", "looked_up.v"}


def test_copies_in_a_job(catalog, ann):
    job = Job("J")
    step = job.transformer("Step")
    job.link(job.file("From", "/in"), step, "i", ["A"])
    job.link(step, job.file("To", "/out"), "o", ["SAME = i.A", "TRIMMED = Trim(i.A)"])
    catalog.ingest({"J.dsx": export(job)})
    assert copies_of(catalog, ann, "/in.A") == {"/out.SAME"}


def test_names_are_matched_whole_and_word_by_word(catalog, ann):
    columns = "CUST_ACCT_NO customerAccountNumber PMT_DT kyc client_name CUST_ACCT_NO_OLD NO_TE NO old_fee"
    catalog.ingest(toy(j=f"columns customers {columns} CUSTNAME Solde_Debiteur"))
    for name in ("Customer Account Number", "Payment Date", "Customer", "Note", "Number", "Solde débiteur"):
        catalog.concept("term", name)
    catalog.concept("term", "Payment Amount", abbreviations="PMT AMT")
    catalog.concept("term", "Risk Rating", abbreviations="KYC")
    catalog.concept("term", "Old Fee", status="deprecated")
    retired = catalog.concept("term", "Client Name", status="deprecated")
    catalog.concept("term", "Customer Name", synonyms=retired)
    found = {(asset.split(".")[-1], term): it["reason"] for (asset, term), it in offers(ann).items()}
    assert found == {
        ("CUST_ACCT_NO", "Customer Account Number"): (
            "The same name, with CUST for customer, ACCT for account, NO for number"
        ),
        ("customerAccountNumber", "Customer Account Number"): "The same name",
        ("PMT_DT", "Payment Date"): "The same name, with PMT for payment, DT for date",
        ("kyc", "Risk Rating"): "Named as its abbreviation KYC",
        ("client_name", "Customer Name"): "Named as its synonym Client Name",
        ("CUSTNAME", "Customer Name"): "The same name, with CUST for customer",
        ("customers", "Customer"): "The same name",
        ("Solde_Debiteur", "Solde débiteur"): "The same name",
    }
    assert offers(ann, about=catalog.asset("customers").id) == offers(ann, show="name")


def test_an_offer_ends_when_it_is_accepted_dismissed_or_drafted(catalog, ann):
    catalog.ingest(toy(j="columns a fee; columns b fee; columns c fee"))
    term, (a, b, c) = catalog.concept("term", "Fee"), (catalog.asset(f"{it}.fee").id for it in "abc")
    before = catalog.moment().time.isoformat()
    ann.set(a, "terms", term)
    ann.set(b, "dismissed", term)
    catalog.ingest(toy(j="columns a fee; columns b fee more; columns c fee"))
    assert (list(offers(ann)), list(offers(ann, show="dismissed"))) == (
        [("c.fee", "Fee")],
        [("b.fee", "Fee")],
    )
    assert len(offers(ann, as_of=before)) == 3
    ann.set(b, "dismissed", [])
    bob, draft = Person("bob"), ann.set(c, "terms", term)["draft"]
    assert list(offers(ann)) == [("b.fee", "Fee")]
    bob.post(f"drafts/{draft}/reject/")
    assert list(offers(ann)) == [("b.fee", "Fee"), ("c.fee", "Fee")]
