"""Spells the generated export's jobs and parameter set as an ISX archive."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from ingest.sources.datastage import dsx
from ingest.sources.datastage.formats.nodes import escape_controls
from ingest.sources.datastage.links import data_type, is_key

_SPACES = {"xmlns:ds": "http:///com/ibm/datastage/ai/dtm/ds.ecore", "xmlns:xmi": "http://www.omg.org/XMI"}
_NAMES = {"Identifier": "internalID", "Description": "shortDescription", "JobType": "dSJobType"}
_PARAMETER_TYPES = {"1": "Encrypted", "4": "Pathname", "13": "Parameterset"}
_DERIVATIONS = {
    "Derivation": "hasValue_Derivation",
    "Expression": "hasValue_Derivation",
    "KeyExpression": "hasLookup_Derivation",
}


def write_archive(path: Path, chunks: Iterable[bytes]) -> None:
    """`chunks` are a DSX export's header, and then its items."""
    items = (dsx.parse(chunk.decode("cp1252").replace("\r\n", "\n")) for chunk in chunks)
    header = next(items)
    host, project = header.get("ServerName"), header.get("ToolInstanceID")
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("META-INF/IS-MANIFEST.MF", "<Manifest/>")
        for item in items:
            root, extension = (_job(item), "pjb") if item.get("Identifier") else (_set(item), "pst")
            root.attrib |= _SPACES | {"dSNameSpace": f"{host}:{project}"}
            archive.writestr(f"{host}/{project}/{root.get('name')}.{extension}", tostring(root, "utf-8"))


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    return SubElement(parent, tag, {key: _escaped(value) for key, value in attributes.items() if value})


def _escaped(value: str) -> str:
    return escape_controls(value.replace("\\", "\\\\"))


def _attributes(record: dsx.Block) -> dict[str, str]:
    structure = {"OLEType", *(child.member_of for child in record.children)}
    keys = (span.key for span in record.spans() if span.key not in structure)
    return {_NAMES.get(key) or key[0].lower() + key[1:]: record.get(key) for key in keys}


def _root(tag: str, record: dsx.Block, name: str) -> Element:
    root = _add(Element(""), tag, **_attributes(record) | {"name": name})
    for it in record.collection("Parameters"):
        kind = _PARAMETER_TYPES.get(it.get("ParamType"), "String")
        _add(root, "has_ParameterDef", name=it.get("Name"), defaultValue=it.get("Default"), extendedType=kind)
    return root


def _set(section: dsx.Block) -> Element:
    (record,) = section.children
    return _root("ds:DSParameterSetSDO", record, record.get("Identifier"))


def _job(job: dsx.Block) -> Element:
    records = {record.get("Identifier"): record for record in job.children}
    root = _root("ds:DSJobDefSDO", records["ROOT"], job.get("Identifier"))
    _add(root, "has_DSDesignView", name="Job", internalID="V0")
    for record in (record for record in job.children if record.get("StageType")):
        stage = _holder(root, "contains_JobObject", record, stageTypeClassName=record.get("OLEType")[1:])
        _add_variables(stage, record.collection("StageVars"))
        for end in ("Input", "Output"):
            for name in filter(None, record.get(f"{end}Pins").split("|")):
                pin = records[name]
                _holder(stage, f"has_{end}Pin", pin, pinType=pin.get("OLEType")[1:], **{"xmi:id": name})
                if end == "Output":
                    ends = {"from_OutputPin": name, "to_InputPin": pin.get("Partner").partition("|")[2]}
                    link = _add(root, "contains_JobObject", name=pin.get("Name"), **ends)
                    _add_variables(link, pin.collection("Columns"))
    return root


def _holder(parent: Element, tag: str, record: dsx.Block, **more: str) -> Element:
    """A stage or a pin."""
    holder = _add(parent, tag, **_attributes(record), **more)
    for it in record.collection("Properties"):
        _add(holder, "has_ParameterVal", parameterName=it.get("Name"), valueExpression=it.get("Value"))
    bag = _add(holder, "has_DSMetaBag")
    for it in record.collection("MetaBag"):
        _add(bag, "has_DSMetaData", owner=it.get("Owner"), name=it.get("Name"), value=it.get("Value"))
    return holder


def _add_variables(holder: Element, columns: list[dsx.Block]) -> None:
    for column in columns:
        variable = _add(
            holder,
            "contains_FlowVariable",
            name=column.get("Name"),
            shortDescription=column.get("Description"),
            oDBCType=data_type(column).partition("(")[0],
            maximumLength=column.get("Precision"),
            fractionDigits=column.get("Scale"),
            isNullable=str(column.get("Nullable") == "1").lower(),
            isKey=str(is_key(column)).lower(),
        )
        for key, tag in _DERIVATIONS.items():
            if column.get(key):
                _add(variable, tag, expression=column.get(key))
