import hashlib
import io
import zipfile

import pytest
from django.core.management import call_command

from tests.support.glossary import Person
from tests.support.toy import toy

FORMATS = ("csv", "xlsx", "json")


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return output.getvalue()


@pytest.fixture
def hashes(catalog, toy_reader):
    """Of the files behind c.x: two jobs in a zip, a parameter's value and a definition."""
    files = {name: it.encode() for name, it in toy(values="set from a", ddl="columns b x").items()}
    files["jobs.zip"] = zipped(toy(load="#from#.x > b.x", on="b.x > c.x"))
    catalog.ingest(files | toy(unrelated="p.x > q.x"))
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def test_it_names_exactly_the_files_behind_the_report(catalog, hashes):
    admin, path = Person("root", "admin"), f"assets/{catalog.asset('c.x').id}/lineage/audit/"
    for filters in ({}, {"final": True}):
        files = admin.get(path, direction="upstream", **filters)["files"]
        assert {it["name"]: it["sha256"] for it in files} == hashes
    assert next(it["documents"] for it in files if it["name"] == "jobs.zip") == ["load", "on"]


def test_only_admins_get_the_hashes(catalog, hashes):
    client, path = Person("ann").client, f"/api/v1/assets/{catalog.asset('c.x').id}/lineage/audit/"
    replies = [client.get(path + it, {"direction": "upstream"}) for it in ("", "csv/", "xlsx/", "json/")]
    assert {reply.status_code for reply in replies} == {403}


def test_it_is_the_same_each_time_and_after_later_changes(catalog, hashes, capsysbinary):
    admin, start = Person("ann", "admin"), catalog.asset("c.x").id
    admin.post("links/", 201, source=catalog.asset("p.x").id, target=start, reason="Seen")
    path = f"assets/{start}/lineage/audit/"

    def exports(**moment):
        served = [
            admin.client.get(f"/api/v1/{path}{it}/", {"direction": "upstream", **moment}).content
            for it in FORMATS
        ]
        written = []
        for format in (*FORMATS, "text"):
            call_command("lineage", "c.x", "--upstream", "--audit", format=format, **moment)
            written.append(capsysbinary.readouterr().out)
        assert written[:-1] == served
        return written

    first, as_of = exports(), admin.get(path, direction="upstream")["as_of"]
    assert exports() == exports(as_of=as_of[:10]) == first
    catalog.ingest(toy(load="z.x > b.x", values="set from y"))
    admin.set(start, "description", "Later")
    assert exports(as_of=as_of) == first != exports()

    book = zipfile.ZipFile(io.BytesIO(first[1]))
    assert book.read("docProps/core.xml").decode().count(f"{as_of[:19]}Z") == 2
    assert {it.date_time[0] for it in book.infolist()} == {1980}
    for content in (first[0], book.read("xl/worksheets/sheet2.xml"), *first[2:]):
        assert all(it.encode() in content for it in hashes.values())
    assert b"Revision,1\r\nAs of," + as_of.encode() in first[0]
