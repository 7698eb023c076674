import pytest

from headwater.sample.dsx_writer import Job, Routine
from tests.support.datastage import Traced, export
from tests.support.jobs import mover

RUNS = """
* h = DSAttachJob("Retired", DSJ.ERRFATAL)
Next = "Move"
h = DSAttachJob(Next, DSJ.ERRFATAL)
Err = DSSetParam(h, "From", "/given")
Err = DSSetParam(h, "To", Folder : "/x")
Err = DSRunJob(h, DSJ.RUNNORMAL)
h = DSAttachJob("Watched", DSJ.ERRFATAL)
Status = DSGetJobInfo(h, DSJ.JOBSTATUS)
h = DSAttachJob("Gone." : Day, DSJ.ERRFATAL)
Err = DSRunJob(h, DSJ.RUNNORMAL)
"""


def batch(code):
    field = f'OLEType "CJobDefn"\r\nJobControlCode =+=+=+=\r\n{code}\r\n=+=+=+='
    return export(Job("Batch")).replace(b'OLEType "CJobDefn"', field.encode())


def causes(traced):
    return {(gap.cause.value, gap.subject) for gap in traced.gaps}


def test_control_code_runs_jobs_with_its_values():
    traced = Traced(batch(RUNS), mover(From="/default", To="/out"))
    controls = [flow for flow in traced.flows if flow.kind.word == "control"]
    assert {(flow.source.name, flow.target.name) for flow in controls} == {
        ("Batch", "Move"),
        ("Batch", "Gone"),
    }
    assert traced.edges("direct", "Read") == {"/given.ID > read.ID"}
    assert traced.edges("direct", "Write") == {"write.ID > /out.ID (inferred)"}
    assert causes(traced) == {
        ("opaque_step", "Job control code"),
        ("missing_job", "Gone"),
        ("unresolved_parameter", "To"),
    }


def test_control_code_that_only_logs_and_tunes_is_no_gap():
    assert not Traced(batch('Call DSLogInfo("Start", "Batch")\nPERFORM "ENV SET APT_DUMP_SCORE=1"')).gaps


@pytest.mark.parametrize(
    ("source", "is_gap"),
    [
        ("* Read the first word\nAns = Field(Text, ' ', 1)", False),
        ("Read Ans From Codes, Text Else Ans = ''", True),
        ("Ans = Trans('CODES', Text, 1, 'X')", True),
        ("Common /Kept/ Last\nAns = Last", True),
        ("Call Helper(Text, Ans)", True),
        (None, True),
    ],
)
def test_a_routine_is_a_gap_unless_its_source_uses_only_its_arguments(source, is_gap):
    job = Job("J")
    stage = job.transformer("S")
    job.link(job.file("In", "/in"), stage, "l", ["A"])
    job.link(stage, job.file("Out", "/out"), "o", ["B = Tidy(l.A)"])
    traced = Traced(job, *([Routine("Tidy", ["Text"], source)] if source else []))
    assert traced.edges("direct", "S") == {"l.A > o.B"}
    assert causes(traced) == ({("opaque_step", "Tidy")} if is_gap else set())
