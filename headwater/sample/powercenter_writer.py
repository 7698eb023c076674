"""Writes PowerCenter XML as its exporter does."""

from collections.abc import Iterable, Mapping
from html import escape

_TYPES = {"SOURCE": "Source Definition", "TARGET": "Target Definition", "MAPPLET": "Mapplet"}


class Element:
    def __init__(self, tag: str, name: str | None = None, /, *children: "Element", **attributes: str) -> None:
        self.tag, self.name, self.children = tag, name or "", list(children)
        named = {} if name is None else {"NAME": name}
        self.attributes = named | {key.upper(): value for key, value in attributes.items()}

    @property
    def type(self) -> str:
        return _TYPES.get(self.attributes.get("OBJECTTYPE", self.tag)) or self.attributes["TYPE"]

    def lines(self, depth: int = 0) -> list[str]:
        pairs = (
            f' {key} ="{escape(value)}"'.replace("\n", "&#xA;") for key, value in self.attributes.items()
        )
        indent, inner = "    " * depth, [line for it in self.children for line in it.lines(depth + 1)]
        start = f"{indent}<{self.tag}{''.join(pairs)}"
        return [f"{start}>", *inner, f"{indent}</{self.tag}>"] if inner else [f"{start}/>"]


def export(
    repository: str, folders: Mapping[str, Iterable[Element]], date: str = "09/30/2025 18:00:00"
) -> str:
    inner = (Element("FOLDER", name, *objects, owner="etl_admin") for name, objects in folders.items())
    root = Element("POWERMART", None, Element("REPOSITORY", repository, *inner), creation_date=date)
    head = ['<?xml version="1.0" encoding="UTF-8"?>', '<!DOCTYPE POWERMART SYSTEM "powrmart.dtd">']
    return "\n".join([*head, *root.lines(), ""])


def settings(values: Mapping[str, str], tag: str = "TABLEATTRIBUTE") -> list[Element]:
    return [Element(tag, name, value=value) for name, value in values.items()]


def definition(tag: str, name: str, fields: str, databasetype: str = "Oracle", **attributes: str) -> Element:
    """A SOURCE or TARGET."""
    children = (Element(f"{tag}FIELD", field) for field in fields.split())
    return Element(tag, name, *children, databasetype=databasetype, **attributes)


def ports(names: str, porttype: str = "INPUT/OUTPUT", **attributes: str) -> list[Element]:
    return [Element("TRANSFORMFIELD", name, porttype=porttype, **attributes) for name in names.split()]


def outputs(**expressions: str) -> list[Element]:
    return [port for name, text in expressions.items() for port in ports(name, "OUTPUT", expression=text)]


def transformation(name: str, type: str, *parts: Iterable[Element], **attributes: str) -> Element:
    children = (child for part in parts for child in part)
    return Element("TRANSFORMATION", name, *children, **{"type": type, "reusable": "NO"} | attributes)


def mapping(
    name: str, nodes: Iterable[Element], wires: str, *more: Element, tag: str = "MAPPING", **attributes: str
) -> Element:
    """Each line of `wires` is `from to port port …`, with `out>in` where the ports' names differ."""
    by_name = {node.name: node for node in nodes}
    children = [node for node in by_name.values() if node.attributes.get("REUSABLE") == "NO"]
    for node in by_name.values():
        children.append(
            Element(
                "INSTANCE",
                node.name,
                type=node.attributes.get("OBJECTTYPE", node.tag),
                transformation_name=node.name,
                transformation_type=node.type,
                **{key: node.attributes[key] for key in ("REUSABLE", "DBDNAME") if key in node.attributes},
            )
        )
    for source, target, *fields in map(str.split, wires.strip().splitlines()):
        ends = {"frominstance": source, "frominstancetype": by_name[source].type}
        ends |= {"toinstance": target, "toinstancetype": by_name[target].type}
        pairs = (field.split(">") for field in fields)
        children += [Element("CONNECTOR", fromfield=pair[0], tofield=pair[-1], **ends) for pair in pairs]
    return Element(tag, name, *children, *more, **attributes)


def bound(node: Element, extension: str, connection: str, values: Mapping[str, str]) -> Element:
    """What a session says about one of its mapping's instances."""
    reference = Element(
        "CONNECTIONREFERENCE", **{"variable" if "$" in connection else "connectionname": connection}
    )
    children = (reference, *settings(values, "ATTRIBUTE"))
    return Element(
        "SESSIONEXTENSION", extension, *children, sinstancename=node.name, transformationtype=node.type
    )


def workflow(
    name: str, tasks: Iterable[Element], *more: Element, tag: str = "WORKFLOW", **attributes: str
) -> Element:
    """Runs sessions and worklets one after the other."""
    children, before = [Element("TASKINSTANCE", "Start", tasktype="Start", taskname="Start")], "Start"
    for task in tasks:
        own = {"reusable": "NO", "isenabled": "YES"}
        own |= {key: task.attributes[key.upper()] for key in own if key.upper() in task.attributes}
        children += [task] * (own["reusable"] == "NO")
        children.append(
            Element("TASKINSTANCE", task.name, tasktype=task.tag.title(), taskname=task.name, **own)
        )
        children.append(Element("WORKFLOWLINK", fromtask=before, totask=task.name))
        before = task.name
    return Element(tag, name, *children, *more, **attributes)
