"""A seeded DataStage export of any size, whose jobs read what earlier jobs wrote."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.generate_job import PARAMETERS, Store, generate_job, source_table
from headwater.sample.dsx_writer import Exportable, dsx_chunks


@dataclass
class Contents:
    size: int = 0
    jobs: int = 0
    stages: int = 0
    columns: int = 0


def write_export(path: Path, size: int, seed: int) -> Contents:
    """Writes whole jobs until the file holds at least `size` bytes."""
    contents = Contents()
    with path.open("wb") as export:
        for chunk in dsx_chunks(_items(Random(seed), contents), project="benchmark"):
            contents.size += export.write(chunk)
            if contents.size >= size:
                break
    return contents


def _items(random: Random, contents: Contents) -> Iterator[Exportable]:
    yield PARAMETERS
    stores: list[Store] = [source_table(random, f"BASE{number}") for number in range(10)]
    for number in count(1):
        if number % 2:
            stores.append(source_table(random, str(number)))
        job, written = generate_job(random, number, stores)
        stores.append(written)
        contents.jobs += 1
        contents.stages += len(job.stages)
        contents.columns += sum(len(link.columns) for stage in job.stages for link in stage.outputs)
        yield job
