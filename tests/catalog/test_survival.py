"""Every fact that people make outlives whatever imports do to its asset."""

import pytest

from catalog.models import Edit
from catalog.moments import now
from headwater.sample.dsx_writer import ODBC, Connection, Job
from lineage.models import Edge
from lineage.vocabulary import Level
from tests.support.datastage import export
from tests.support.glossary import Person

PG = {"dialect": "postgres", "database": "DW"}
DDL = {"1.sql": "CREATE TABLE fin.t (a int, b int); CREATE TABLE fin.other (x int);"}
UNMAPPED = "DW_DSN.[missing_user].T.A"


def load(columns=("A", "B"), table="T"):
    job = Job("Load")
    target = job.database("To", Connection(ODBC, "DW_DSN", user=""), table=table)
    job.link(job.file("From", "/in"), target, "l", list(columns))
    return {"Load.dsx": export(job)}


def mapping(database, name="DW_DSN"):
    return {
        "odbcConnectionDefinition.ini": f"[{name}]\nType=Oracle\nDatabase_Name={database}\nSchema_Name=FIN\n"
    }


UNMAPPING = mapping("ELSE", "OTHER_DSN")


class Facts:
    """One of each kind, on one column."""

    def __init__(self, catalog, column, wrong_source=None):
        self.catalog, self.admin, self.ann = catalog, Person("admin", "admin"), Person("ann")
        ann, id = self.ann, catalog.asset(column).id
        self.term, self.process = (
            ann.make("term", "Amount"),
            ann.make("business_process", "Close", relies_on=id),
        )
        tier = self.admin.make("attribute", "Tier", applies_to="column")
        self.values = {
            "terms": [self.term],
            "labels": [ann.make("label", "Secret")],
            "stewards": [ann.make("steward", "Finance")],
            "description": ["In dollars."],
            "dismissed": [ann.make("term", "Weight")],
            f"custom:{tier}": ["Gold"],
        }
        self.edits = {field: ann.set(id, field, its)["edit"] for field, its in self.values.items()}
        ann.post("comments/", 204, assets=[id], text="Checked.")
        ann.post("links/", 201, source=catalog.asset("other.x").id, target=id, reason="By hand.")
        if wrong_source:
            ends = {"source_id": catalog.asset(wrong_source).id, "target_id": id}
            edge = Edge.objects.at(now()).get(**ends, levels__in=Level.DATA.stored_as)
            ann.post("links/", 201, edge=edge.id, reason="Never runs.")
        self.drafted = ann.make("term", "Drafted")
        self.bob = Person("bob")
        self.draft = ann.set(id, "terms", self.drafted, before=[])["draft"]
        self.comments, self.links = self._comments(id), self._links()

    def _comments(self, id):
        return [(it["text"], it["author"], it["time"]) for it in self.notes(id)["comments"]]

    def _links(self, **query):
        links = self.ann.get("links/", **query)["results"]
        return sorted((it["reason"], it["author"], it["time"], it["in_effect"]) for it in links)

    def notes(self, id):
        return self.ann.get(f"assets/{id}/notes/")

    def assigned(self):
        tied = self.ann.get(f"assets/{self.term}/tied/", field="terms")["results"]
        return sorted(it["asset"]["id"] for it in tied)

    def are_on(self, column):
        id = self.catalog.asset(column).id
        assert self.ann.values(id) == self.values
        assert self._comments(id) == self.comments
        assert id in self.ann.values(self.process)["relies_on"]
        return id

    def are_only_on(self, column):
        id = self.are_on(column)
        assert self.assigned() == self.ann.values(self.process)["relies_on"] == [id]
        assert self._links() == self._links(asset=id) == self.links
        assert [it["id"] for it in self.notes(id)["drafts"]] == [self.draft]
        return id


@pytest.fixture
def facts(catalog):
    catalog.ingest(DDL, options=PG)
    catalog.ingest(load())
    return Facts(catalog, UNMAPPED, wrong_source="/in.A")


def test_a_reimport_a_retirement_and_a_terms_new_name_change_nothing(catalog, facts):
    edits = Edit.objects.count()
    catalog.ingest(load("ABC"))
    facts.are_only_on(UNMAPPED)
    catalog.ingest(load(table="ELSEWHERE"))
    catalog.ingest(load())
    assert Edit.objects.count() == edits
    facts.admin.set(facts.term, "name", "Sum", publish=True)
    facts.are_only_on(UNMAPPED)


def test_facts_follow_a_mapping_as_it_is_made_changed_and_removed(catalog, facts):
    before, old = now().time.isoformat(), catalog.asset(UNMAPPED).id
    steps = [(mapping("DW"), "DW.fin.t.a"), (mapping("TEST"), "TEST.FIN.T.A"), (UNMAPPING, UNMAPPED)]
    for file, column in steps * 2:
        catalog.ingest(file)
        facts.are_only_on(column)
    assert facts.notes(catalog.asset("DW.fin.t.a").id)["values"] == {}
    catalog.ingest(mapping("DW"))
    assert facts.ann.values(old, as_of=before) == facts.values
    facts.bob.post(f"drafts/{facts.draft}/approve/")
    assert facts.ann.values(catalog.asset("DW.fin.t.a").id)["terms"] == [facts.term, facts.drafted]


def test_an_import_that_merges_nothing_more_writes_no_edit(catalog, facts):
    catalog.ingest(mapping("DW"))
    edits = Edit.objects.count()
    catalog.ingest(load("ABC"))
    assert Edit.objects.count() == edits


def test_facts_stay_on_the_merged_table_when_the_job_stops_naming_it(catalog, facts):
    catalog.ingest(mapping("DW"))
    catalog.ingest(load(table="ELSEWHERE"))
    facts.are_on("DW.fin.t.a")


def test_both_sides_of_a_merge_keep_their_words_and_part_again(catalog, facts):
    merged = catalog.asset("DW.fin.t.a").id
    catalog.note(merged, terms=facts.term, description="Its own.")
    catalog.ingest(mapping("DW"))
    assert facts.ann.values(merged) == facts.values | {"description": ["Its own."]}
    comments = [(it["author"], it["text"]) for it in facts.notes(merged)["comments"]]
    assert comments == [("ann", "Description: In dollars."), ("ann", "Checked.")]
    assert facts.assigned() == [merged]
    catalog.ingest(UNMAPPING)
    facts.are_on(UNMAPPED)
    assert facts.ann.values(merged) == {"terms": [facts.term], "description": ["Its own."]}
    assert facts.notes(merged)["comments"] == []


def test_what_is_taken_away_after_a_merge_never_returns(catalog, facts):
    catalog.ingest(mapping("DW"))
    id = catalog.asset("DW.fin.t.a").id
    facts.admin.set(id, "terms", [], publish=True)
    facts.admin.post(f"edits/{facts.edits['labels']}/undo/", publish=True)
    doomed = [f"links/{it['id']}" for it in facts.ann.get("links/")["results"]]
    for path in (*doomed, f"comments/{facts.notes(id)['comments'][0]['id']}"):
        assert facts.ann.client.delete(f"/api/v1/{path}/").status_code == 204
    del facts.values["terms"], facts.values["labels"]
    facts.comments = []
    for file, column in ((UNMAPPING, UNMAPPED), (mapping("DW"), "DW.fin.t.a")):
        catalog.ingest(file)
        facts.are_on(column)
        assert facts.ann.get("links/")["results"] == []


def test_undoing_what_a_merge_brought_lasts(catalog, facts):
    catalog.ingest(mapping("DW"))
    id = catalog.asset("DW.fin.t.a").id
    facts.admin.post(f"edits/{facts.ann.get('edits/', subject=id)['results'][0]['id']}/undo/", publish=True)
    catalog.ingest(UNMAPPING)
    catalog.ingest(mapping("DW"))
    assert facts.ann.values(id) == {}


def test_a_link_between_two_names_of_one_column_lapses_when_they_merge(catalog):
    catalog.ingest(DDL, options=PG)
    catalog.ingest(load())
    ann, (source, target) = Person("ann"), (catalog.asset(it).id for it in (UNMAPPED, "DW.fin.t.a"))
    ann.post("links/", 201, source=source, target=target, reason="The same.")
    catalog.ingest(mapping("DW"))
    assert set(catalog.reached("DW.fin.t.a")) == {"/in.A"}
    assert [it["in_effect"] for it in ann.get("links/")["results"]] == [False]


def test_the_steward_of_a_data_source_follows_it_to_its_database(catalog):
    catalog.ingest(load())
    catalog.note("DW_DSN", stewards=(steward := catalog.concept("steward", "Finance")))
    catalog.ingest(mapping("DW"))
    assert Person("ann").values(catalog.asset("DW").id) == {"stewards": [steward]}


COLUMN, TABLE = "ALTER TABLE fin.t RENAME a TO c;", "ALTER TABLE fin.t RENAME TO u;"


@pytest.mark.parametrize(
    ("files", "column"),
    [
        ({"2.sql": COLUMN}, "t.c"),
        ({"2.sql": COLUMN, "3.sql": "ALTER TABLE fin.t RENAME c TO d;"}, "t.d"),
        ({"1.sql": DDL["1.sql"] + COLUMN}, "t.c"),
        ({"1.sql": DDL["1.sql"] + TABLE}, "u.a"),
        ({"1.sql": DDL["1.sql"] + COLUMN + TABLE}, "u.c"),
        ({"1.sql": DDL["1.sql"] + TABLE + "ALTER TABLE fin.u RENAME a TO c;"}, "u.c"),
    ],
)
def test_facts_and_old_addresses_follow_a_rename_and_its_withdrawal(catalog, files, column):
    catalog.ingest(DDL, options=PG)
    facts, old = Facts(catalog, "t.a"), catalog.asset("t.a").id
    catalog.ingest(files, options=PG)
    assert facts.ann.get(f"assets/{old}/")["id"] == facts.are_only_on(column)
    catalog.ingest(dict.fromkeys(files, "COMMENT ON TABLE fin.other IS 'x';") | DDL, options=PG)
    facts.are_only_on("t.a")


def test_a_table_that_another_script_renames_has_its_notes_under_both_names(catalog):
    catalog.ingest(DDL, options=PG)
    facts = Facts(catalog, "t.a")
    catalog.ingest({"2.sql": TABLE, "3.sql": "ALTER TABLE fin.u RENAME TO v;"}, options=PG)
    facts.are_on("t.a")
    facts.admin.set(facts.are_on("v.a"), "terms", [], publish=True)
    catalog.ingest({"3.sql": "-- Again.\nALTER TABLE fin.u RENAME TO v;"}, options=PG)
    assert "terms" not in facts.ann.values(catalog.asset("v.a").id)


def test_a_name_that_is_given_again_keeps_its_meaning(catalog):
    catalog.ingest(DDL, options=PG)
    facts = Facts(catalog, "t.a")
    swap = "CREATE TABLE fin.n (a int); ALTER TABLE fin.t RENAME TO old; ALTER TABLE fin.n RENAME TO t;"
    catalog.ingest({"1.sql": DDL["1.sql"] + swap}, options=PG)
    facts.are_only_on("t.a")
