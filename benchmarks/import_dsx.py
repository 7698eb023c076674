"""Imports a large generated DataStage export, then the same file again, within a memory limit."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.generate_dsx import write_export
from benchmarks.measure import MEGABYTE, measure_headwater, scan_seconds

MEMORY_LIMIT_MEGABYTES = 300


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.import_dsx", description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200, help="size of the export (default: 200)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="headwater-benchmark-") as scratch:
        export, home = Path(scratch, "estate.dsx"), Path(scratch, "home")
        contents = write_export(export, int(options.megabytes * MEGABYTE), options.seed)
        scan = scan_seconds(export)
        runs = {
            name: measure_headwater(home, "ingest", str(export))
            for name in ("first import", "same file again")
        }

    print(
        f"\n{contents.size / MEGABYTE:.1f} MB: {contents.jobs:,} jobs, {contents.stages:,} stages, "
        f"{contents.columns:,} link columns"
    )
    print(f"{'line scan':<16}{scan:8.2f} s")
    for name, run in runs.items():
        multiple = run.seconds / scan
        print(f"{name:<16}{run.seconds:8.2f} s {multiple:7.1f} × scan {run.peak_megabytes:6.0f} MB peak")
    if any(run.peak_megabytes > MEMORY_LIMIT_MEGABYTES for run in runs.values()):
        print(f"A process went above {MEMORY_LIMIT_MEGABYTES} MB.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
