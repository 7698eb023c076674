"""Turns the objects of an ISX design into the records that DSX has for them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ingest.sources.datastage.formats.isx_columns import column_fields, flow_variables
from ingest.sources.datastage.formats.nodes import Node
from ingest.sources.datastage.records import Text
from ingest.sources.datastage.value_files import unpack

Fields = dict[str, str]

_XMI_ID = "{http://www.omg.org/XMI}id"
_XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
# Any other attribute is DSX's key with a small first letter.
_KEYS = {
    "internalID": "Identifier",
    "shortDescription": "Description",
    "longDescription": "FullDescription",
    "dSJobType": "JobType",
    "container_": "Container",
    "sourceCode": "Source",
    "moduleName": "Catalog",
}
# The repository's own bookkeeping, which changes while the design does not.
_BOOKKEEPING = re.compile(
    r"\{|sDOVersion|objectID|optimisticLockID|xmetaLockingRoot|dSNameSpace|lazyLoadInfo|isSystem|paramValues"
    r"|.*(?:Timestamp|ByUser|_[A-Z]\w+)$|stageTypeClassName|pinType"
)
_BOOLEANS = {"true": "1", "false": "0"}
_PARAMETER_TYPES = {
    "encrypted": "1",
    "pathname": "4",
    "stringlist": "5",
    "date": "6",
    "time": "7",
    "parameterset": "13",
    **dict.fromkeys(("int8", "int16", "int32", "int64"), "2"),
    **dict.fromkeys(("sfloat", "dfloat", "qfloat", "decimal"), "3"),
}
_VARIABLE_GROUPS = {"1": "LoopVars", "2": "LoopCondition"}
_CANVAS = {
    "stageID": "StageList",
    "stageXPosition": "StageXPos",
    "stageYPosition": "StageYPos",
    "stageXSize": "StageXSize",
    "stageYSize": "StageYSize",
}
_PINS = {"has_InputPin": "to_InputPin", "has_OutputPin": "from_OutputPin"}


def job(root: Element, identity: Fields) -> Node:
    return _design(root, identity, {"OLEType": "CJobDefn"})


def shared_container(root: Element, identity: Fields) -> Node:
    view = root.find("has_DSDesignView")
    fields = {"OLEType": "CContainerDefn", "View": "" if view is None else view.get("internalID", "")}
    # The pins that a container owns are those of its view.
    return _design(root, identity, fields | {"InputPins": "", "OutputPins": ""})


def parameter_set(root: Element, identity: Fields) -> Node:
    files = (
        _node(
            {"ValueName": name, "Values": "\n".join(pair.replace("\n", " ") for pair in pairs)}, "ParamValues"
        )
        for name, pairs in unpack(root.get("paramValues", "")).items()
    )
    return _item(root, identity, "CParameterSet", [*_parameters(root), *files])


def table_definition(root: Element, identity: Fields) -> Node:
    columns = [*root.iterfind("contains_DataField"), *flow_variables(root)]
    return _item(root, identity, "CMetaTable", (_node(column_fields(it, set()), "Columns") for it in columns))


def routine(root: Element, identity: Fields) -> Node:
    arguments = (
        _node({"Name": argument.get("name", ""), "Desc": argument.get("shortDescription", "")}, "Arguments")
        for argument in root.iterfind("has_ParameterDef")
    )
    return _item(root, identity, "CRoutine", arguments)


def _node(fields: Fields, member_of: str = "", children: Iterable[Node] = ()) -> Node:
    texts = {key: Text(value, 1) for key, value in fields.items() if value}
    return Node(member_of, 1, texts, sorted(children, key=lambda child: child.member_of))


def _fields(element: Element) -> Fields:
    fields = {
        _KEYS.get(name) or name[0].upper() + name[1:]: _BOOLEANS.get(value, value)
        if name != "name"
        else value
        for name, value in element.items()
        if not _BOOKKEEPING.match(name) and not (name == "jobType" and "dSJobType" in element.attrib)
    }
    for call in element.iterfind("has_FunctionCall"):
        if (when := call.get("callContext")) in ("Before", "After"):
            arguments = (value.get("valueExpression", "") for value in call.iterfind("has_ParameterVal"))
            fields[f"{when}Subr"] = "\\".join([call.get("functionName", ""), *arguments])
    return {"Identifier": "", "OLEType": "", "Name": ""} | fields


def _item(root: Element, identity: Fields, kind: str, children: Iterable[Node]) -> Node:
    fields = _fields(root)
    texts = {"ShortDesc": fields.pop("Description", ""), "Description": fields.pop("FullDescription", "")}
    return _node(identity | fields | identity | texts | {"OLEType": kind, "Name": ""}, "", children)


def _parameters(holder: Element) -> Iterator[Node]:
    for parameter in holder.iterfind("has_ParameterDef"):
        types = (_PARAMETER_TYPES.get(parameter.get(key, "").lower()) for key in ("extendedType", "typeCode"))
        fields = {
            "Name": parameter.get("name", ""),
            "Prompt": parameter.get("displayCaption", ""),
            "Default": parameter.get("defaultValue", ""),
            "HelpTxt": parameter.get("longDescription", ""),
            "ParamType": next(filter(None, types), "0"),
            "ListValues": parameter.get("validList", ""),
        }
        yield _node(fields, "Parameters")


def _meta_bag(holder: Element) -> Iterator[Node]:
    for entry in holder.iterfind("*/has_DSMetaData"):
        yield _node({key: entry.get(key.lower(), "") for key in ("Owner", "Name", "Value")}, "MetaBag")


def _design(root: Element, identity: Fields, own: Fields) -> Node:
    top = _node(_fields(root) | {"Identifier": "ROOT"} | own, "", [*_parameters(root), *_meta_bag(root)])
    links = {
        link.get(end): link for link in root.iter() for end in _PINS.values() if link.get(end) is not None
    }
    _name_used_containers(root)
    records = [record for element in root.iter() for record in _records(element, links)]
    return _node(identity, "", [top, *sorted(records, key=lambda record: record.get("Identifier"))])


def _name_used_containers(root: Element) -> None:
    """An object of another design is named by a "link point", to which a table of references leads."""
    names = {
        point.get(_XMI_ID): value.get("stringValue", "")
        for point in root.iterfind("linkPoints")
        if "Container" in point.get("className", "")
        for value in point.iterfind("identityAttributeValues[@attributeName='name']")
    }
    used = {
        reference.get("ownerRid"): names[point]
        for reference in root.iterfind("referencesToLinkPoints")
        if (point := reference.get("referenceValueLinkPoints")) in names
    }
    for stage in root.iter("contains_JobObject") if used else ():
        if name := used.get(stage.get("objectID")):
            stage.set("containerName", name)


def _records(element: Element, links: dict[str | None, Element]) -> Iterator[Node]:
    """A local container is nested in its job here, and beside it in DSX."""
    pins = [(pin, links.get(pin.get(_XMI_ID))) for pin in element if pin.tag in _PINS]
    inputs = {link.get("name", "") for pin, link in pins if link is not None and pin.tag == "has_InputPin"}
    for pin, link in pins:
        yield _pin(pin, Element("") if link is None else link, inputs)
    if element.tag == "has_DSDesignView":
        places = [place for place in element if place.get("stageID")]
        canvas = {key: "|".join(it.get(name, "") for it in places) for name, key in _CANVAS.items()}
        yield _node(_fields(element) | {"OLEType": "CContainerView"} | (canvas if places else {}))
    elif "CanvasAnnotation" in element.tag + element.get(_XSI_TYPE, "") and element.get("internalID"):
        yield _node(_fields(element) | {"OLEType": "CAnnotation"})
    elif element.get("internalID") and (element.get("stageTypeClassName") or element.get("stageType")):
        yield _stage(element, inputs)


def _stage(stage: Element, inputs: set[str]) -> Node:
    fields = _fields(stage) | {"OLEType": _class(stage, "stageTypeClassName")}
    if (view := stage.find(".//has_DSDesignView")) is not None:
        fields["View"] = view.get("internalID", "")
    children = [*_settings(stage.findall("has_ParameterVal"), fields), *_meta_bag(stage)]
    # A routine activity has only the name under which its routine is catalogued.
    fields.setdefault("Routinename", fields.get("CatalogueName", "").removeprefix("DSU."))
    for variable in flow_variables(stage):
        entry = column_fields(variable, inputs)
        entry["Expression"], entry["ColScale"] = entry.pop("Derivation"), entry.pop("Scale")
        children.append(_node(entry, _VARIABLE_GROUPS.get(variable.get("group", ""), "StageVars")))
    return _node(fields, "", children)


def _pin(pin: Element, link: Element, inputs: set[str]) -> Node:
    """The link holds what DSX has on its two pins."""
    is_output = pin.tag == "has_OutputPin"
    fields = _fields(pin) | {
        "OLEType": _class(pin, "pinType"),
        "Name": link.get("name") or pin.get("name", ""),
    }

    def own(tag: str) -> list[Element]:
        return [
            *pin.findall(tag),
            *(it for it in link.findall(tag) if (it.get("usage") != "In") == is_output),
        ]

    children = [*_settings(own("has_ParameterVal"), fields), *_meta_bag(pin)]
    for constraint in own("has_FilterConstraint"):
        fields["Constraint" if is_output else "Condition"] = constraint.get("filterExpression", "")
    if is_output:
        fields.setdefault("Description", link.get("shortDescription", ""))
        children += [_node(column_fields(column, inputs), "Columns") for column in flow_variables(link)]
    return _node(fields, "", children)


def _class(element: Element, attribute: str) -> str:
    return f"C{element.get(attribute)}" if element.get(attribute) else ""


def _settings(values: list[Element], fields: Fields) -> list[Node]:
    """Plug-in stages list their settings; built-in ones have them as fields, which are added to `fields`."""
    listed = []
    has_variables = fields["OLEType"] == "CJSUserVarsActivity"
    for value in values:
        name, expression = value.get("parameterName", ""), value.get("valueExpression", "")
        # A plus guards a trailing space, as in a read's `file `.
        name = name.removesuffix("+") if name.endswith(" +") else name
        if value.get("paramType", "").lower() == "jobinvocationid":
            fields["InvocationID"] = expression
        elif has_variables or value.get("paramType") or value.get("valueType"):
            passed = {"Name": name, "Description": expression, "ValueType": value.get("valueType", "")}
            listed.append(_node(passed, "Variables" if has_variables else "ParameterValues"))
        elif fields["OLEType"].startswith("CCustom") and name not in ("LinkMinimised", "Condition"):
            listed.append(_node({"Name": name, "Value": expression}, "Properties"))
        elif name and not fields.get(name):
            fields[name] = expression
    return listed
