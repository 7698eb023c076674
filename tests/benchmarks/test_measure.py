import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The benchmarks measure memory on Linux only")

FILL_100_MB = "b'x' * 100_000_000"


def measured(program):
    # In a process of its own, since measuring waits for every child.
    script = f"""
import sys
from benchmarks.measure import measure
print(measure([sys.executable, "-c", {program!r}], {{}}).peak_megabytes)
"""
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)


@pytest.mark.parametrize("start", ["run", "Popen"], ids=["waited for", "left behind"])
def test_a_descendants_memory_counts(start):
    result = measured(f"import subprocess, sys; subprocess.{start}([sys.executable, '-c', {FILL_100_MB!r}])")
    assert float(result.stdout) >= 100


def test_a_failed_command_gives_no_figure():
    result = measured("raise SystemExit(3)")
    assert result.stdout == ""
    assert "exit status 3" in result.stderr
