"""Stages that compare two inputs, "before" and "after"."""

from __future__ import annotations

from ingest.sources.datastage.stages.mapping import Mapping, Way, made_from, made_from_all, plain_name
from ingest.sources.datastage.stages.processing import report_unknown_keys, values
from ingest.sources.datastage.tracing import StageTrace


def _compared(trace: StageTrace) -> list[str]:
    properties, inputs = trace.stage.properties, trace.stage.inputs
    keys, compared = values(trace, "key"), values(trace, "value")
    shared = [c.name for link in inputs[:1] for c in link.columns if trace.named(c.name, inputs[1:])]
    selection = " ".join(values(trace, "selection", "allKeys", "allValues")).lower()
    if "allkeys" in selection:
        keys = [name for name in shared if name not in compared]
    elif "allvalues" in selection:
        # Here the values that are listed are those to leave out.
        compared = [name for name in shared if name not in (*keys, *compared)]
    if "all" in selection and any(link.unseen for link in inputs):
        report_unknown_keys(trace, "all the columns that it compares")
    trace.show("Keys", ", ".join(keys))
    trace.show("Compared values", ", ".join(compared))
    trace.keys(keys, "join", properties.text("key").line)
    trace.keys(compared, "filter", properties.text("value").line)
    return [*keys, *compared]


def _from_both(trace: StageTrace, mapping: Mapping) -> None:
    """Derivations name one input, but a row may come from either."""
    mapping.apply()
    for column in (column for link in trace.stage.outputs for column in link.declared):
        derivation = column.record.text("Derivation")
        named = trace.uses(derivation.value).sources
        for source in trace.named(plain_name(column)) if derivation.value.strip() and named else ():
            if source.ref not in named:
                trace.analysis.direct(source.ref, column.ref, trace.scope, derivation.line)


def _code_column(trace: StageTrace) -> str:
    return trace.expand(trace.stage.properties.get("codeField")) or "change_code"


def trace_change_capture(trace: StageTrace) -> None:
    made = {_code_column(trace): made_from(trace, "ChangeCode()", _compared(trace))}
    if trace.stage.properties.get("keepDelete\\dropDelete") == "dropDelete":
        Mapping(trace, made, [Way(link) for link in trace.stage.inputs[1:]]).apply()
    else:
        _from_both(trace, Mapping(trace, made, unites=True))


def trace_difference(trace: StageTrace) -> None:
    _from_both(trace, Mapping(trace, {"diff": made_from(trace, "DiffCode()", _compared(trace))}, unites=True))


def trace_change_apply(trace: StageTrace) -> None:
    code, inputs = _code_column(trace), trace.stage.inputs
    _compared(trace)
    changes = [link for link in inputs if link.column(code)] or inputs[1:]
    trace.keys([code], "filter", trace.stage.record.line, changes)
    ways = [Way(link, frozenset([code.casefold()])) for link in inputs]
    _from_both(trace, Mapping(trace, ways=ways, unites=True))


def trace_compare(trace: StageTrace) -> None:
    """Each input's row leaves whole, as the subrecords `first` and `second`."""
    inputs, fields = trace.stage.inputs, values(trace, "field")
    trace.show("Compared values", ", ".join(fields))
    made = {"result": made_from(trace, "Result()", fields) if fields else made_from_all("Result()", inputs)}
    sides = list(zip(("first", "second"), inputs, strict=False))
    declared = {column.name for link in trace.stage.outputs for column in link.declared}
    made |= {side: made_from_all("", [link]) for side, link in sides if side in declared}
    ways = [Way(link, renamed=f"{side}.{{}}".format) for side, link in sides]
    flat = [Way(link, kept=frozenset(name.casefold() for name in declared)) for link in inputs]
    Mapping(trace, made, [*ways, *flat], unites=True).apply()
