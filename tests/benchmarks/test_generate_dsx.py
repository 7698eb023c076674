from benchmarks.generate_dsx import write_export


def test_a_seed_decides_the_export(tmp_path):
    exports = []
    for seed in (1, 1, 2):
        write_export(tmp_path / "estate.dsx", 300_000, seed)
        exports.append((tmp_path / "estate.dsx").read_bytes())
    assert exports[0] == exports[1] != exports[2]


def test_the_reported_contents_are_those_of_the_file(tmp_path):
    contents = write_export(tmp_path / "estate.dsx", 1_000_000, seed=3)
    export = (tmp_path / "estate.dsx").read_bytes()
    assert contents.size == len(export) >= 1_000_000
    assert contents.jobs == export.count(b"END DSJOB")
    assert contents.stages == export.count(b' StageType "')
    assert contents.columns == export.count(b' SortKey "')
