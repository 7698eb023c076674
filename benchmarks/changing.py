"""Times small imports in a process that has already started, as a worker has. Prints the medians as JSON."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks.furnishing import ingest_jobs, ingest_script, jobs
from benchmarks.generate_job import PARAMETERS
from headwater.sample.dsx_writer import Job

ROUNDS = 7


def change_job(all_jobs: list[Job], turn: int) -> None:
    """Another of its kind takes the last job's place, so that stages, columns and tables all change."""
    other = all_jobs[turn]
    other.name = all_jobs[-1].name
    ingest_jobs(other)


def change_script(turn: int) -> None:
    """It reads the largest hub, and each time on another line."""
    select = f"SELECT BATCH_ID + {turn} AS NEXT_{turn} FROM CONTROL.BATCH"
    ingest_script("next_batch.sql", "--\n" * turn + f"CREATE TABLE CONTROL.NEXT_BATCH AS {select};")


def change_parameter(turn: int) -> None:
    """The folder of every file that the jobs write."""
    *others, folder = PARAMETERS.parameters
    ingest_jobs(replace(PARAMETERS, parameters=[*others, replace(folder, default=f"/data/etl{turn}")]))


def median_seconds(change: Callable[[int], None]) -> float:
    times = []
    for turn in range(1 + ROUNDS):
        start = time.perf_counter()
        change(turn)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


if __name__ == "__main__":
    changes: dict[str, Callable[[int], None]] = {
        "job": partial(change_job, jobs(int(sys.argv[1]))),
        "script that reads the largest hub": change_script,
        "parameter": change_parameter,
    }
    print(json.dumps({case: median_seconds(change) for case, change in changes.items()}))
