"""Bad files are imported by the command, beside a good one, under a cap on memory and CPU time."""

import re
import resource
import select
import socket
import sqlite3
import subprocess
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from catalog import limits
from catalog.models import Content
from headwater.sample.dsx_writer import ORACLE, Connection, Job
from headwater.sample.xml_writer import xml_chunks
from tests.support.datastage import export
from tests.support.glossary_files import ibm_xml, workbook
from tests.support.oversized import LEFT_AS_GAPS, REFUSED, RUN, job
from tests.support.server import MANAGE, environment
from tests.support.specimens import MANIFEST, PJB, TERMS, unzipped, zipped

CAPS = {resource.RLIMIT_DATA: 600 * limits.MIB, resource.RLIMIT_CPU: 40, resource.RLIMIT_CORE: 0}
GOOD = "CREATE TABLE s.t (a INT); CREATE VIEW s.good AS SELECT a FROM s.t;"
SECRET = "OutsideTheFile"


class Imported(NamedTuple):
    # Both by the name of the file that was given.
    refusals: dict[str, str]
    gaps: dict[str, str]
    stored: str


def apply_caps():
    for kind, most in CAPS.items():
        resource.setrlimit(kind, (most, most))


def imported(folder, files):
    given = folder / "given"
    given.mkdir()
    for name, content in [*files, ("good.sql", GOOD)]:
        (given / name).write_bytes(content.encode() if isinstance(content, str) else content)
    command = [*MANAGE, "ingest", given, "--dialect", "oracle"]
    options = {"env": environment(folder / "home"), "cwd": given, "capture_output": True, "text": True}
    run = subprocess.run(command, preexec_fn=apply_caps, **options)
    for file in given.iterdir():
        file.unlink()
    assert run.stderr.endswith("Some input was refused.\n"), (run.returncode, run.stderr[-1000:])
    assert "Headwater failed" not in run.stdout + run.stderr

    with closing(sqlite3.connect(folder / "home/catalog.sqlite3")) as database:

        def by_file(query):
            found = defaultdict(str)
            for file, message in database.execute(query):
                found[file.partition("/")[0]] += message
            return found

        assert by_file("SELECT file, outcome FROM ingest_item")["good.sql"] == "added"
        contents = database.execute("SELECT compressed FROM catalog_content").fetchall()
        return Imported(
            by_file("SELECT file, message FROM ingest_item WHERE outcome = 'refused'"),
            by_file("SELECT file, g.message FROM ingest_item JOIN lineage_gap g USING (document_id)"),
            "\n".join([*database.iterdump(), *(Content(compressed=it).text for (it,) in contents)]),
        )


@pytest.fixture(scope="module")
def past_limits(tmp_path_factory):
    files = ((name, make()) for name, (make, _) in (REFUSED | LEFT_AS_GAPS).items())
    return imported(tmp_path_factory.mktemp("limits"), files)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused(past_limits, name):
    # A zip's member is reported under its own name, which starts as the zip's does.
    stem = Path(name).stem
    members = [it for file, it in past_limits.refusals.items() if file.startswith(f"{stem}-member")]
    assert REFUSED[name][1] in past_limits.refusals[name] + "".join(members)


@pytest.mark.parametrize("name", LEFT_AS_GAPS)
def test_code_past_a_limit_is_a_gap(past_limits, name):
    assert LEFT_AS_GAPS[name][1] in past_limits.gaps[name]
    assert past_limits.refusals[name] == ""


def with_doctype(doctype, tag):
    """XML of every kind, each with a use of the entity `e`."""

    def declared(xml, root):
        xml = xml.decode() if isinstance(xml, bytes) else xml
        return xml.replace(f"<{root}", f"<!DOCTYPE {root} {doctype}><{root}", 1).encode()

    reading = Job(f"Reading{tag}")
    table = reading.database("S", Connection(ORACLE, "DW"), table="HERE")
    reading.link(table, reading.file("Out", "/out"), "l", ["A"])
    in_dsx = doctype.replace('"', "'")
    connector = export(reading).replace(
        b"<Properties ", f"<!DOCTYPE Properties {in_dsx}><Properties ".encode()
    )
    book, strings = unzipped(workbook(Terms=TERMS)), "xl/sharedStrings.xml"
    book[strings] = declared(book[strings].replace(b"After tax", b"&e;"), "sst")
    head, _, tail = PJB.rpartition(b"</")
    design = re.sub(rb"(?=<ds:)", f"<!DOCTYPE a {doctype}>".encode(), head + b"&e;</" + tail, count=1)
    return {
        f"{tag}-export.xml": declared(b"".join(xml_chunks([job()])).replace(b"i.A", b"&e;"), "DSExport"),
        f"{tag}-design.isx": zipped({**MANIFEST, "a.pjb": design}),
        f"{tag}-connector.dsx": connector.replace(b"<![CDATA[HERE]]>", b"&e;"),
        f"{tag}-run.xml": declared(RUN.format("&e;"), "Job"),
        f"{tag}-terms.xml": declared(ibm_xml('<terms><term name="A">&e;</term></terms>'), "glossary"),
        f"{tag}-terms.xlsx": zipped(book),
    }


def test_entities_and_zip_paths_reach_nothing_outside_the_file(tmp_path):
    secret, declarations = tmp_path / "secret.txt", tmp_path / "outside.dtd"
    secret.write_text(SECRET)
    declarations.write_text(f'<!ENTITY e "{SECRET}">')
    laughs = "".join(f'<!ENTITY e{n or ""} "{f"&e{n + 1};" * 10}">' for n in range(10))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        doctypes = {
            "file": f'[<!ENTITY e SYSTEM "{secret.as_uri()}">]',
            "dtd": f'SYSTEM "{declarations.as_uri()}"',
            "parameter": f'[<!ENTITY % p SYSTEM "{declarations.as_uri()}"> %p;]',
            "address": f'SYSTEM "{address}" [<!ENTITY e SYSTEM "{address}">]',
            "laughs": f'[{laughs}<!ENTITY e10 "ha">]',
        }
        xml = {
            name: it for tag, doctype in doctypes.items() for name, it in with_doctype(doctype, tag).items()
        }
        paths = ["../up.sql", "..\\back.sql", f"{tmp_path}/absolute.sql", str(secret)]
        members = dict.fromkeys(paths, "CREATE TABLE s.inside (a INT);")
        result = imported(tmp_path, [*xml.items(), ("paths.zip", zipped(members))])
        assert select.select([listener], [], [], 0)[0] == []

    assert SECRET not in result.stored and "hahaha" not in result.stored
    assert [name for name in xml if not (result.refusals[name] or result.gaps[name])] == []
    assert "CREATE TABLE s.inside" in result.stored
    assert secret.read_text() == SECRET
    assert list(tmp_path.rglob("*.sql")) == []


def test_the_manual_states_every_limit():
    table = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    for name, value in vars(limits).items():
        if name.isupper() and "_" in name:
            spelled = limits.in_words(value) if value % limits.MIB == 0 else f"{value:,}"
            assert re.search(rf"(?<![\d,]){spelled}(?!,?\d)", table), name
