"""Small jobs and sequences, and their edges with what is particular to instances."""

from headwater.sample.dsx_writer import Job, Parameter, Sequence, dsx_chunks
from tests.support.catalog import short


def mover(name="Move", source="#From#", target="#To#", **defaults):
    job = Job(
        name,
        parameters=[
            it if not isinstance(it, str | None) else Parameter(key, it) for key, it in defaults.items()
        ],
    )
    copy = job.stage("Pass", "PxCopy")
    read = job.link(job.file("Read", source), copy, "read", ["ID"])
    job.link(copy, job.file("Write", target), "write", read.copy())
    return job


def caller(name, job, *calls, **defaults):
    sequence = Sequence(name, parameters=[Parameter(*pair) for pair in defaults.items()])
    sequence.chain(*(sequence.run(f"Step{number}", job, values) for number, values in enumerate(calls, 1)))
    return sequence


def load(catalog, *items, **options):
    done = catalog.ingest({f"{item.name}.dsx": b"".join(dsx_chunks([item])) for item in items}, **options)
    assert "unread_document" not in {cause for cause, _ in causes(catalog)}
    return done


def moves(catalog, level="data"):
    """The direct edges, each with its instance, certainty and basis unless those are the usual."""
    return {
        " ".join(
            [short(edge["source"]), ">", short(edge["target"])]
            + [
                f"[{edge[key]}]"
                for key in ("instance", "certainty", "basis")
                if edge[key] not in ("", "exact", "design")
            ]
        )
        for edge in catalog.edges(level)
        if edge["kind"] == "direct"
    }


def causes(catalog):
    return {(gap["cause"], gap["subject"]) for gap in catalog.gaps()}
