"""The values of a job's parameters, and where each came from."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, replace
from typing import Any

from ingest.analysis import Analysis, LateSecret
from ingest.documents import DEFAULT_SOURCE, Context, Document
from ingest.secrets import MASK
from ingest.sources.datastage.records import Record

PLACEHOLDER = re.compile(r"#(\$?[A-Za-z_][\w$]*(?:\.[\w$]+)?)#")
ENCRYPTED, PARAMETER_SET = "1", "13"
SET_DEFAULTS = "(As pre-defined)"
# Defaults that leave the value to the project or to the environment.
NO_VALUES = ("", "$PROJDEF", "$ENV", "$UNSET")

_TYPES = {
    **dict(enumerate(("String", "Encrypted", "Integer", "Float", "Path", "List", "Date", "Time"))),
    13: "Parameter set",
}
_TYPE_NAMES = {str(code): name for code, name in _TYPES.items()}
_MACRO = re.compile(r"DS(?:Job|Project|Host|Stage|Link)\w+", re.IGNORECASE)
_MOST_NESTING = 4


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    value: str | None
    origin: str
    prompt: str


def declared_parameters(record: Record, origin: str) -> list[Parameter]:
    return [
        Parameter(
            entry.get("Name"),
            _TYPE_NAMES.get(entry.get("ParamType"), "String"),
            None if entry.get("Default").strip() in NO_VALUES else entry.get("Default"),
            origin,
            entry.get("Prompt"),
        )
        for entry in record.collection("Parameters")
    ]


def publish_set(record: Record, document: Document, context: Context, analysis: Analysis) -> list[Parameter]:
    """Offers a set's defaults to jobs, but for those that some job uses as a password."""
    name = document.name[-1]
    passwords = context.ask(_passwords_of(name))
    members = declared_parameters(record, f"parameter set {name}")
    for place, member in enumerate(members):
        if member.value not in (None, MASK) and member.name.casefold() in passwords:
            members[place] = replace(member, value=MASK)
            analysis.late_secrets.append(LateSecret(member.name, _quoted(member), _quoted(members[place])))
    fact = {"home": _home(document), "members": [asdict(member) for member in members]}
    analysis.publish(_set_named(name, document.source), fact)
    return members


def _quoted(member: Parameter) -> str:
    """The end of its JSON, which is the same in the set and in the jobs that list it under another name."""
    fields = {name: value for name, value in asdict(member).items() if name != "name"}
    return json.dumps(fields, sort_keys=True).removeprefix("{")


class Parameters:
    def __init__(self, root: Record, document: Document, context: Context, use_defaults: bool) -> None:
        self.listed: list[Parameter] = []
        self._sets: set[str] = set()
        for parameter in declared_parameters(root, "job default"):
            self.listed.append(parameter if use_defaults else replace(parameter, value=None))
            if parameter.type == _TYPE_NAMES[PARAMETER_SET]:
                self._sets.add(parameter.name.casefold())
                self.listed += _members(parameter, document, context)
        engine, project, job = document.name
        macros = {"dshostname": engine, "dsprojectname": project, "dsjobname": job} if use_defaults else {}
        self._values = macros | {parameter.name.casefold(): parameter.value for parameter in self.listed}

    def declares(self, name: str) -> bool:
        """Whether a name in an expression is a parameter or a macro."""
        folded = name.casefold()
        return (
            folded in self._values or folded.partition(".")[0] in self._sets or bool(_MACRO.fullmatch(name))
        )

    def expand(self, text: str) -> str:
        """Puts values in. Secrets and parameters with no value stay as `#name#`."""
        for _ in range(_MOST_NESTING):
            before, text = text, PLACEHOLDER.sub(self._value, text) if "#" in text else text
            if text == before:
                break
        return text

    def _value(self, reference: re.Match[str]) -> str:
        value = self._values.get(reference[1].casefold())
        return reference[0] if value is None or value.strip() == MASK else value

    def attribute(self) -> list[dict[str, Any]]:
        return [asdict(parameter) for parameter in self.listed]


def publish_password_use(value: str, analysis: Analysis) -> None:
    """A set cannot tell by itself that a member with a harmless name is a password."""
    for name in PLACEHOLDER.findall(value):
        set_name, _, member = name.partition(".")
        if member:
            analysis.publish(_passwords_of(set_name), member.casefold())


def _members(use: Parameter, document: Document, context: Context) -> list[Parameter]:
    facts = context.ask(_set_named(use.name, document.source)) or context.ask(
        _set_named(use.name, DEFAULT_SOURCE)
    )
    facts = [fact for fact in facts if fact["home"] == _home(document)] or facts
    if not facts or any(fact["members"] != facts[0]["members"] for fact in facts):
        return []
    members = [
        Parameter(**{**member, "name": f"{use.name}.{member['name']}"}) for member in facts[0]["members"]
    ]
    if use.value in (None, SET_DEFAULTS):
        return members
    # The job chooses a value file, whose values are not the set's defaults.
    return [replace(member, value=None, origin=f"value file {use.value}") for member in members]


def _home(document: Document) -> str:
    return "/".join(document.name[:2]).casefold()


def _set_named(name: str, source: str) -> str:
    return f"parameter set {name} in {source}".casefold()


def _passwords_of(name: str) -> str:
    return f"passwords in parameter set {name}".casefold()
