"""Writes the same items as `dsx_writer`, as the Designer's XML export."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from headwater.sample.dsx_writer import Exportable, dsx_chunks
from ingest.sources.datastage import dsx
from ingest.sources.datastage.formats.nodes import escape_controls

_TAGS = {
    "HEADER": "Header",
    "DSJOB": "Job",
    "DSSHAREDCONTAINER": "SharedContainer",
    "DSPARAMETERSETS": "ParameterSets",
    "DSTABLEDEFS": "TableDefinitions",
    "DSROUTINES": "Routines",
}
_RECORD_ATTRIBUTES = ("Identifier", "DateModified", "TimeModified", "OLEType", "Readonly")


def xml_chunks(items: Iterable[Exportable], *, host: str = "etlhost", project: str = "dw") -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\r\n<DSExport>\r\n'
    for chunk in dsx_chunks(items, host=host, project=project):
        yield section_as_xml(chunk.decode("cp1252").replace("\r\n", "\n")).replace("\n", "\r\n").encode()
    yield b"</DSExport>\r\n"


def write_xml(path: Path, items: Iterable[Exportable], *, host: str = "etlhost", project: str = "dw") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as export:
        export.writelines(xml_chunks(items, host=host, project=project))
    return path


def section_as_xml(text: str) -> str:
    """One top-level block of DSX."""
    section = dsx.parse(text)
    attributes = {span.key: section.get(span.key) for span in section.spans()}
    records = [line for record in section.children for line in _record(record)]
    return "".join(f"   {line}\n" for line in _element(_TAGS[text.split(None, 2)[1]], attributes, records))


def _record(record: dsx.Block) -> list[str]:
    attributes = {key: record.get(key) for key in _RECORD_ATTRIBUTES if record.get(key)}
    attributes["Type"] = attributes.pop("OLEType", "").removeprefix("C")
    content = _properties(record, {*_RECORD_ATTRIBUTES, *(child.member_of for child in record.children)})
    for name, members in groupby(record.children, lambda child: child.member_of):
        items = [line for member in members for line in _element("SubRecord", {}, _properties(member, set()))]
        content += _element("Collection", {"Name": name, "Type": record.get(name).removeprefix("C")}, items)
    return _element("Record", attributes, content)


def _properties(block: dsx.Block, but: set[str]) -> list[str]:
    return [_property(span.key, block.get(span.key)) for span in block.spans() if span.key not in but]


def _property(name: str, value: str) -> str:
    text = escape(escape_controls(value))
    if text.endswith(" "):
        text = text[:-1] + "\\(20)"
    preformatted = ' PreFormatted="1"' if "\n" in text else ""
    return f'<Property Name="{name}"{preformatted}>{text}</Property>'


def _element(tag: str, attributes: dict[str, str], content: list[str]) -> list[str]:
    start = tag + "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
    return [f"<{start}>", *(f"   {line}" for line in content), f"</{tag}>"] if content else [f"<{start}/>"]
