"""Runs the DataStage reader on its own, with no database."""

import io
import json

from headwater.sample.dsx_writer import ORACLE, Connection, Job, dsx_chunks
from ingest.documents import Document, Refused
from ingest.sources.datastage.reader import DataStageReader
from lineage.vocabulary import Certainty, Kind

READER = DataStageReader()


def export(*items, **header):
    return b"".join(dsx_chunks(items, **header))


def split(data):
    return list(READER.split(io.BytesIO(data), "export.dsx"))


def read(data):
    """The masked documents, and the refusals."""
    documents, refusals = [], []
    for piece in split(data):
        try:
            if isinstance(piece, Refused):
                raise piece
            documents.append(Document(piece.kind, piece.name, piece.source, READER.mask(piece), piece.meta))
        except Refused as refusal:
            refusals.append(refusal)
    return documents, refusals


def short(ref):
    return f"{ref.parent.name}.{ref.name}" if ref.type in ("stage_column", "column", "field") else ref.name


class Traced:
    """What the reader says about an export. Making one asserts that no column is left unexplained."""

    def __init__(self, *items):
        data = b"".join(item if isinstance(item, bytes) else export(item) for item in items)
        self.documents, refusals = read(data)
        assert not refusals
        self._facts = set()
        for _ in range(3):
            analyses = [READER.analyse(document, self) for document in self.documents]
            self._facts = {fact for analysis in analyses for fact in analysis.facts}
        self.flows = [flow for analysis in analyses for flow in analysis.flows]
        self.gaps = [gap for analysis in analyses for gap in analysis.gaps]
        self.claims = [claim for analysis in analyses for claim in analysis.claims.values()]
        explained = {flow.target for flow in self.flows if flow.kind in (Kind.DIRECT, Kind.ORIGIN)}
        explained |= {ref for gap in self.gaps for ref in gap.unknown_sources}
        values = [claim.ref for claim in self.claims if claim.ref.type in ("stage_column", "variable")]
        assert [ref for ref in values if not {ref, ref.parent} & explained] == []

    def ask(self, topic, usual=None):
        return [json.loads(value) for value in sorted(f.value for f in self._facts if f.topic == topic)]

    def edges(self, kind, stage=None):
        return {
            f"{short(flow.source)} > {short(flow.target)}"
            + (f" {flow.role}" if flow.role else "")
            + ("" if flow.certainty is Certainty.EXACT else f" ({flow.certainty.word})")
            for flow in self.flows
            if flow.kind.word == kind and stage in (None, flow.scope.step.name)
        }

    def gap_anchors(self):
        return {
            (
                gap.cause.value,
                *(" ".join(map(short, refs)) for refs in (gap.unknown_sources, gap.unknown_targets)),
            )
            for gap in self.gaps
        }

    def paths(self, asset_type):
        return {claim.ref.path for claim in self.claims if claim.ref.type == asset_type}

    def claim(self, asset_type, name):
        return next(c for c in self.claims if (c.ref.type, c.ref.name) == (asset_type, name))


DW = Connection(ORACLE, "DW", "etl")


def through(stage_type, inputs, outputs, properties=None, variables=(), **options):
    """A stage `S` between files. Links are {name: columns}; `options` go to the link that they name."""
    job = Job("J")
    stage = job.transformer("S", variables) if stage_type is None else job.stage("S", stage_type, properties)
    for name, columns in inputs.items():
        job.link(job.file(f"from_{name}", f"/{name}"), stage, name, columns, **options.get(name, {}))
    for name, columns in outputs.items():
        job.link(stage, job.file(f"to_{name}", f"/{name}"), name, columns, **options.get(name, {}))
    return Traced(job)


def reading(columns, connection=DW, **settings):
    job = Job("J")
    job.link(job.database("S", connection, **settings), job.stage("Peek", "PxPeek"), "l", columns)
    return Traced(job)


def writing(**settings):
    job = Job("J")
    job.link(job.file("In", "/in"), job.database("S", DW, **settings), "l", ["K integer key", "V"])
    return Traced(job)
