"""Writes rows as a table, or as XML, in the form that the readers take back."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest

from lxml import etree
from lxml.etree import _Element as Element

from ingest.sources.glossary import xml_format as xml
from ingest.sources.glossary.cells import join_path, list_item
from ingest.sources.glossary.headings import CUSTOM_HEADING, HEADINGS
from ingest.sources.glossary.rows import NAMED, Given, Reference, Row

ALWAYS = ("description", "long_description", "status", "abbreviations", "stewards", "labels")
# Half of what an Excel cell holds, as a character may count twice.
FULLEST_CELL = 16_000
_GOVERNED = ("category", "term", "policy", "rule")
_REFERENCES = {"term": ("related", "has_a", "is_a", "also_in"), "rule": ("related", "policies")}


def as_table(rows: Sequence[Row], lists: Mapping[str, bool], mixed: Collection[str]) -> list[list[str]]:
    """With its header.

    `lists` tells of each field with several values whether they are prose; `mixed` name assets of any type.
    """
    used = {*ALWAYS, *(key for row in rows for key in row.values), *("rid" for row in rows if row.rid)}
    keys = [key for key in HEADINGS if key in used] + sorted(used - HEADINGS.keys())
    headings = (HEADINGS.get(key) or CUSTOM_HEADING + key.removeprefix(NAMED) for key in keys)
    table = [[HEADINGS["name"], HEADINGS["type"], HEADINGS["parent"], *headings]]
    for row in rows:
        columns = [[row.name], [row.type], [join_path(row.path[:-1])]]
        for key in keys:
            texts = [row.rid] if key == "rid" else [_text(it, key in mixed) for it in row.values.get(key, ())]
            columns.append(list(_list_cells(texts, lists[key])) if key in lists else texts)
        table += map(list, zip_longest(*columns, fillvalue=""))
    return table


def _text(value: Given, with_type: bool) -> str:
    if not isinstance(value, Reference):
        return str(value)
    return f"{value.type}: " * with_type + join_path(value.path)


def _list_cells(texts: list[str], is_prose: bool) -> Iterator[str]:
    """A long list goes on in the rows below."""
    cell = ""
    for item in (list_item(text, is_prose) for text in texts):
        if cell and len(cell) + len(item) > FULLEST_CELL:
            yield cell
            cell = ""
        cell += "\n" * bool(cell) + item
    yield cell


def as_xml(rows: Sequence[Row]) -> bytes:
    namespaces = {None: xml.IBM, "hw": xml.OWN}
    root = etree.Element(f"{{{xml.IBM}}}glossary", nsmap=namespaces, version="1.6")  # type: ignore[arg-type]
    containers: dict[str, Element] = {}
    for row in rows:
        container, tag = xml.ELEMENTS.get(row.type, ("hw:items", "hw:item"))
        if container not in containers:
            containers[container] = _child(root, container)
        of = "" if row.type in xml.ELEMENTS else row.type
        element = _child(containers[container], tag, of=of, rid=row.rid, name=row.name)
        if row.parent and row.parent.path:
            above = "hw:within" if of else "parentPolicy" if row.type == "policy" else "parentCategory"
            _child(element, above, identity=join_path(row.parent.path, xml.STEP))
        for key, values in row.values.items():
            if of or not _as_ibm(element, row.type, key, values):
                _values(_child(element, "hw:field", name=key), values)
    groups = [(row, it) for row in rows for it in row.values.get("synonyms", ()) if isinstance(it, Reference)]
    holder = _child(root, "synonymGroups") if groups else root
    for row, other in groups:
        if row.path < other.path:
            pair = _child(_child(holder, "synonymGroup"), "synonyms")
            _values(pair, [Reference("term", row.path), other])
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _child(parent: Element, tag: str, /, **attributes: str) -> Element:
    name = f"{{{xml.OWN}}}{tag[3:]}" if tag.startswith("hw:") else f"{{{xml.IBM}}}{tag}"
    return etree.SubElement(parent, name, {key: xml.escaped(it) for key, it in attributes.items() if it})


def _values(holder: Element, values: Sequence[Given]) -> None:
    for value in values:
        if not isinstance(value, Reference):
            _child(holder, "attributeValue", value=str(value))
        elif value.type in _GOVERNED:
            _child(holder, f"{value.type}Ref", identity=join_path(value.path, xml.STEP))
        else:
            _child(holder, "hw:ref", of=value.type, identity=join_path(value.path, xml.STEP))


def _as_ibm(element: Element, type: str, key: str, values: Sequence[Given]) -> bool:
    """Writes the field in IBM's way, if there is one."""
    names = [name for name, field in xml.ATTRIBUTES.items() if field == key]
    references = [it for it in values if isinstance(it, Reference)]
    if key == "description" and type not in _GOVERNED:
        names = ["description"]
    if len(values) <= len(names) and (key, values) != ("value_sort", ["long_text"]):
        for name, value in zip(names, map(str, values), strict=False):
            if key in ("status", "term_type", "value_sort"):
                value = next((ibm for ibm, own in xml.SORTS.items() if own == value), value.upper())
            element.set(name, xml.escaped(value))
    elif key in _REFERENCES.get(type, ()):
        tags = [tag for tag, field in xml.LISTS.items() if field == key]
        _values(_child(element, tags[-1] if type == "rule" else tags[0]), values)
    elif key == "replaced_by":
        _child(element, "replacedByTerm", identity=join_path(references[0].path, xml.STEP))
    elif key in ("stewards", "labels"):
        holder, naming = _child(element, key), "userName" if key == "stewards" else "name"
        for it in references:
            kind = {"person": "USER", "group": "USERGROUP"}.get(it.kind, "")
            _child(holder, key[:-1], **{naming: it.path[0], "type": kind})
    elif key == "choices":
        holder = _child(element, "validValues")
        for choice in values:
            _child(holder, "validValue", value=str(choice))
    elif key.startswith(NAMED):
        found = element.find(f"{{{xml.IBM}}}customAttributes")
        holder = _child(element, "customAttributes") if found is None else found
        holder = _child(holder, "customAttributeValue", customAttribute=key.removeprefix(NAMED))
        _values(_child(holder, "customAttributeReferences") if references else holder, values)
    else:
        return key == "synonyms"
    return True
