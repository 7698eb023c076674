"""Reference links: normal, sparse and range look-ups, and the Slowly Changing Dimension."""

from __future__ import annotations

from itertools import product

from ingest.sources.datastage.links import Link, is_key
from ingest.sources.datastage.stages.mapping import Mapping
from ingest.sources.datastage.tracing import REVIEW, StageTrace
from lineage.vocabulary import Cause, Certainty


def trace_references(trace: StageTrace) -> None:
    """The keys of each reference link, which the export keeps on that link's columns."""
    inputs, outputs = trace.stage.inputs, trace.stage.outputs
    streams = [link for link in inputs if link.kind != "reference"]
    for link in (link for link in inputs if link.kind == "reference"):
        if link.input_pin and link.input_pin.get("Condition").strip():
            trace.decide(link.input_pin.text("Condition"), outputs, "filter")
        is_sparse = bool(link.bind_stream)
        if link.bind_stream and streams:
            link.bind_stream(streams[0])
            link.bind_stream = None
        keyed = [(link, column) for column in link.keyed]
        # A range may stand on the stream's column, with its bounds on the reference.
        keyed += [
            (stream, column)
            for stream in streams
            for column in stream.keyed
            if any(ref.parent == link.ref for ref in trace.uses(column.record.get("KeyExpression")).sources)
        ]
        for holder, column in keyed:
            key = column.record.text("KeyExpression")
            condition = f"{holder.name}.{column.name} = {key.value.strip()}"
            trace.show("Key", condition)
            trace.decide(key._replace(value=condition), outputs, "join")
        if not keyed and not is_sparse:
            _trace_implied_keys(trace, link, streams)


def _trace_implied_keys(trace: StageTrace, link: Link, streams: list[Link]) -> None:
    """A sparse look-up with generated SQL matches its key columns with their namesakes in the stream."""
    names = [column.name for column in link.columns if is_key(column.record)]
    if names and all(trace.find(name, streams) for name in names):
        trace.show("Keys", ", ".join(names))
        trace.keys(names, "join", link.line, [link, *streams], Certainty.INFERRED)
    else:
        message = f"the export does not say by which keys {link.name} is looked up."
        unsure = [source.ref for source in trace.stage.inputs]
        trace.gap(Cause.OPAQUE_STEP, "Lookup keys", message, REVIEW, link.line, (), unsure)


def report_unbound(trace: StageTrace) -> None:
    for link in (link for link in trace.stage.inputs if link.bind_stream):
        message = (
            f"the SELECT behind {link.name} takes values from each row of a stream, which are not traced."
        )
        trace.gap(Cause.OPAQUE_STEP, "Sparse lookup", message, REVIEW, link.line, [link.ref])


def trace_lookup(trace: StageTrace) -> None:
    trace_references(trace)
    Mapping(trace).apply()


def trace_dimension(trace: StageTrace) -> None:
    """A column with a purpose, such as Type 2, is compared with its new value to tell which rows changed."""
    outputs = trace.stage.outputs
    for link in (link for link in trace.stage.inputs if link.kind == "reference"):
        tracked = [
            c for c in link.columns if c.record.get("SCDPurpose") not in ("", "0") and c not in link.keyed
        ]
        trace.keys([column.name for column in tracked], "filter", link.line, [link], Certainty.INFERRED)
        updates = (new for old in tracked for output in outputs if (new := output.column(old.name)))
        for derivation in (new.record.text("Derivation") for new in updates):
            for source, output in product(trace.uses(derivation.value).sources, outputs):
                trace.analysis.indirect(
                    source,
                    output.ref,
                    trace.scope,
                    derivation.line,
                    "filter",
                    derivation.value,
                    Certainty.INFERRED,
                )
    trace_lookup(trace)
