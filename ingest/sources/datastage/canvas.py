"""What a Designer's canvas shows: its stages, links and annotations, as assets with their places."""

from __future__ import annotations

import re
from typing import Any

from ingest.analysis import Analysis, present
from ingest.sources.datastage import designs
from ingest.sources.datastage.links import Link
from ingest.sources.datastage.model import EXIT, Stage
from ingest.sources.datastage.records import Record
from ingest.sources.datastage.tracing import CORRECT, StageTrace
from lineage.vocabulary import Cause

_GEOMETRY = {"x": "StageXPos", "y": "StageYPos", "width": "StageXSize", "height": "StageYSize"}


class Canvas:
    """The records of a job or shared container, of which `members` stand on this canvas."""

    def __init__(self, records: dict[str, Record], members: list[str]) -> None:
        self.records, self.members = records, members
        self._places: dict[str, dict[str, int]] = {}
        for view in (records[member] for member in members if records[member].get("StageList")):
            self._read_places(view)

    def _read_places(self, view: Record) -> None:
        identifiers = view.get("StageList").split("|")
        # Both icons of a boundary have the view's identifier.
        for place, icon in enumerate(view.get("StageTypes").split("|")[: len(identifiers)]):
            if icon == EXIT:
                identifiers[place] += f" {EXIT}"
        for name, key in _GEOMETRY.items():
            for identifier, value in zip(identifiers, view.get(key).split("|"), strict=False):
                if re.fullmatch(r"-?\d{1,9}", value):
                    self._places.setdefault(identifier, {})[name] = int(value)

    def annotations(self) -> list[dict[str, Any]]:
        return [
            {"text": text, **self._places.get(member, {})}
            for member in self.members
            if (text := self.records[member].get("AnnotationText")).strip()
        ]

    def place(self, stage: Stage) -> dict[str, int]:
        identifier = stage.record.get("Identifier") + f" {EXIT}" * (stage.type == EXIT)
        return {axis: at for axis, at in self._places.get(identifier, {}).items() if axis in ("x", "y")}


def define_stage(trace: StageTrace, **attributes: Any) -> None:
    """Defines a stage that has been traced, with the links that it writes."""
    stage, project = trace.stage, trace.job.ref.parent
    assert project
    for position, link in enumerate(stage.outputs, 1):
        _define_link(trace.analysis, link, position)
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
    attributes |= {
        "description": designs.description(stage.record),
        "properties": trace.properties,
        "sql": trace.sql,
        "definitions": [designs.table_definition(project, name).key for name in loaded_from if name],
    }
    trace.analysis.define(stage.ref, stage.record.line, **present(**attributes))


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
