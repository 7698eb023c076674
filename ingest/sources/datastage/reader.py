"""DataStage's entry in the list of sources."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

from ingest.analysis import Analysis
from ingest.decoding import decode
from ingest.documents import Context, Document, Piece, Reader, Refused
from ingest.sources.datastage import designs, dsx, jobs, masking, splitting

_ANALYSERS = {
    "parameter_set": designs.analyse_parameter_set,
    "table_definition": designs.analyse_table_definition,
    "shared_container": jobs.analyse_job,
    "job": jobs.analyse_job,
}


class DataStageReader(Reader):
    name = "datastage"
    label = "DataStage exports (DSX)"
    version = 1
    tiers = {"parameter_set": 0, "table_definition": 1, "shared_container": 1, "job": 2}

    def recognises(self, head: bytes, file_name: str) -> bool:
        return splitting.is_dsx(head)

    def split(self, stream: IO[bytes], file_name: str) -> Iterator[Piece | Refused]:
        return splitting.Splitter(stream).pieces()

    def mask(self, piece: Piece) -> str:
        try:
            text = decode(piece.raw.replace(b"\r\n", b"\n"), piece.meta["code_page"])
            if "\0" in text:
                raise Refused("This line holds a NUL byte.", text.count("\n", 0, text.index("\0")) + 1)
            document = dsx.parse(text)
            if piece.kind in splitting.WHOLE_SECTIONS.values():
                _check_records(document)
        except Refused as refusal:
            line = piece.first_line + (refusal.line or 1) - 1
            raise Refused(refusal.message, line, piece.name[-1]) from None
        return masking.mask(text, document)

    def mask_again(self, text: str, names: list[str]) -> str:
        return masking.mask(text, dsx.parse(text), names)

    def analyse(self, document: Document, context: Context) -> Analysis:
        return _ANALYSERS[document.kind](dsx.parse(document.text), document, context)


def _check_records(job: dsx.Block) -> None:
    seen = set()
    for record in job.children:
        identifier = record.get("Identifier")
        if not identifier or identifier in seen:
            raise Refused("This record's Identifier is missing, or repeats an earlier one.", record.line)
        seen.add(identifier)
    if "ROOT" not in seen:
        raise Refused("The job has no ROOT record. Export it again with its design.", 1)
