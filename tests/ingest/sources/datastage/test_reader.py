import codecs
from pathlib import Path

import pytest

from headwater.sample.dsx_writer import Job, Parameter, ParameterSet, TableDefinition
from ingest.sources.datastage import splitting
from tests.support.datastage import READER, Traced, export, read, split

TEXT = Path(__file__).with_name("handwritten.dsx").read_text(encoding="utf-8")


def names(documents):
    return [document.name[-1] for document in documents]


def test_it_reads_a_handwritten_export():
    traced = Traced(TEXT.encode())
    assert traced.edges("direct") == {
        "glaze.cost > raw.PRICE",
        "raw.PRICE > priced.TAG",
        "priced.TAG > D:\\out\\prices.txt.TAG",
    }
    assert traced.edges("rows") == {"glaze > raw", "raw > priced", "priced > D:\\out\\prices.txt"}
    assert traced.paths("table") == {("SHOP", "clay", "glaze")}
    assert not traced.gaps
    job = traced.claim("job", "PriceGlazes")
    assert job.folder.path == ("kiln", "pottery", "Jobs", "Glazes")
    assert job.attributes["annotations"] == [{"text": 'Runs "nightly"\nat two', "x": 10, "y": 12}]
    assert traced.claim("stage", "Label").attributes["x"] == 240
    assert traced.claim("stage_column", "PRICE").attributes["data_type"] == "Decimal(9,2)"


def test_an_edge_points_at_the_line_of_its_expression():
    traced = Traced(TEXT.encode())
    lines = traced.documents[0].text.split("\n")
    assert {lines[flow.line - 1].strip() for flow in traced.flows if flow.expression} == {
        "cost * 2 AS price",
        r'Derivation "\"EUR \" : raw.PRICE"',
    }


@pytest.mark.parametrize("chunk", [401, 700, 1 << 20])
@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.rstrip().encode(),
    ],
    ids=["cp1252", "bom-crlf", "utf-16", "utf-16-be", "no-last-newline"],
)
def test_how_a_file_was_saved_changes_nothing(data, chunk, monkeypatch):
    expected = read(TEXT.encode())
    monkeypatch.setattr(splitting, "CHUNK", chunk)
    assert READER.recognises(data[:4096], "anything.txt")
    assert read(data) == expected
    assert "Prix des émaux" in expected[0][0].text


@pytest.mark.parametrize("head", [b"", b"id,name\n1,BEGIN HEADER\n", b"BEGIN\n  NULL;\nEND;"])
def test_it_does_not_claim_other_files(head):
    assert not READER.recognises(head, "export.dsx")


def test_appended_exports_keep_their_own_projects():
    definition = TableDefinition("Saved\\shop\\KILN", ["ID integer key"])
    data = export(Job("A"), project="one") + export(ParameterSet("P", []), definition, project="two")
    assert [(p.kind, p.name, p.source, p.modified) for p in split(data)] == [
        ("job", ("etlhost", "one", "A"), "one", "2025-01-06 09:00:00"),
        ("parameter_set", ("etlhost", "two", "P"), "two", "2025-01-06 09:00:00"),
        ("table_definition", ("etlhost", "two", "Saved\\shop\\KILN"), "two", "2025-01-06 09:00:00"),
    ]
    assert Traced(data).paths("definition_column") == {("etlhost", "two", "KILN", "ID")}


def test_a_cut_at_any_byte_keeps_what_came_before_and_refuses_the_rest():
    whole = export(Job("A"))
    rest = TEXT[TEXT.index("BEGIN DSJOB") : TEXT.index("BEGIN DSEXECJOB")].rstrip().encode()
    for cut in range(1, len(rest), 13):
        documents, refusals = read(whole + rest[:cut])
        assert names(documents) == ["A"]
        assert refusals
        assert all(refusal.line > whole.count(b"\n") for refusal in refusals)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("END DSJOB\nBEGIN DSEXECJOB", "BEGIN DSEXECJOB", "before the END DSJOB"),
        ('      Name "Label"', "<<<<<<< HEAD", "neither BEGIN, END nor a field"),
        ("      END DSSUBRECORD\n", "", "does not close"),
        ("   END DSRECORD\n", "", "END DSRECORD is missing"),
        ("</Properties >\n=+=+=+=", "</Properties >", "no closing"),
        ('Identifier "ROOT"', 'Identifier "V9"', "no ROOT"),
        ("nightly", "night\0ly", "NUL"),
    ],
)
def test_a_broken_job_is_refused_and_its_neighbours_are_read(old, new, cause):
    documents, [refusal] = read(export(Job("A")) + TEXT.replace(old, new, 1).encode() + export(Job("B")))
    assert names(documents) == ["A", "B"]
    assert refusal.name == "PriceGlazes"
    assert cause in refusal.message


def test_a_refusal_gives_the_line_in_the_file():
    text = TEXT.replace('      Name "Label"', "junk")
    assert read(text.encode())[1][0].line == text.split("\n").index("junk") + 1


def test_a_job_that_lost_its_first_line_is_not_skipped_in_silence():
    documents, [refusal] = read(TEXT.replace("BEGIN DSJOB\n", "", 1).encode())
    assert (documents, refusal.line) == ([], 7)


def test_an_oversized_job_is_refused(monkeypatch):
    monkeypatch.setattr(splitting, "LARGEST_DOCUMENT", 5000)
    documents, [refusal] = read(export(Job("Big", description="x" * 6000), Job("Small")))
    assert names(documents) == ["Small"]
    assert "limit for one document" in refusal.message


def job_writing(path, *parameters):
    job = Job("J", parameters=list(parameters))
    job.link(job.stage("Rows", "PxRowGenerator"), job.file("Out", path), "out", ["A"])
    return job


def test_parameters_come_from_defaults_sets_and_macros():
    paths = ParameterSet("Paths", [Parameter("Root", "/data")])
    job = job_writing(
        "#Dir#/#DSJobName##Day#.csv", paths, Parameter("Dir", "#Paths.Root#/out"), Parameter("Day")
    )
    assert Traced(job, paths).paths("file") == {("etlhost", "/data/out/J#Day#.csv")}
    assert {gap.subject for gap in Traced(job).gaps} == {"Paths.Root", "Day"}


def test_a_set_of_another_project_is_not_used_unless_it_is_the_default_one():
    paths = ParameterSet("Paths", [Parameter("Root", "/data")])
    job = job_writing("#Paths.Root#/a", paths)
    assert Traced(job, export(paths, project="other")).paths("file") == {("etlhost", "#Paths.Root#/a")}
    assert Traced(job, export(paths, project="default")).paths("file") == {("etlhost", "/data/a")}


@pytest.mark.parametrize(
    ("call", "anchors"),
    [
        (r'AfterSubr "DSU.ExecSH\\mv a b"', {("opaque_step", "", "D:\\out\\prices.txt")}),
        (r'BeforeSubr "DSU.ExecSH\\echo a > b"', {("opaque_step", "glaze", "")}),
        (r'BeforeSubr "DSU.ExecSH\\rm -f a; mkdir b"', set()),
    ],
)
def test_commands_that_may_move_data_are_gaps(call, anchors):
    assert Traced(TEXT.replace('JobType "3"', f'JobType "3"\n{call}').encode()).gap_anchors() == anchors
