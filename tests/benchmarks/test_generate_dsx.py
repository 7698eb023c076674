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


def test_every_format_holds_the_same_lineage(catalog, tmp_path):
    lineage = []
    for suffix, size in ((".dsx", 500_000), (".isx", 500_000), (".xml", 1_200_000)):
        write_export(path := tmp_path / f"estate{suffix}", size, seed=1)
        catalog.ingest(path, source="bank", full=True)
        edges = catalog.edges("stage")
        lineage.append({repr((it["source"]["path"], it["target"]["path"], it["kind"])) for it in edges})
    dsx, isx, xml = lineage
    assert len(dsx) > 300
    assert dsx == isx <= xml
