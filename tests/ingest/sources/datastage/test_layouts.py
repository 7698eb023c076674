import pytest

from headwater.sample.dsx_writer import Job
from tests.support.datastage import READER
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


def test_a_reader_is_analysed_again_only_when_a_writer_disagrees_with_it(catalog, monkeypatch):
    analysed, analyse = [], READER.analyse
    monkeypatch.setattr(
        type(READER), "analyse", lambda _, it, context: analysed.append(it.name[-1]) or analyse(it, context)
    )
    by_name = {"/mid.K > /out.K", "/mid.V > /out.V"}
    swapped = {"/mid.V > /out.K [inferred]", "/mid.K > /out.V [inferred]"}
    load(catalog, copier("Reader", "/mid", "/out", "K V"))
    for columns, expected, analyses in (("K V", by_name, 1), ("V K", swapped, 2), ("K V", by_name, 3)):
        load(catalog, copier("Writer", "/in", "/mid", columns))
        assert {move for move in moves(catalog) if "/out" in move} == expected
        assert analysed.count("Reader") == analyses


def test_a_writer_may_agree_with_only_one_of_a_jobs_readers(catalog):
    job = copier("Reader", "/mid", "/out", "K V")
    job.link(job.file("Again", "/mid"), job.file("Other", "/other"), "more", ["K", "W"])
    load(catalog, job)
    load(catalog, copier("Writer", "/in", "/mid", "K V"))
    assert {"/mid.V > /out.V", "/mid.V > /other.W [inferred]"} <= moves(catalog)


def test_files_that_only_a_parameter_names_meet_by_name(catalog):
    load(catalog, copier("Writer", "/in", "/#File#", "K"), copier("Reader", "/#File#", "/out", "X"))
    assert moves(catalog) == {"/in.K > /#File#.K", "/#File#.X > /out.X"}
