"""What Data Integration Studio adds to its code: comment boxes, and the declared tables of a step.

Labels are translated, so a box is read by its shape. It gives names only: the code gives the lineage.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ingest.sources.sas.data_sets import DataSet, data_set_at
from ingest.sources.sas.macros.conditions import number
from ingest.sources.sas.macros.values import unquoted
from ingest.sources.sas.session import Session
from ingest.sources.sas.tokens import tokenize

_ID = re.compile(r"\s[A-Z0-9]{8}\.[A-Z0-9$]{8}\Z")
_ENTRY = re.compile(r" ?([^\s:：][^:：]*)[:：](.*)")
_JOB_NAME = re.compile(r"%let\s+etls_jobName\s*=\s*%nrquote\(([^\n]*)\)\s*;", re.IGNORECASE)
_COMMENT = re.compile(r"/\*\*{20}.*?(?:\*/|\Z)", re.DOTALL)


class Box(NamedTuple):
    is_job: bool
    name: str
    transform: str
    description: str


def read_box(comment: str) -> Box | None:
    lines = [line.strip().removeprefix("*").removesuffix("*").rstrip() for line in comment.split("\n")[1:-1]]
    if not lines or not _ID.search(lines[0]):
        return None
    values: list[str] = []
    for line in (_ID.sub("", it) for it in lines):
        if entry := _ENTRY.match(line):
            values.append(entry[2].strip())
        elif values:
            values[-1] = f"{values[-1]} {line.strip()}".strip()
    name, second, third = [*values, "", "", ""][:3]
    if "Nothing will be generated" in comment:
        third = "Excluded from the run."
    is_job = comment.startswith("/**")
    return Box(is_job, name or "Step", *(("Job", second) if is_job else (second, third)))


def job_box(text: str) -> Box | None:
    """The first: those of nested jobs follow."""
    box = next(filter(None, (read_box(comment[0]) for comment in _COMMENT.finditer(text))), None)
    if name := _JOB_NAME.search(text):
        spelled = re.sub(r"%(.)", r"\1", name[1]).strip()
        return Box(True, spelled or "Job", "Job", box.description if box else "")
    return box


def declared_tables(session: Session, side: str, line: int) -> list[DataSet]:
    """`side` is _input or _output. User-written steps count from 1, and custom ones from 0."""
    own = session.variables.own
    count = min(number(own(f"{side}_count")) or 0, 100)
    first = 0 if own(f"{side}0") else 1
    names = (unquoted(own(f"{side}{place}") or "") for place in range(first, first + count))
    return [data_set for name in names if (data_set := data_set_at(tokenize([(name, line)]))[0])]


def forget_declared_tables(session: Session) -> None:
    for name in ("_input_count", "_output_count", "_input0", "_output0"):
        session.variables.scopes[0].pop(name, None)
