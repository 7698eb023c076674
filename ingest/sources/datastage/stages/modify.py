"""The Modify stage, and the Generic stage, which runs any of the engine's operators."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ingest.sources.datastage.parameters import PLACEHOLDER
from ingest.sources.datastage.stages.mapping import Made, Mapping, Way, folded, made_from
from ingest.sources.datastage.stages.opaque import Guesses, let_anything_out, trace_unknown
from ingest.sources.datastage.stages.processing import KEY_OPTION
from ingest.sources.datastage.tracing import CORRECT, StageTrace
from lineage.vocabulary import Cause, Certainty

# Strings, formats and the options of types, any of which may hold `;` or `=`.
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|\[[^\]]*\]|\{[^}]*\}""")
_LIST = re.compile(r"(keep|drop)\s+([\w$.\s,]+)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"([\w$.]+)\s*(?::[^=]*)?=\s*((?:\w+\s*\(\s*)*)([\w$.]+)\s*(?:[,)].*)?", re.DOTALL)
_RETYPING = re.compile(r"nowarn|[\w$.]+\s*:[^=]*", re.IGNORECASE)
# Operators that pass their columns on, and what their keys do to rows.
_PASSING = {
    **dict.fromkeys(("hash", "modulus", "range", "same", "entire", "roundrobin", "random"), ""),
    **dict.fromkeys(("copy", "peek", "head", "tail", "sample", "funnel", "ordered", "sortmerge"), ""),
    **dict.fromkeys(("tsort", "psort"), "sort"),
    **dict.fromkeys(("lookup", "innerjoin", "leftouterjoin", "merge"), "join"),
    "remdup": "group",
}


@dataclass
class Specification:
    kept: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    # For each new column, its source and its conversion.
    assigned: dict[str, tuple[str, str]] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)


def parse_specification(text: str) -> Specification:
    """
    >>> parse_specification("DROP a; day:date = date_from_string[%yyyy;%mm](b)").assigned
    {'day': ('b', 'date_from_string[%yyyy;%mm](b)')}
    """
    result, bare = Specification(), _LITERAL.sub(lambda match: " " * len(match[0]), text)
    for part in re.finditer(r"[^;\s][^;]*", bare):
        statement, spelled = part[0].strip(), text[part.start() : part.end()].strip()
        if PLACEHOLDER.search(statement):
            result.unread.append(spelled)
        elif listed := _LIST.fullmatch(statement):
            names = result.kept if listed[1].lower() == "keep" else result.dropped
            names += listed[2].replace(",", " ").split()
        elif assignment := _ASSIGNMENT.fullmatch(statement):
            result.assigned[assignment[1]] = (
                assignment[3],
                spelled[assignment.start(2) :] * bool(assignment[2]),
            )
        elif not _RETYPING.fullmatch(statement):
            result.unread.append(spelled)
    return result


def trace_modify(trace: StageTrace) -> None:
    properties = trace.stage.properties
    text = trace.expand(";".join(properties.values("modifyspec")))
    specification = parse_specification(text)
    specification.unread += [f"the file {path}" for path in properties.values("file")]
    trace.show("Specification", text)
    _apply(trace, specification, properties.text("modifyspec").line)


def _apply(trace: StageTrace, specification: Specification, line: int) -> None:
    inputs, outputs = trace.stage.inputs, trace.stage.outputs
    made: dict[str, Made] = {
        name: made_from(trace, conversion, [old])
        for name, (old, conversion) in specification.assigned.items()
    }
    for name in specification.kept:
        if name not in made:
            trace.find(name)
    # An assignment uses its source up.
    gone = folded([*specification.dropped, *(old for old, _ in specification.assigned.values())])
    kept = folded(specification.kept) if specification.kept and not specification.unread else None
    ways = [Way(link, gone - (kept or frozenset()), kept) for link in inputs]
    if not specification.unread:
        Mapping(trace, made, ways, by_name_is=Certainty.EXACT).apply()
        # What is kept but could not be found still comes through.
        for link in (link for link in outputs if link.propagates):
            if any(not link.column(name) for name in specification.kept):
                link.unseen += [unseen._replace(supply=None) for each in inputs for unseen in each.unseen]
        return
    Mapping(trace, made, ways, otherwise=Guesses(trace).tie).apply()
    ends = [link.ref for link in outputs], [ref for link in inputs for ref in (link.ref, *link.undeclared)]
    for statement in specification.unread:
        if not trace.report_parameters(statement, "its specification", line, *ends):
            message = f"its specification is not understood: {statement}."
            trace.gap(Cause.UNPARSED_EXPRESSION, trace.stage.name, message, CORRECT, line, *ends)
    for link in outputs:
        let_anything_out(trace, link)


def trace_generic(trace: StageTrace) -> None:
    properties, inputs = trace.stage.properties, trace.stage.inputs
    options = [f"-{option.value} {option.child('value')}" for option in properties.options("name")]
    script, line = (
        trace.expand(" ".join([properties.get("operator"), *options])).strip(),
        properties.text("operator").line,
    )
    trace.show("Operator", script)
    operator, rest = [*script.split(None, 1), "", ""][:2]
    is_single = not re.search(r"[|;<>]", _LITERAL.sub("", rest))
    if operator == "modify" and (quoted := re.fullmatch(r"(?:-spec\s+)?'([^']*)'", rest)):
        _apply(trace, parse_specification(quoted[1]), line)
    elif operator in _PASSING and is_single:
        role = "group" if "-unique" in rest else _PASSING[operator]
        keys = KEY_OPTION.findall(rest)
        if role:
            trace.keys(keys, role, line)
        if role in ("group", "join") and not keys:
            trace.report_parameters(rest, "its keys", line, (), [link.ref for link in inputs])
        Mapping(trace, unites=role != "join").apply()
    else:
        outputs = [link.ref for link in trace.stage.outputs]
        trace.report_parameters(operator, "its operator", line, outputs, [link.ref for link in inputs])
        trace_unknown(trace, f"its operator {operator} is not traced", operator)
