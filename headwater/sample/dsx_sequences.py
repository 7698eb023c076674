"""Job sequences, and their DSX records.

nightly = Sequence("Nightly", parameters=[Parameter("Region", "north")])
load = nightly.run("Load", "LoadSales", {"Out": '"/data/" : Region'})
nightly.link(load, nightly.command("Send", "scp /data/#Region#/sales.csv hub:"), "loaded", Trigger.OK)
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

from headwater.sample.dsx_design import Annotation, Parameter, ParameterSet
from headwater.sample.dsx_records import annotation, identity, parameters, passed, record
from headwater.sample.dsx_syntax import Fields, block, fields

Place = tuple[int, int] | None

_CLASSES = {
    "CExecCommandActivity": "CJSExecCmdActivity",
    "CNotificationActivity": "CJSMailActivity",
    "CWaitForFileActivity": "CJSWaitFileActivity",
}


class Trigger(IntEnum):
    ALWAYS = 0
    OTHERWISE = 1
    OK = 2
    FAILED = 3
    WARNING = 4
    CUSTOM = 6


@dataclass(eq=False)
class Activity:
    identifier: str
    name: str
    type: str
    at: tuple[int, int]
    settings: Fields
    values: Mapping[str, str]
    inputs: dict[str, tuple[str, Fields]] = field(default_factory=dict)
    outputs: dict[str, tuple[str, Fields]] = field(default_factory=dict)

    @property
    def next_pin(self) -> str:
        return f"{self.identifier}P{len(self.inputs) + len(self.outputs) + 1}"


@dataclass
class Sequence:
    """Values are BASIC expressions, so text needs quotes; commands and loop lists take `#name#`."""

    name: str
    folder: str = "Jobs"
    description: str | None = None
    parameters: list[Parameter | ParameterSet] = field(default_factory=list)
    modified: str = "2025-01-06 09.00.00"
    activities: list[Activity] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)

    def activity(
        self,
        name: str,
        type: str,
        settings: Fields | None = None,
        values: Mapping[str, str] | None = None,
        *,
        at: Place = None,
    ) -> Activity:
        """Any type, such as CSequencer, CNotificationActivity or CTerminatorActivity."""
        number = len(self.activities)
        place = at or (96 + 192 * number, 168)
        self.activities.append(Activity(f"V0S{number}", name, type, place, settings or {}, values or {}))
        return self.activities[-1]

    def run(
        self, name: str, job: str, values: Mapping[str, str] | None = None, *, at: Place = None
    ) -> Activity:
        return self.activity(name, "CJobActivity", {"ExecutionType": 1, "Jobname": job}, values, at=at)

    def call(
        self, name: str, routine: str, values: Mapping[str, str] | None = None, *, at: Place = None
    ) -> Activity:
        return self.activity(name, "CRoutineActivity", {"Routinename": routine}, values, at=at)

    def command(self, name: str, command: str, *, at: Place = None) -> Activity:
        return self.activity(name, "CExecCommandActivity", {"CmdType": 0, "Path": command}, at=at)

    def variables(self, name: str, values: Mapping[str, str], *, at: Place = None) -> Activity:
        return self.activity(name, "CUserVarsActivity", None, values, at=at)

    def loop(self, name: str, items: str, *, at: Place = None) -> Activity:
        """Starts a loop over a comma-separated list."""
        settings: Fields = {"LoopType": 1, "DelimitedLoopValues": items, "Delimiter": ","}
        return self.activity(name, "CStartLoopActivity", settings, at=at)

    def end_loop(self, name: str, start: Activity, *, at: Place = None) -> Activity:
        end = self.activity(name, "CEndLoopActivity", {"StartActivityID": start.identifier}, at=at)
        self.link(end, start, "again", link_type=4)
        return end

    def link(
        self,
        source: Activity,
        target: Activity,
        name: str,
        trigger: Trigger | str = Trigger.ALWAYS,
        *,
        link_type: int = 1,
    ) -> None:
        """Text as the trigger is a custom expression."""
        out, into = source.next_pin, target.next_pin
        code, expression = (Trigger.CUSTOM, trigger) if isinstance(trigger, str) else (trigger, "N/A")
        condition: Fields = {"ConditionType": code.value, "TriggerExpression": expression}
        source.outputs[out] = name, {"Partner": f"{target.identifier}|{into}", **condition}
        target.inputs[into] = name, {"Partner": f"{source.identifier}|{out}", "LinkType": link_type}

    def chain(self, *activities: Activity, trigger: Trigger = Trigger.OK) -> None:
        for source, target in pairwise(activities):
            self.link(source, target, f"to_{target.name}", trigger)

    def annotate(self, text: str, at: tuple[int, int] = (48, 24), size: tuple[int, int] = (720, 48)) -> None:
        self.annotations.append(Annotation(text, at, size))


def sequence_block(item: Sequence) -> list[str]:
    head = fields({"Description": item.description, "Container": "V0"})
    tail = fields({"JobType": 2, "Category": f"\\{item.folder}"})
    notes = {f"V0A{number}": note for number, note in enumerate(item.annotations, len(item.activities))}
    boxes = [(identifier, *note.at, *note.size) for identifier, note in notes.items()]
    boxes += [(activity.identifier, *activity.at, 48, 48) for activity in item.activities]
    keys = ("StageList", "StageXPos", "StageYPos", "StageXSize", "StageYSize")
    layout = {key: "|".join(str(box[place]) for box in boxes) for place, key in enumerate(keys)}
    return block(
        "DSJOB",
        identity(item.name, item.modified),
        record("ROOT", "CJobDefn", item.name, head, parameters(item.parameters), tail),
        record("V0", "CContainerView", "Job", fields(layout)),
        *(annotation(*note) for note in notes.items()),
        *(lines for activity in item.activities for lines in _records(activity)),
    )


def _records(activity: Activity) -> list[list[str]]:
    pins = {"InputPins": "|".join(activity.inputs) or None, "OutputPins": "|".join(activity.outputs) or None}
    parts = (
        fields({**pins, **activity.settings}),
        passed("Variables" if activity.type == "CUserVarsActivity" else "ParameterValues", activity.values),
        fields({"StageType": activity.type}),
    )
    ole_type = _CLASSES.get(activity.type, f"CJS{activity.type[1:]}")
    return [
        record(activity.identifier, ole_type, activity.name, *parts),
        *(record(pin, "CJSActivityInput", name, fields(its)) for pin, (name, its) in activity.inputs.items()),
        *(
            record(pin, "CJSActivityOutput", name, fields(its))
            for pin, (name, its) in activity.outputs.items()
        ),
    ]
