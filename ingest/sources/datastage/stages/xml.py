"""XML Input and XML Output, which keep each column's XPath in its description."""

from __future__ import annotations

from ingest.sources.datastage.links import Column
from ingest.sources.datastage.stages import stores
from ingest.sources.datastage.stages.mapping import Made, Mapping, Way, folded
from ingest.sources.datastage.stages.opaque import Guesses, trace_unknown
from ingest.sources.datastage.stages.settings import Settings
from ingest.sources.datastage.tracing import StageTrace
from lineage.vocabulary import Certainty


def _xpath(column: Column) -> str:
    description = column.record.get("Description").strip()
    return description if description.startswith("/") else ""


def trace_xml_input(trace: StageTrace) -> None:
    stage = trace.stage
    named = Settings(trace, *(link.pin_in for link in stage.inputs)).get("xml_source_column", "source_column")
    sources = trace.find(named) if named else [column for link in stage.inputs for column in link.columns]
    trace.show("XML source column", named)
    certainty = Certainty.EXACT if len(sources) == 1 else Certainty.ASSUMED
    made = {
        column.name: Made(path, sources, certainty, unsure=() if sources else stage.inputs)
        for link in stage.outputs
        for column in link.declared
        if (path := _xpath(column))
    }
    guesses = Guesses(trace)
    Mapping(trace, made, otherwise=guesses.tie).apply()
    if len(sources) > 1:
        guesses.columns += [c.ref for link in stage.outputs for c in link.declared if c.name in made]
    if guesses.columns:
        guesses.report("the export does not say which column holds the document, or gives no XPath.")


def trace_xml_output(trace: StageTrace) -> None:
    stage = trace.stage
    parts = [column for link in stage.inputs for column in link.columns if _xpath(column)]
    path = Settings(trace, *(link.pin_in for link in stage.inputs)).text("output_file_path", "output_file")
    documents = [
        column
        for link in stage.outputs
        for column in link.declared
        if _xpath(column) == "/" or (len(link.declared) == 1 and not trace.named(column.name))
    ]
    if not parts or not (documents or path.value):
        trace_unknown(trace, "the export does not say where its XML goes")
        return
    made = {column.name: Made("XML document", parts) for column in documents}
    Mapping(trace, made, [Way(link, folded(part.name for part in parts)) for link in stage.inputs]).apply()
    if path.value:
        trace.show("File", path.value)
        file = trace.job.resolver.file(trace.job.engine, path.value.strip(), path.line)
        for link in stage.inputs:
            stores.write_rows(trace, link, file, path.line)
        for part in parts:
            trace.analysis.direct(part.ref, file.child("field", _xpath(part)), trace.scope, part.record.line)
