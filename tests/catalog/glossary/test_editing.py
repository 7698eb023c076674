import pytest
from django.utils import timezone

from tests.support.glossary import Person
from tests.support.toy import toy


@pytest.fixture
def first(catalog, toy_reader):
    catalog.ingest(toy(load="a.x > b.x"))
    return Person("first")


@pytest.fixture
def term(first):
    return first.make("term", "Net", description="Before tax")


def test_a_lone_steward_publishes_and_two_need_each_other(first, term, catalog):
    first.set(catalog.asset("b.x").id, "terms", term)
    second = Person("second")
    draft = first.set(term, "description", "After discounts", reason="Audit")["draft"]
    assert first.values(term)["description"] == ["Before tax"]
    assert [it["path"][-2:] for it in second.get(f"drafts/{draft}/")["affected"]] == [["b", "x"]]

    first.post(f"drafts/{draft}/approve/", 403)
    second.post(f"drafts/{draft}/withdraw/", 403)
    second.post(f"drafts/{draft}/approve/")
    second.post(f"drafts/{draft}/reject/", 400)
    assert first.values(term)["description"] == ["After discounts"]
    latest = first.get("edits/", subject=term)["results"][0]
    assert (latest["author"], latest["approver"], latest["reason"]) == ("first", "second", "Audit")


def test_a_steward_is_told_of_others_drafts_and_of_a_rejection_until_noticing_it(first, term):
    def news(person):
        glossary = person.get("glossary/")
        return glossary["to_review"], glossary["rejected"]

    second = Person("second")
    draft = first.set(term, "usage", "Daily")["draft"]
    assert (news(first), news(second)) == ((0, []), (1, []))
    second.post(f"drafts/{draft}/reject/")
    second.post(f"drafts/{draft}/notice/", 404)
    assert (news(first), news(second)) == ((0, [draft]), (0, []))
    first.post(f"drafts/{draft}/notice/", 204)
    assert news(first) == (0, [])


def test_a_term_knows_the_drafts_that_assign_it(first, term, catalog):
    Person("second")
    column = catalog.asset("b.x").id
    draft = first.set(column, "terms", term)["draft"]
    first.set(column, "description", f"Was {term}")
    assert [it["id"] for it in first.get(f"assets/{term}/notes/")["drafts"]] == [draft]


def test_only_an_admin_passes_review_by(first, term):
    Person("second")
    admin = Person("boss", "admin")
    first.set(term, "usage", "Daily", publish=True, status=403)
    assert admin.set(term, "usage", "Daily")["draft"]
    assert admin.set(term, "usage", "Daily", publish=True)["edit"]


def test_a_drafted_term_is_not_in_the_catalog_until_it_is_approved(first):
    second = Person("second")
    steward = Person("boss", "admin").make("steward", "Finance Office", publish=True, logins="Second")
    drafted = first.make("term", "Gross", stewards=steward)
    assert first.get("concepts/", type="term")["count"] == 0
    (waiting,) = second.get("drafts/", steward=second.get("glossary/")["my_stewards"][0]["id"])["results"]
    assert {(it["subject"]["text"], it["subject"]["absent"]) for it in waiting["changes"]} == {
        ("Gross", True)
    }
    second.post(f"drafts/{waiting['id']}/approve/")
    assert first.get(f"assets/{drafted}/")["path"] == ["Gross"]


def test_simultaneous_edits_of_one_field_conflict_and_of_two_do_not(first, term):
    first.set(term, "description", "Theirs")
    (conflict,) = first.set(term, "description", "Mine", before="Before tax", status=409)["conflicts"]
    assert (conflict["before"][0]["text"], conflict["after"][0]["text"]) == ("Theirs", "Mine")
    first.set(term, "abbreviations", "N", before=[])
    first.set(term, "abbreviations", "NT", before=[])
    assert first.values(term) == {"name": ["Net"], "description": ["Theirs"], "abbreviations": ["N", "NT"]}


def test_rival_drafts_know_of_each_other_and_the_later_one_cannot_overwrite(first, term):
    second = Person("second")
    mine, theirs = (it.set(term, "description", text)["draft"] for it, text in ((first, "A"), (second, "B")))
    assert first.get(f"drafts/{mine}/")["rivals"] == [theirs]
    second.post(f"drafts/{mine}/approve/")
    assert [it["before"][0]["text"] for it in first.get(f"drafts/{theirs}/")["conflicts"]] == ["A"]
    first.post(f"drafts/{theirs}/approve/", 409)


def test_a_renamed_and_moved_term_keeps_its_address_and_its_past(first, term, catalog):
    column, then = catalog.asset("b.x").id, timezone.now().isoformat()
    first.set(column, "terms", term)
    first.set(term, "name", "Net Amount")
    first.set(term, "parent", first.make("category", "Billing"))
    assert first.get(f"assets/{term}/")["path"] == ["Billing", "Net Amount"]
    assert first.values(column) == {"terms": [term]}
    assert first.get(f"assets/{term}/", as_of=then)["path"] == ["Net"]

    oldest = first.get("edits/", subject=term)["results"][-1]["id"]
    first.post(f"edits/{oldest}/restore/", subject=term)
    assert first.values(term) == {"name": ["Net"], "description": ["Before tax"]}


def test_a_deleted_term_leaves_its_assets_and_comes_back_whole(first, term, catalog):
    column = catalog.asset("b.x").id
    first.set(column, "terms", term)
    deletion = first.set(term, "name", [])["edit"]
    assert first.values(column) == {}
    first.post(f"edits/{deletion}/undo/")
    assert (first.values(column), first.values(term)["description"]) == ({"terms": [term]}, ["Before tax"])


def test_synonyms_are_mutual(first, term):
    other = first.make("term", "Nett", synonyms=term)
    assert first.values(term)["synonyms"] == [other]
    first.set(term, "synonyms", [])
    assert "synonyms" not in first.values(other)


def test_stewards_are_inherited_unless_set(first, catalog):
    office, team = first.make("steward", "Office"), first.make("steward", "Team")
    first.set(catalog.asset("db").id, "stewards", office)
    first.set(catalog.asset("dw.b").id, "stewards", team)
    inherited = [
        first.get(f"assets/{catalog.asset(it).id}/notes/")["inherited_stewards"]
        for it in ("a.x", "b.x", "dw.b")
    ]
    assert [[it["name"] for it in its] for its in inherited] == [["Office"], ["Team"], []]


def test_what_would_spoil_the_glossary_is_refused(first, term):
    outer = first.make("category", "Outer")
    inner = first.make("category", "Inner", parent=outer)
    refusals = [
        first.make("term", " NET ", 400),
        first.make("term", "New", 400, status_=1),
        first.make("term", "New", 400, parent=term),
        first.make("term", "x" * 256, 400),
        first.set(term, "status", "final", status=400)["detail"],
        first.set(outer, "parent", inner, status=400)["detail"],
        first.set(outer, "name", [], status=400)["detail"],
    ]
    assert refusals == [
        "There is already a term named NET here.",
        "Terms have no field status_.",
        "Parent takes categories.",
        "Name may have 255 characters at most.",
        "Status is one of candidate, accepted, standard, deprecated; not final.",
        "Outer cannot stand under itself, or more than 50 levels down.",
        "Move or delete what this category holds first.",
    ]
    assert first.get("glossary/")["counts"] == {"term": 1, "category": 2}


def test_an_admin_defines_typed_attributes(first, term):
    assert first.make("attribute", "Reviewed", 403) == "Only an admin can define custom attributes."
    field = f"custom:{Person('boss', 'admin').make('attribute', 'Reviewed', value_sort='date')}"
    assert "a date such as" in first.set(term, field, "soon", status=400)["detail"]
    first.set(term, field, "2025-03-31")
    assert first.values(term)[field] == ["2025-03-31"]


def test_anyone_comments_and_removes_only_their_own(first, term):
    viewer = Person("reader", "viewer")
    viewer.post("comments/", 204, assets=[term], text="Is this after discounts?")
    (comment,) = first.get(f"assets/{term}/notes/")["comments"]
    assert (comment["author"], comment["text"]) == ("reader", "Is this after discounts?")
    statuses = [it.client.delete(f"/api/v1/comments/{comment['id']}/").status_code for it in (first, viewer)]
    assert (statuses, first.get(f"assets/{term}/notes/")["comments"]) == ([403, 204], [])


def test_a_field_that_names_a_deleted_term_can_be_set_as_if_empty(first, term):
    old, new = first.make("term", "Old"), first.make("term", "New")
    first.set(term, "replaced_by", old)
    first.set(term, "replaced_by", new, before=[], status=409)
    first.set(old, "name", [])
    first.set(term, "replaced_by", new, before=[])
    assert first.values(term)["replaced_by"] == [new]


def test_only_what_is_still_gone_is_listed_as_deleted(first, term):
    def deletions():
        return [edit["id"] for edit in first.get("edits/", deleting=True)["results"]]

    first.set(term, "name", "Net Income")
    assert deletions() == []
    deletion = first.set(term, "name", [])["edit"]
    assert deletions() == [deletion]
    first.post(f"edits/{deletion}/undo/")
    assert deletions() == []


def test_notes_say_which_ancestor_the_stewards_come_from(first):
    office = first.make("steward", "Office")
    top = first.make("category", "Top", stewards=office)
    middle = first.make("category", "Middle", parent=top)
    notes = f"assets/{first.make('term', 'Leaf', parent=middle)}/notes/"
    assert first.get(notes)["inherited_from"]["id"] == top
    first.set(middle, "stewards", office)
    assert first.get(notes)["inherited_from"]["id"] == middle
