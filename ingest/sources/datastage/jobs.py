"""Analyses one job or shared container: its assets, then each stage by its rule."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from catalog.refs import Ref
from ingest.analysis import Analysis
from ingest.documents import Context, Document
from ingest.resolver import Resolver
from ingest.sources.datastage import designs
from ingest.sources.datastage.links import Link
from ingest.sources.datastage.model import Stage, build_stages
from ingest.sources.datastage.parameters import PLACEHOLDER, Parameters
from ingest.sources.datastage.records import Record
from ingest.sources.datastage.stages.rules import Rule, rule_for, trace_stage
from ingest.sources.datastage.tracing import CORRECT, REVIEW, JobTrace, StageTrace, present
from lineage.vocabulary import Cause

_JOB_KINDS = {"1": "mainframe", "2": "sequence", "3": "parallel"}
_HARMLESS_ROUTINES = ("dsjobreport", "dssendmail", "dswaitforfile")
_HARMLESS_COMMAND = re.compile(r"\s*(?:(?:echo|rm|del|mkdir|rmdir|touch|chmod|chown|sleep|ls|cd)\b[^>|`(]*)?")
_CODE_LINE = re.compile(r"^[ \t]*(?!REM\b)[^\s*!]", re.MULTILINE | re.IGNORECASE)
_GEOMETRY = {"x": "StageXPos", "y": "StageYPos", "width": "StageXSize", "height": "StageYSize"}


def analyse_job(record: Record, document: Document, context: Context) -> Analysis:
    analysis = Analysis()
    records = {child.get("Identifier"): child for child in record.children}
    root, name = records["ROOT"], document.name[-1]
    is_job = document.kind == "job"
    kind = _JOB_KINDS.get(root.get("JobType"), "server") if is_job else "shared container"
    project = designs.define_project(document, analysis)
    ref = project.child("job", name, None if is_job else f"{name.casefold()}\0container")
    # A container's parameters always take their values from the job that uses it.
    parameters = Parameters(root, document, context, use_defaults=is_job)
    places = _places(records.values())
    annotations = [
        {"text": note.get("AnnotationText"), **places.get(identifier, {})}
        for identifier, note in records.items()
        if note.get("AnnotationText").strip()
    ]
    attributes = present(
        kind=kind,
        description=designs.description(root),
        modified=f"{record.get('DateModified')} {record.get('TimeModified').replace('.', ':')}".strip(),
        parameters=parameters.attribute(),
        annotations=annotations,
    )
    folder = designs.define_folder(project, root.get("Category"), analysis)
    analysis.subject = analysis.define(ref, 1, folder, **attributes)

    resolver = Resolver(context, analysis, document.source, ref, PLACEHOLDER)
    job = JobTrace(ref, document.name[0], analysis, resolver, parameters, context, document.source)
    for position, stage in enumerate(build_stages(records, ref), 1):
        place = places.get(stage.record.get("Identifier"), {})
        canvas = {"position": position} | {axis: place[axis] for axis in "xy" if axis in place}
        _analyse_stage(
            job, stage, _activity(stage) if kind == "sequence" else rule_for(stage.type), project, canvas
        )
    _report_control(job, root, kind)
    return analysis


def _places(records: Iterable[Record]) -> dict[str, dict[str, int]]:
    """Where each stage and annotation stands on its view's canvas."""
    places: dict[str, dict[str, int]] = {}
    for view in (record for record in records if record.get("StageList")):
        for name, key in _GEOMETRY.items():
            for identifier, value in zip(
                view.get("StageList").split("|"), view.get(key).split("|"), strict=False
            ):
                if re.fullmatch(r"-?\d{1,9}", value):
                    places.setdefault(identifier, {})[name] = int(value)
    return places


def _activity(stage: Stage) -> Rule:
    def show(trace: StageTrace) -> None:
        trace.show("Job", stage.record.get("Jobname"))
        trace.show("Routine", stage.record.get("Routinename"))
        trace.show("Path", stage.record.get("Path"))

    return Rule(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stage.type.removeprefix("C")), "activity", show)


def _analyse_stage(job: JobTrace, stage: Stage, rule: Rule, project: Ref, canvas: dict[str, Any]) -> None:
    trace = StageTrace(job, stage)
    trace_stage(trace, rule)
    for position, link in enumerate(stage.outputs, 1):
        _define_link(job.analysis, link, position)
    unread = [link for link in stage.outputs if link.reader is None]
    if stage.loose_pins or unread:
        message = "some of its links lead nowhere in the export."
        sources_of = [link.ref for link in stage.outputs if stage.loose_pins]
        targets_of = [link.ref for link in (*unread, *(stage.inputs if stage.loose_pins else ()))]
        trace.gap(
            Cause.MISSING_DEFINITION, "Link", message, CORRECT, stage.record.line, sources_of, targets_of
        )
    links = stage.outputs or stage.inputs
    loaded_from = dict.fromkeys(column.record.get("TableDef") for link in links for column in link.columns)
    attributes = present(
        stage_type=rule.label,
        kind=rule.kind,
        description=designs.description(stage.record),
        properties=trace.properties,
        sql=trace.sql,
        definitions=[designs.table_definition(project, name).key for name in loaded_from if name],
    )
    job.analysis.define(stage.ref, stage.record.line, **canvas, **attributes)


def _define_link(analysis: Analysis, link: Link, position: int) -> None:
    pin = link.output_pin
    constraint = pin.get("Constraint").strip() or ("Otherwise" if pin.get("Reject") == "1" else "")
    attributes = present(
        kind=link.kind,
        to=link.reader and link.reader.ref.key,
        constraint=constraint,
        description=pin.get("Description").strip(),
    )
    analysis.define(link.ref, link.line, position=position, **attributes)
    for column in link.columns:
        attributes = designs.column_attributes(column.record, column.position, column.data_type)
        analysis.define(column.ref, column.record.line, **attributes)


def _report_control(job: JobTrace, root: Record, kind: str) -> None:
    """Gaps for what a job does outside its stages."""

    def gap(subject: str, message: str, line: int, sources_of: list[Ref], targets_of: list[Ref]) -> None:
        anchors = dict.fromkeys(sources_of), dict.fromkeys(targets_of)
        job.analysis.gap(Cause.OPAQUE_STEP, subject, message, REVIEW, job.ref, line, *anchors)

    for key, when in (("BeforeSubr", "before"), ("AfterSubr", "after")):
        call = root.text(key)
        routine, _, argument = call.value.strip().removeprefix("DSU.").partition("\\")
        argument = job.parameters.expand(argument)
        if routine and not _moves_no_data(routine, argument):
            message = f"The {when}-job step may move data, and is not traced: {routine} {argument}".strip()
            ends = (job.reads or [job.ref], []) if when == "before" else ([], job.writes or [job.ref])
            gap(f"{when.title()}-job step", message, call.line, *ends)
    if kind == "sequence":
        message = (
            "The jobs and commands that this sequence runs, and the values that it passes, are not traced."
        )
        gap("Sequence", message, root.line, [job.ref], [job.ref])
    elif _CODE_LINE.search((code := root.text("JobControlCode")).value):
        message = "The job's control code may run other jobs or move data, and is not traced."
        gap("Job control code", message, code.line, [job.ref, *job.reads], [job.ref, *job.writes])


def _moves_no_data(routine: str, argument: str) -> bool:
    if routine.lower().startswith(("execsh", "execdos")):
        return all(_HARMLESS_COMMAND.fullmatch(command) for command in re.split(r"[;&\n]+", argument))
    return routine.lower() in _HARMLESS_ROUTINES
