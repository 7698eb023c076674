"""A job as a graph of stages and links, built from the records of any export format."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from catalog.refs import Ref
from ingest.sources.datastage.links import Column, Link, data_type
from ingest.sources.datastage.parameters import Parameters
from ingest.sources.datastage.records import Properties, Record

CONTAINER, VIEW = "CContainerStage", "CContainerView"
# As the Designer's palette names the two icons of a boundary.
ENTRY, EXIT = "ID_PALETTEINPUT", "ID_PALETTEOUTPUT"


@dataclass(eq=False)
class Stage:
    name: str
    type: str
    ref: Ref
    record: Record
    inputs: list[Link] = field(default_factory=list)
    outputs: list[Link] = field(default_factory=list)
    # Pins that it lists but that lead nowhere in the export.
    loose_pins: list[str] = field(default_factory=list)
    # Inside a shared container, that container's own.
    parameters: Parameters | None = None

    @cached_property
    def properties(self) -> Properties:
        return Properties(self.record)


def build_stages(records: dict[str, Record], owner: Ref, members: Iterable[str]) -> list[Stage]:
    """The stages among the members of one canvas, each after those that feed it.

    A container's view has pins too: its boundary, seen from inside. It becomes two stages.
    """
    stages: dict[str, Stage] = {}
    taken: set[str] = set()

    def add(identifier: str, name: str, stage_type: str, record: Record) -> None:
        ref = owner.child("stage", name, f"{name}\0{identifier}" if name in taken else name)
        taken.add(name)
        stages[identifier] = Stage(name, stage_type, ref, record)

    for identifier in members:
        record = records[identifier]
        if record.get("OLEType") == VIEW:
            if record.get("OutputPins").strip():
                add(identifier, "Container input", ENTRY, record)
            if record.get("InputPins").strip():
                add(f"{identifier} {EXIT}", "Container output", EXIT, record)
        elif (
            record.get("StageType")
            or record.get("InputPins")
            or record.get("OutputPins")
            or is_container(record)
        ):
            stage_type = (
                CONTAINER if is_container(record) else record.get("StageType") or record.get("OLEType")
            )
            add(identifier, record.get("Name") or identifier, stage_type, record)
    links: dict[str, Link] = {}
    writers: dict[Link, Stage] = {}
    for stage in stages.values():
        for pin in _pins(stage, "OutputPins"):
            if pin in records:
                link = links[pin] = _link(records[pin], stage)
                stage.outputs.append(link)
                writers[link] = stage
            else:
                stage.loose_pins.append(pin)
    for stage in stages.values():
        for pin in _pins(stage, "InputPins"):
            if pin in records and (found := _partner(records[pin], stages, links)):
                found.input_pin, found.reader = records[pin], stage
                stage.inputs.append(found)
            else:
                stage.loose_pins.append(pin)
    feeders = {stage: [writers[link] for link in stage.inputs] for stage in stages.values()}
    try:
        return list(TopologicalSorter(feeders).static_order())
    except CycleError:
        # Sequences loop, and a server job may write the hashed file that it reads.
        return list(stages.values())


def is_container(record: Record) -> bool:
    return record.get("OLEType") == CONTAINER or record.get("StageType") == CONTAINER


def _pins(stage: Stage, key: str) -> list[str]:
    if (stage.type, key) in ((ENTRY, "InputPins"), (EXIT, "OutputPins")):
        return []
    return [pin for pin in stage.record.get(key).split("|") if pin.strip()]


def _link(pin: Record, writer: Stage) -> Link:
    name = pin.get("Name") or pin.get("Identifier")
    ref = writer.ref.child("link", name, name)
    columns = [
        Column(column, ref.child("stage_column", column, column), record, position, data_type(record))
        for position, record in enumerate(pin.collection("Columns"), 1)
        if (column := record.get("Name"))
    ]
    return Link(name, ref, pin, columns)


def _partner(pin: Record, stages: dict[str, Stage], links: dict[str, Link]) -> Link | None:
    stage, _, partner = pin.get("Partner").partition("|")
    if partner:
        return links.get(partner)
    # Version 7.5 names only the stage.
    outputs = stages[stage].outputs if stage in stages else []
    return next((link for link in outputs if link.name == pin.get("Name")), None)
