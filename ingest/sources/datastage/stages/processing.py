"""Stages that spell their mapping out as derivations, and choose rows by keys or conditions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from ingest.sources.datastage.links import Column, Link
from ingest.sources.datastage.records import Properties, Text
from ingest.sources.datastage.tracing import CORRECT, REVIEW, StageTrace
from lineage.vocabulary import Cause, Certainty

# In Generate(ID) and the like, the argument is not an input.
_MADE_UP = re.compile(r"\s*(?:Generate|GenerateKey|RecCount)\(.*\)\s*", re.IGNORECASE)
_JOIN_TYPES = {
    "innerjoin": "Inner",
    "leftouterjoin": "Left outer",
    "rightouterjoin": "Right outer",
    "fullouterjoin": "Full outer",
}


def recorded_sources(trace: StageTrace, column: Column) -> bool:
    """Falls back on the Designer's own note of a column's sources, if they are all inputs."""
    note = column.record.text("SourceColumn")
    names = [name for name in note.value.split(";") if name.strip()]
    if not names or not all(trace.uses(name).is_understood for name in names):
        return False
    for name in names:
        trace.derive(column.ref, note._replace(value=name))
    return True


def map_underived(trace: StageTrace, link: Link, column: Column) -> None:
    # A rejected row is a row of the stream: nothing was found for it in a reference.
    streams = [source for source in trace.stage.inputs if source.kind != "reference"]
    if recorded_sources(trace, column) or trace.copy_by_name(column, streams) or trace.copy_by_name(column):
        return
    message = f"{link.name}.{column.name} has no derivation, and no input declares a column of that name."
    undeclared = [ref for source in trace.stage.inputs for ref in source.undeclared]
    trace.gap(
        Cause.UNKNOWN_COLUMN, column.name, message, CORRECT, column.record.line, [column.ref], undeclared
    )


def map_columns(
    trace: StageTrace,
    computed: Mapping[str, Sequence[Column]] | None = None,
    otherwise: Callable[[StageTrace, Link, Column], None] = map_underived,
) -> None:
    """`computed` gives the columns behind derivations that name none, such as KeyChange()."""
    for link in trace.stage.outputs:
        for column in link.columns:
            derivation = column.record.text("Derivation")
            text = derivation.value.strip()
            if not text:
                otherwise(trace, link, column)
            elif computed and (sources := computed.get(text.lower())):
                for source in sources:
                    trace.analysis.direct(source.ref, column.ref, trace.scope, derivation.line, text)
            elif text.endswith(")") and _MADE_UP.fullmatch(text):
                trace.analysis.origin(column.ref, trace.scope, derivation.line, "generated", text)
            else:
                trace.derive(column.ref, derivation)


def trace_link_sorts(trace: StageTrace) -> None:
    """A sort set on an input link can drop duplicates before the stage sees them."""
    for link in trace.stage.inputs:
        settings = Properties(link.input_pin or link.output_pin, "MetaBag")
        keys = settings.text("Sort")
        if "-unique" in f"{keys.value} {settings.text('SortAdv').value}":
            trace.keys(re.findall(r"-key\s+(\S+)", keys.value), "group", keys.line, [link])


def _keys(trace: StageTrace, role: str, name: str = "key") -> list[Column]:
    names = trace.stage.properties.values(name)
    trace.show(f"{name.title()}s", ", ".join(names))
    trace.keys(names, role, trace.stage.properties.text(name).line)
    return [column for key in names for column in trace.named(trace.parameters.expand(key))]


def trace_copy(trace: StageTrace) -> None:
    trace.pass_rows()
    map_columns(trace)


def trace_join(trace: StageTrace) -> None:
    trace.show("Join type", _JOIN_TYPES.get(trace.stage.properties.get("operator"), ""))
    _keys(trace, "join")
    trace_copy(trace)


def trace_dedupe(trace: StageTrace) -> None:
    trace.show("Keep", trace.stage.properties.get("keep"))
    _keys(trace, "group")
    trace_copy(trace)


def trace_sort(trace: StageTrace) -> None:
    keys = _keys(trace, "group" if trace.stage.properties.get("unique") == "unique" else "sort")
    trace.pass_rows()
    map_columns(trace, {"keychange()": keys, "clusterkeychange()": keys})


def trace_aggregator(trace: StageTrace) -> None:
    properties = trace.stage.properties
    calculations = {
        function.value: f"{function.name.title()}({option.value})"
        for option in (*properties.options("reduce"), *properties.options("rereduce"))
        for function in option.children
    }

    def from_properties(trace: StageTrace, link: Link, column: Column) -> None:
        if column.name in calculations:
            trace.derive(column.ref, Text(calculations[column.name], properties.text("reduce").line))
        elif column.name in properties.values("countField"):
            trace.analysis.origin(column.ref, trace.scope, column.record.line, "generated", "RecCount()")
        else:
            map_underived(trace, link, column)

    _keys(trace, "group")
    trace.pass_rows(propagate=False)
    map_columns(trace, otherwise=from_properties)
    for link in trace.stage.outputs:
        if link.propagates:
            used = [*properties.values("key"), *properties.values("reduce")] if not link.columns else []
            link.undeclared += [column.ref for name in used for column in trace.named(name)]


def trace_references(trace: StageTrace) -> None:
    """The keys of each reference link, which the export keeps on that link's columns."""
    outputs = trace.stage.outputs
    for link in trace.stage.inputs:
        if link.kind != "reference":
            continue
        keyed = [column for column in link.columns if column.record.get("KeyExpression").strip()]
        for column in keyed:
            key = column.record.text("KeyExpression")
            condition = f"{link.name}.{column.name} = {key.value.strip()}"
            trace.show("Key", condition)
            trace.decide(key._replace(value=condition), outputs, "join")
        if link.input_pin and link.input_pin.get("Condition").strip():
            trace.decide(link.input_pin.text("Condition"), outputs, "filter")
        if not keyed:
            message = f"the export does not say by which keys {link.name} is looked up."
            unsure = [source.ref for source in trace.stage.inputs]
            trace.gap(Cause.OPAQUE_STEP, "Lookup keys", message, REVIEW, link.line, (), unsure)


def trace_lookup(trace: StageTrace) -> None:
    trace_references(trace)
    trace_copy(trace)


def trace_filter(trace: StageTrace) -> None:
    properties = trace.stage.properties
    line = properties.text("where").line
    streams = [link for link in trace.stage.outputs if link.kind != "reject"]
    rejects = [link for link in trace.stage.outputs if link.kind == "reject"]
    clauses = properties.options("where")
    targets = [
        int(clause.child("target")) if clause.child("target").isdecimal() else min(index, len(streams) - 1)
        for index, clause in enumerate(clauses)
    ]
    only_once = properties.get("first") == "first"
    for index, clause in enumerate(clauses):
        # When a row goes out only once, a clause also takes rows away from those after it.
        affected = targets[index:] if only_once else targets[index : index + 1]
        links = [link for number, link in enumerate(trace.stage.outputs) if number in affected]
        links = list(dict.fromkeys([*(links or streams), *rejects]))
        trace.show("Where", clause.value)
        uses = trace.decide(Text(trace.parameters.expand(clause.value), line), links, "filter")
        for placeholder in uses.expression.placeholders if not uses.sources else ():
            name = placeholder.strip("#")
            message, fix = f"its condition is the parameter {name}.", f"Import a value for {name}."
            inputs = [link.ref for link in trace.stage.inputs]
            trace.gap(Cause.UNRESOLVED_PARAMETER, name, message, fix, line, (), inputs)
    trace_copy(trace)


def trace_change_capture(trace: StageTrace) -> None:
    properties, inputs = trace.stage.properties, trace.stage.inputs
    keys, values = properties.values("key"), properties.values("value")
    shared = [c.name for link in inputs[:1] for c in link.columns if trace.named(c.name, inputs[1:])]
    selection = properties.get("selection").lower()
    if "allkeys" in selection:
        keys = [name for name in shared if name not in values]
    elif "allvalues" in selection:
        # Here the values that are listed are those to leave out.
        values = [name for name in shared if name not in (*keys, *values)]
    trace.show("Keys", ", ".join(keys))
    trace.show("Compared values", ", ".join(values))
    trace.keys(keys, "join", properties.text("key").line)
    trace.keys(values, "filter", properties.text("value").line)
    trace.pass_rows()
    map_columns(trace, {"changecode()": [c for name in (*keys, *values) for c in trace.named(name)]})
    if properties.get("keepDelete\\dropDelete") == "dropDelete":
        return
    # Derivations name only the "after" link, but a deleted row exists only in "before".
    for column in (column for link in trace.stage.outputs for column in link.columns):
        derivation = column.record.text("Derivation")
        for before in trace.named(derivation.value.strip().partition(".")[2], inputs[:1]):
            trace.analysis.direct(before.ref, column.ref, trace.scope, derivation.line)


def trace_generator(trace: StageTrace) -> None:
    properties = trace.stage.properties
    made = {name for key in ("key", "schema", "output_key") for name in properties.values(key)}

    def generated(trace: StageTrace, link: Link, column: Column) -> None:
        if column.name in made or not trace.stage.inputs:
            trace.analysis.origin(column.ref, trace.scope, column.record.line, "generated", "Generate()")
        else:
            map_underived(trace, link, column)

    trace.pass_rows()
    map_columns(trace, otherwise=generated)


def trace_unknown(trace: StageTrace) -> None:
    """Uses what derivations there are; other columns go by name, else to every input."""
    stage, guessed = trace.stage, []
    trace.pass_rows()
    for link in stage.outputs:
        guessed += [] if link.columns else [link.ref]
        for column in link.columns:
            derivation = column.record.text("Derivation")
            uses = trace.uses(derivation.value.strip())
            if uses.is_understood and uses.sources:
                trace.derive(column.ref, derivation)
            elif not recorded_sources(trace, column):
                guessed.append(column.ref)
                if not trace.copy_by_name(column):
                    for source in (source for each in stage.inputs for source in each.columns):
                        line = column.record.line
                        trace.analysis.direct(
                            source.ref, column.ref, trace.scope, line, "", Certainty.ASSUMED
                        )
    message = (
        f"stages of type {stage.type} are not traced, so what it reads, writes and filters on is unknown."
    )
    if guessed and stage.inputs:
        message += " Columns with no derivation are matched by name, else tied to every input."
    inputs = [ref for link in stage.inputs for ref in (link.ref, *link.undeclared)]
    trace.gap(Cause.OPAQUE_STEP, stage.type, message, REVIEW, stage.record.line, guessed, inputs)
