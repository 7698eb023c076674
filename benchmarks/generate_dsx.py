"""A seeded DataStage export of any size, whose jobs read what earlier jobs wrote."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.generate_isx import write_archive
from benchmarks.generate_job import PARAMETERS, Store, generate_job, source_table
from headwater.sample.dsx_writer import Exportable, dsx_chunks
from headwater.sample.xml_writer import xml_chunks


@dataclass
class Contents:
    size: int = 0
    jobs: int = 0
    stages: int = 0
    columns: int = 0


def write_export(path: Path, size: int, seed: int) -> Contents:
    """Writes whole jobs, in the format that the path's suffix names, until they take `size` bytes.

    An ISX archive is compressed, so it gets the jobs of a DSX of that size.
    """
    contents = Contents()
    spell = xml_chunks if path.suffix == ".xml" else dsx_chunks

    def chunks() -> Iterator[bytes]:
        items = _items(Random(seed), contents, size)
        for chunk in spell(items, project="benchmark"):
            contents.size += len(chunk)
            yield chunk

    if path.suffix == ".isx":
        write_archive(path, chunks())
    else:
        with path.open("wb") as export:
            export.writelines(chunks())
    return contents


def _items(random: Random, contents: Contents, size: int) -> Iterator[Exportable]:
    yield PARAMETERS
    stores: list[Store] = [source_table(random, f"BASE{number}") for number in range(10)]
    for number in count(1):
        if contents.size >= size:
            return
        if number % 2:
            stores.append(source_table(random, str(number)))
        job, written = generate_job(random, number, stores)
        stores.append(written)
        contents.jobs += 1
        contents.stages += len(job.stages)
        contents.columns += sum(len(link.columns) for stage in job.stages for link in stage.outputs)
        yield job
