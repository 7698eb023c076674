"""Writes the three records of a DataStage run, for the sample estate and tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

from lxml import etree
from lxml.builder import E  # type: ignore[import-not-found]


class Moved(NamedTuple):
    # Read or Write.
    type: str
    stage: str
    link: str
    # A table as `database.schema.table`, or a file's path.
    store: str
    rows: int


@dataclass(frozen=True)
class RecordedRun:
    job: str
    started: datetime
    seconds: int = 60
    parameters: Mapping[str, str] = field(default_factory=dict)
    moved: Sequence[Moved] = ()
    warnings: Sequence[str] = ()
    fatal: str = ""

    @property
    def finished(self) -> datetime:
        return self.started + timedelta(seconds=self.seconds)


def operational_metadata(run: RecordedRun, project: str = "dw") -> str:
    parameters = (
        E.ActualParameter(E.SoftwareResourceLocator(_component("FormalParameter", name)), Value=value)
        for name, value in run.parameters.items()
    )
    events = (
        E.Event(
            E.DataResourceLocator(*_store(it.store)),
            _software(Stage=it.stage, Link=it.link),
            Type=it.type,
            RowCount=str(it.rows),
        )
        for it in run.moved
    )
    root = E.Run(
        E.Design(_software(Project=project, Job=run.job)),
        E.ActualParameters(*parameters),
        E.Events(*events),
        StatusCode="FAILURE" if run.fatal else "SUCCESS",
        StartedAt=run.started.isoformat(),
        FinishedAt=run.finished.isoformat(),
    )
    return str(etree.tostring(root, encoding="unicode", pretty_print=True))


def _component(kind: str, name: str) -> etree._Element:
    return etree.Element("LocatorComponent", Class=kind, Name=name)


def _software(**names: str) -> etree._Element:
    locator = etree.Element("SoftwareResourceLocator")
    for kind, name in names.items():
        etree.SubElement(locator, "LocatorComponent", SubClass=kind, Name=name)
    return locator


def _store(name: str) -> list[etree._Element]:
    if name.startswith("/"):
        return [_component("DataCollection", name)]
    return list(map(_component, ("DataStore", "DataSchema", "DataCollection"), name.split(".")))


def job_report(run: RecordedRun) -> str:
    stages = (
        E.Stage(E.InstanceSet(E.Instance(E.Link(Name=it.link, RowCount=str(it.rows)), Id="0")), Name=it.stage)
        for it in run.moved
    )
    root = E.Job(
        E.ParamSet(*(E.Param(Name=name, Type="0", Value=value) for name, value in run.parameters.items())),
        E.ComponentSet(*stages),
        Name=run.job,
        Status="3" if run.fatal else "2" if run.warnings else "1",
        StartDateTime=run.started.isoformat(),
        EndDateTime=run.finished.isoformat(),
        ElapsedSecs=str(run.seconds),
    )
    return str(etree.tostring(root, encoding="unicode", pretty_print=True))


def job_log(runs: Iterable[RecordedRun], first_id: int = 0) -> str:
    ids, lines = count(first_id), []
    for run in runs:
        listed = [f"{name} = {value}" for name, value in run.parameters.items()]
        events = [
            ("STARTED", run.started, [f"Starting Job {run.job}.", *listed]),
            *(("WARNING", run.finished, [text]) for text in run.warnings),
            *([("FATAL", run.finished, [run.fatal])] if run.fatal else []),
            (
                "STARTED",
                run.finished,
                [f"Job {run.job} aborted." if run.fatal else f"Finished Job {run.job}."],
            ),
        ]
        for type, time, message in events:
            lines += [f"{next(ids)}\t{type}\t{time.ctime()}", *(f"\t{line}" for line in message)]
    return "\n".join([*lines, "", "Status code = 0", ""])
