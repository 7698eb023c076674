"""The Transformer: variables, derivations and constraints."""

from __future__ import annotations

from collections.abc import Sequence

from catalog.refs import Ref
from ingest.analysis import present
from ingest.sources.datastage.functions import BUILT_IN_FUNCTIONS
from ingest.sources.datastage.links import data_type
from ingest.sources.datastage.records import Text
from ingest.sources.datastage.routines import may_read
from ingest.sources.datastage.stages.lookups import trace_references
from ingest.sources.datastage.stages.mapping import Mapping
from ingest.sources.datastage.tracing import StageTrace, Uses
from lineage.vocabulary import Cause


def trace_transformer(trace: StageTrace) -> None:
    _trace_variables(trace)
    trace_references(trace)
    _trace_constraints(trace)
    mapping = Mapping(trace)
    for link in trace.stage.outputs:
        for column in link.declared:
            derivation = column.record.text("Derivation")
            if derivation.value.strip():
                _report_routines(trace, trace.derive(column.ref, derivation), derivation, [column.ref])
            else:
                mapping.by_name(link, column)
        mapping.pass_on(link)


def _trace_variables(trace: StageTrace) -> None:
    stage = trace.stage
    records = [*stage.record.collection("StageVars"), *stage.record.collection("LoopVars")]
    refs = [stage.ref.child("variable", record.get("Name"), record.get("Name")) for record in records]
    trace.variables = {ref.name.casefold(): ref for ref in refs} | {ref.name: ref for ref in refs}
    texts = {ref: record.get("Expression") for ref, record in zip(refs, records, strict=True)}
    for index, (record, ref) in enumerate(zip(records, refs, strict=True)):
        derivation, initial = record.text("Expression"), record.text("InitialValue")
        attributes = present(
            derivation=derivation.value.strip(),
            initial_value=initial.value.strip(),
            data_type=data_type(record),
            description=record.get("Description"),
        )
        trace.analysis.define(ref, record.line, position=index + 1, **attributes)
        if not derivation.value.strip():
            derivation = initial if initial.value.strip() else Text('""', record.line)
        uses = trace.derive(ref, derivation)
        _report_routines(trace, uses, derivation, [ref])
        # A counter feeds only on the row before, so its value starts here.
        if (
            uses
            and uses.sources
            and set(uses.sources) <= set(refs[index:])
            and not _has_input(trace, ref, texts)
        ):
            trace.analysis.origin(ref, trace.scope, derivation.line, "generated", derivation.value.strip())


def _has_input(trace: StageTrace, variable: Ref, expressions: dict[Ref, str]) -> bool:
    """Whether any column feeds the variable, through however many others."""
    reached = [variable]
    for ref in reached:
        if ref not in expressions:
            return True
        reached += [source for source in trace.uses(expressions[ref]).sources if source not in reached]
    return False


def _trace_constraints(trace: StageTrace) -> None:
    outputs = trace.stage.outputs
    conditions = [
        (loop.text("Expression"), outputs) for loop in trace.stage.record.collection("LoopCondition")
    ]
    for index, link in enumerate(outputs):
        # An "otherwise" link takes the rows that the links before it turn down.
        otherwise = [later for later in outputs[index + 1 :] if later.output_pin.get("Reject") == "1"]
        conditions.append((link.output_pin.text("Constraint"), [link, *otherwise]))
    for condition, links in conditions:
        if condition.value.strip():
            uses = trace.decide(condition, links, "filter")
            _report_routines(trace, uses, condition, [link.ref for link in links])


def _report_routines(trace: StageTrace, uses: Uses | None, text: Text, targets: Sequence[Ref]) -> None:
    for name in uses.expression.functions if uses else ():
        if name.lower() not in BUILT_IN_FUNCTIONS:
            trace.job.routines.setdefault(name, text.line)
            assert trace.job.ref.parent
            if (reads := may_read(trace.job.context, trace.job.ref.parent, name)) is False:
                continue
            message = f"the routine {name} is traced through its arguments, but may read other data too."
            fix = (
                f"Check what {name} reads."
                if reads
                else f"Import the routine {name}, or check what it reads."
            )
            trace.gap(Cause.OPAQUE_STEP, name, message, fix, text.line, targets)
