import pytest

from headwater.sample.dsx_writer import Job
from tests.support.jobs import causes, load, moves


def copier(name, source, target, columns):
    job = Job(name)
    job.link(job.file("Read", source), job.file("Write", target), "rows", columns.split())
    return job


@pytest.mark.parametrize(
    ("columns", "expected", "gaps"),
    [
        ("k V", {"/mid.K > /out.k", "/mid.V > /out.V"}, set()),
        ("K", {"/mid.K > /out.K"}, set()),
        ("K W", {"/mid.K > /out.K", "/mid.V > /out.W [inferred]"}, set()),
        ("V K", {"/mid.K > /out.V [inferred]", "/mid.V > /out.K [inferred]"}, set()),
        ("LINE", {"/mid.K > /out.LINE [inferred]", "/mid.V > /out.LINE [inferred]"}, set()),
        ("K V X", {f"/mid.{name} > /out.{name}" for name in "KVX"}, {("unknown_column", "/mid")}),
    ],
)
def test_a_reader_meets_a_later_writer_by_position(catalog, columns, expected, gaps):
    load(catalog, copier("Reader", "/mid", "/out", columns))
    load(catalog, copier("Writer", "/in", "/mid", "K V"))
    found = moves(catalog) - {"/in.K > /mid.K", "/in.V > /mid.V"}
    assert {edge.lower() for edge in found} == {edge.lower() for edge in expected}
    assert causes(catalog) == gaps


def test_files_that_only_a_parameter_names_meet_by_name(catalog):
    load(catalog, copier("Writer", "/in", "/#File#", "K"), copier("Reader", "/#File#", "/out", "X"))
    assert moves(catalog) == {"/in.K > /#File#.K", "/#File#.X > /out.X"}
