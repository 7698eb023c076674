"""Stages that put several columns into one, or one into several."""

from __future__ import annotations

import re

from ingest.sources.datastage.links import Column
from ingest.sources.datastage.stages.mapping import Made, Mapping, Way, folded, made_from, made_from_all
from ingest.sources.datastage.stages.opaque import Guesses, let_anything_out
from ingest.sources.datastage.stages.processing import (
    report_schema_file,
    report_unknown_keys,
    trace_keys,
    values,
)
from ingest.sources.datastage.tracing import StageTrace
from lineage.vocabulary import Certainty

_PIVOT_SUFFIX = re.compile(r"(.+)_(?:\d+|average|count|first|last|max|min|sum)", re.IGNORECASE)


def _declared(trace: StageTrace) -> list[Column]:
    return [column for link in trace.stage.outputs if link.kind != "reject" for column in link.declared]


def _without(trace: StageTrace, names: list[str]) -> list[Way]:
    return [Way(link, folded(names)) for link in trace.stage.inputs]


def trace_checksum(trace: StageTrace) -> None:
    properties = trace.stage.properties
    if properties.get("comp_mode") == "keepcol":
        summed = made_from(trace, "Checksum()", values(trace, "keepcol"))
    else:
        left_out = values(trace, "dropcol") if properties.get("comp_mode") == "dropcol" else []
        summed = made_from_all("Checksum()", trace.stage.inputs, left_out)
    buffer = summed._replace(expression="Buffer()")
    made = {properties.get("checksum_name") or "checksum": summed}
    made |= dict.fromkeys(values(trace, "export_name", "buffer_name"), buffer)
    Mapping(trace, made).apply()


def trace_column_import(trace: StageTrace) -> None:
    whole, names = values(trace, "field"), values(trace, "schema")
    trace.show("Column to split", ", ".join(whole))
    if trace.stage.properties.get("schemafile"):
        names += [column.name for column in _declared(trace) if not trace.named(column.name)]
    made = {name: made_from(trace, f"Import({', '.join(whole)})", whole) for name in names}
    Mapping(trace, made, _without(trace, [] if trace.stage.properties.get("keepField") else whole)).apply()
    report_schema_file(trace)


def trace_column_export(trace: StageTrace) -> None:
    parts = values(trace, "schema")
    made = dict.fromkeys(values(trace, "field"), made_from(trace, f"Export({', '.join(parts)})", parts))
    keeps = trace.stage.properties.get("keepExportedFields")
    Mapping(trace, made, _without(trace, [] if keeps else parts)).apply()


def trace_row_merger(trace: StageTrace) -> None:
    """Also the Row Splitter: one side has a single column, which holds all of the other's."""
    merged = made_from_all("Delimited record", trace.stage.inputs)
    Mapping(trace, {column.name: merged for column in _declared(trace)}).apply()


def trace_make_subrecord(trace: StageTrace) -> None:
    parts = values(trace, "name")
    made = dict.fromkeys(values(trace, "subrecname"), made_from(trace, "Subrecord", parts))
    Mapping(trace, made).apply()


def trace_combine_records(trace: StageTrace) -> None:
    keys, inputs = trace_keys(trace, "group"), trace.stage.inputs
    on_top = keys if trace.stage.properties.get("toplevelkeys") else []
    made = dict.fromkeys(values(trace, "subrecname"), made_from_all("Subrecord", inputs, on_top))
    kept = folded([*on_top, *(column.name for column in _declared(trace))])
    Mapping(trace, made, [Way(link, kept=kept) for link in inputs]).apply()


def trace_open_subrecord(trace: StageTrace) -> None:
    """Promote and Split Subrecord: the subrecord's columns come to the top."""
    name = next(iter(values(trace, "subrecname")), "")
    trace.show("Subrecord", name)
    # A subrecord that travels as one column is the source of all that comes out of it.
    whole = trace.named(name)
    made = {
        column.name: Made(f"{name}.{column.name}", whole, Certainty.INFERRED)
        for column in _declared(trace)
        if whole and not trace.named(column.name) and not trace.named(f"{name}.{column.name}")
    }
    ways = [Way(link, renamed=lambda part: part.removeprefix(f"{name}.")) for link in trace.stage.inputs]
    Mapping(trace, made, ways).apply()


def trace_make_vector(trace: StageTrace) -> None:
    made, used = {}, []
    for name in values(trace, "name"):
        element = re.compile(rf"{re.escape(name)}\d+")
        parts = [c.name for link in trace.stage.inputs for c in link.columns if element.fullmatch(c.name)]
        made[name] = made_from(trace, "Vector", parts)
        used += parts
    Mapping(trace, made, _without(trace, used)).apply()


def trace_split_vector(trace: StageTrace) -> None:
    vectors = values(trace, "name")
    made = {
        column.name: made_from(trace, f"{name}[{column.name.removeprefix(name)}]", [name])
        for name in vectors
        for column in _declared(trace)
        if re.fullmatch(rf"{re.escape(name)}\d+", column.name)
    }
    Mapping(trace, made, _without(trace, vectors)).apply()
    for link in (link for link in trace.stage.outputs if not link.declared):
        report_unknown_keys(trace, "how many columns the vector gives")
        let_anything_out(trace, link)


def trace_pivot(trace: StageTrace) -> None:
    """A horizontal pivot lists a column's sources; a vertical one numbers the copies of a column."""
    made, is_vertical = {}, False
    for column in _declared(trace):
        derivation = column.record.get("Derivation").strip()
        names = [name.strip().rpartition(".")[2] for name in derivation.split(",")]
        if len(names) > 1 and all(trace.named(name) for name in names):
            made[column.name] = made_from(trace, derivation, names)
        elif trace.named(names[0] or column.name):
            continue
        elif column.name.casefold() == "pivot_index":
            made[column.name] = Made("Pivot index")
        elif (match := _PIVOT_SUFFIX.fullmatch(column.name)) and (sources := trace.named(match[1])):
            made[column.name], is_vertical = Made(f"Pivot({match[1]})", sources, Certainty.INFERRED), True
    guesses = Guesses(trace)
    kept = folded(column.name for column in _declared(trace))
    Mapping(trace, made, [Way(link, kept=kept) for link in trace.stage.inputs], otherwise=guesses.tie).apply()
    if is_vertical or guesses.columns or not kept:
        guesses.report("the export does not say in full how it pivots and groups.")
