"""Records of DataStage runs. Each run that a file tells of is one document."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import IO

from lxml import etree

from catalog.refs import Ref
from ingest.analysis import Analysis
from ingest.decoding import decode_lines
from ingest.documents import DEFAULT_SOURCE, Context, Document, Piece, Reader, Refused, whole_file
from ingest.run_values import publish_run_values, sources_of_job
from ingest.sources.runs import logs, xml_reports
from ingest.sources.runs.dates import generalised
from ingest.sources.runs.model import Run, runs_topic
from lineage.vocabulary import Cause

# It names the sequence that started the run, and says nothing of the data.
_CONTROLLER = "DSJobController"


class RunReader(Reader):
    name = "runs"
    label = "DataStage runs (operational metadata, dsjob -report XML, dsjob -logsum)"
    version = 1
    tiers = dict.fromkeys((xml_reports.OPERATIONAL_METADATA, xml_reports.JOB_REPORT, logs.JOB_LOG), 3)

    def recognises(self, head: bytes, file_name: str) -> bool:
        return _is_xml(head) or logs.SIGNATURE.search(_letters(head)) is not None

    def split(self, stream: IO[bytes], file_name: str) -> Iterator[Piece | Refused]:
        raw = whole_file("record of runs", stream, file_name).raw
        if _is_xml(raw):
            root = xml_reports.parse(raw)
            line = root.sourceline if isinstance(root.sourceline, int) else 1
            yield _piece(xml_reports.read(root), etree.tostring(root, encoding="unicode"), line)
            return
        lines = decode_lines(raw).split("\n")
        runs = list(logs.runs_of(logs.events_of(lines)))
        if not runs:
            raise Refused("No event of this log starts or ends a job. Run dsjob -logsum without -type.", 1)
        for events in runs:
            # Of two copies of a run, the one that goes further stands, and then the fuller one.
            modified = f"{events[-1].time}, {len(events):7} events"
            yield _piece(logs.read(events), logs.text_of(events, lines), events[0].line + 1, modified)

    def mask(self, piece: Piece) -> str:
        if piece.kind == logs.JOB_LOG:
            return logs.mask(piece.raw.decode())
        root = xml_reports.parse(piece.raw)
        xml_reports.mask(root)
        return etree.tostring(root, encoding="unicode")

    def analyse(self, document: Document, context: Context) -> Analysis:
        if document.kind == logs.JOB_LOG:
            run = logs.read(logs.events_of(document.text.split("\n")))
        else:
            run = xml_reports.read(xml_reports.parse(document.text.encode()))
        analysis, known = Analysis(), sources_of_job(context, run.job)
        own = [source for source in known if source.casefold() == document.source.casefold()]
        fitting = own or (known if document.source.casefold() == DEFAULT_SOURCE else [])
        if len(fitting) != 1:
            _report_missing_job(analysis, run.job, document.source, known)
        source = fitting[0] if len(fitting) == 1 else document.source
        analysis.publish(runs_topic(source, run.job), asdict(run))
        if len(fitting) == 1 and run.really_ran and run.parameters is not None:
            publish_run_values(analysis, source, run.job, _values(run))
        return analysis


def _letters(head: bytes) -> bytes:
    """Signatures are ASCII, so this lets them be found in UTF-16 too."""
    return head.replace(b"\0", b"")


def _is_xml(head: bytes) -> bool:
    return xml_reports.SIGNATURE.match(_letters(head)) is not None


def _piece(run: Run, text: str, line: int, modified: str = "") -> Piece:
    instance = ".".join(filter(None, (run.job, run.invocation)))
    name = f"{instance} at {run.started}" if run.started else f"{instance} until {run.finished}"
    source = run.project or DEFAULT_SOURCE
    return Piece(run.report, (name,), text.encode(), line, source, modified or run.finished or run.moment)


def _values(run: Run) -> dict[str, str]:
    values = {name: value for name, value in (run.parameters or {}).items() if name != _CONTROLLER}
    if run.invocation:
        values["DSJobInvocationId"] = run.invocation
    ran = datetime.fromisoformat(run.moment)
    return {name: generalised(name, value, ran) for name, value in values.items()}


def _report_missing_job(analysis: Analysis, job: str, source: str, elsewhere: list[str]) -> None:
    if elsewhere:
        message = f"The run does not say which job {job} it is of: that name is in {' and '.join(elsewhere)}."
        fix = "Import the run again, and choose the source of its job."
    else:
        message = (
            f"The job {job} ran, but its design is not imported, so what it read and wrote is not known."
        )
        fix = f"Export {job} from the Designer, and import it."
    stand_in = Ref("collection", source).child("job", job)
    analysis.gap(Cause.MISSING_JOB, job, message, fix, stand_in, 1, [stand_in], [stand_in])
