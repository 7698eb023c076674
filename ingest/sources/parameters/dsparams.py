"""A DataStage project's DSParams, and the Administrator's export of its environment variables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ingest.documents import Refused
from ingest.sources.parameters.entries import Entry

# A whole DSParams lists hundreds of functions before its first variable.
SIGNATURE = re.compile(
    rb"(?:^|[\r\n])\W{0,8}\[ *(?:EnvVar(?:Defns|Values) *\]|[\w-]*functions *\]\s+\w+\\\d)", re.IGNORECASE
)
_SECTION = re.compile(r"\s*\[([^\]]*)\]\s*")
_DEFINITION = re.compile(
    r"\s*(?P<off>/\*\s*)?\$?(?P<name>[\w.-]+)\s*\\[^\\]*\\\s*-?\d\s*\\(?P<type>[^\\]*)\\(?P<value>.*?)"
    # The default may be a Windows path, so it ends where the next two fields fit.
    r"\\\s*\d\s*\\\s*(?:Project|Design|RunTime)\s*(?:\\(?P<prompt>[^\\]*).*)?",
    re.IGNORECASE,
)
_VALUE = re.compile(
    r"""\s*(?P<off>/\*\s*)?"?\$?(?P<name>[\w.-]+)"?\s*\\\s*\d+\s*(?:\\|(?="))\s*"""
    r"""(?:"(?P<quoted>.*)"\\?|(?P<value>(?:[^"\s].*?)?))\s*"""
)
_FORMS = {
    "envvardefns": (_DEFINITION, r"Name\Category\JobType\Type\Default\SetAction\Scope\Prompt\Help"),
    "envvarvalues": (_VALUE, r'"NAME"\1\"value"'),
}


def entries(lines: list[str], file_name: str) -> Iterator[Entry]:
    """Definitions first, so that a value replaces its default."""
    found: dict[str, list[tuple[int, re.Match[str]]]] = {section: [] for section in _FORMS}
    section = ""
    for place, line in enumerate(lines):
        if heading := _SECTION.fullmatch(line):
            section = heading[1].strip().lower()
        elif section in _FORMS and line.strip():
            pattern, form = _FORMS[section]
            if match := pattern.fullmatch(line):
                found[section].append((place, match))
            elif not line.lstrip().startswith(("/*", "#")):
                raise Refused(f"This line should read {form}.", place + 1)

    definitions = {it["name"].casefold(): it for _, it in found["envvardefns"] if not it["off"]}
    for place, match in (*found["envvardefns"], *found["envvarvalues"]):
        definition = match if match.re is _DEFINITION else definitions.get(match["name"].casefold())
        group = "quoted" if match["value"] is None else "value"
        yield Entry(
            match["name"],
            place,
            match.span(group),
            match[group] or None,
            type=definition["type"].partition("/")[0].strip("+ ") if definition else "String",
            prompt=(definition["prompt"] or "").strip() if definition else "",
            is_disabled=bool(match["off"]),
        )
