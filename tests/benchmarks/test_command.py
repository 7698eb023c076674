import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The benchmarks run on Linux only")


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_it_builds_an_estate_and_prints_the_table(tmp_path):
    result = benchmark("lineage", "--scale", 0.001, "--keep", tmp_path)
    cases = [line.split(" | ")[0] for line in result.stdout.splitlines()]
    assert "| Whole lineage of 1,000 links, p95" in cases, result.stderr
    assert any(case.startswith("| Complete list of") for case in cases)
    assert result.returncode == ("**no**" in result.stdout)
    assert "another scale" in benchmark("lineage", "--scale", 0.002, "--keep", tmp_path).stderr


def test_it_never_replaces_a_real_catalog(tmp_path):
    (tmp_path / "catalog.sqlite3").write_text("mine")
    assert "holds a catalog" in benchmark("lineage", "--keep", tmp_path, "--rebuild").stderr
    assert (tmp_path / "catalog.sqlite3").read_text() == "mine"
