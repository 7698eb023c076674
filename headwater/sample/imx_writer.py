"""Writes exports of Informatica's Developer tool, with the elements that lineage rests on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote_plus

_STRING = "smd:com.informatica.metadata.seed.platform.Platform.typesystem/string"
_DYNAMIC = "smd:com.informatica.metadata.seed.dynamictype.InfaDynamicTypeSeed.Rule"
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<!-- Informatica proprietary -->
<imx:IMX xmlns:imx="http://com.informatica.imx" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" \
serializationSpecVersion="13.0" crcEnabled="0" xmlns:m="http://com.informatica.metadata.common.mapping/2">"""


class Node:
    """A value may be another node, or several. A name that ends in `_` is written with a dot."""

    def __init__(self, tag: str, kind: str = "", /, **values: str | bool | Node | list[Node]) -> None:
        self.tag, self.kind, self.values = tag, kind or tag, values
        self.children: dict[str, list[Node]] = {}

    def add(self, collection: str, child: Node) -> Node:
        self.children.setdefault(collection, []).append(child)
        return child

    def lines(self, ids: dict[Node, int]) -> list[str]:
        def spelled(value: str | bool | Node | list[Node]) -> str:
            if isinstance(value, str | bool):
                return "true" if value is True else quote_plus(str(value), safe=":")
            nodes = value if isinstance(value, list) else [value]
            return " ".join(f"ID_{ids.setdefault(it, len(ids) + 1)}" for it in nodes)

        values = "".join(
            f' {name.replace("_", ".")}="{spelled(it)}"' for name, it in self.values.items() if it
        )
        start = f'<{self.tag} imx:id="{spelled(self)}" xsi:type="m:{self.kind}"{values}'
        inside = []
        for collection, children in self.children.items():
            lines = [line for child in children for line in child.lines(ids)]
            inside += [f"<{collection}>", *lines, f"</{collection}>"] if collection else lines
        return [f"{start}>", *inside, f"</{self.tag}>"] if inside else [f"{start}/>"]


def export(project: str, *contents: Node) -> bytes:
    lines = folder(project, *contents, tag="m:Project", kind="Project").lines({})
    return "\n".join([_HEAD, *lines, "</imx:IMX>\n"]).encode()


def folder(name: str, *contents: Node, tag: str = "IObject", kind: str = "Folder") -> Node:
    node = Node(tag, kind, name=name)
    node.children["contents"] = list(contents)
    return node


def table(connection: str, name: str, columns: str, system: str = "Oracle") -> Node:
    owner, _, name = name.rpartition(".")
    node = Node("IObject", "Table", name=name, physicalName=name, ownerName=owner, connectionName=connection)
    node.values["connectionType"] = f"com.informatica.metadata.relational.connectinfo.{system}ConnectInfo"
    for column in columns.split():
        node.add("columns", Node("Column", name=column))
    return node


def flat_file(path: str, columns: str) -> Node:
    directory, _, name = path.rpartition("/")
    node = Node("IObject", "FlatByteDataSource", name=name.partition(".")[0])
    for tag in ("defaultParser", "defaultGenerator"):
        _row_type(node.add("", Node(tag, "FlatFileOperation")), columns.split())
    node.add("", Node("defaultReaderConfig", sourceFileName=name, sourceFileDirectory=directory))
    node.add("", Node("defaultWriterConfig", targetFileName=name, targetFileDirectory=directory))
    return node


def _row_type(operation: Node, columns: Sequence[str]) -> Node:
    row = operation.add("ownedCapabilityTypes", Node("ComplexType"))
    for name in columns:
        row.add("features", Node("StructuralFeature", name=name, type=_STRING))
    return row


@dataclass
class Step:
    """Ports go by their name, or by `group.name` where there are several groups."""

    instance: Node
    transformation: Node
    fields: dict[str, Node] = field(default_factory=dict)
    ports: dict[str, Node] = field(default_factory=dict)

    def group(
        self, name: str, ports: str | Sequence[str], sides: str = "input output", **values: str
    ) -> Node:
        """A port is `name`, `*dynamic`, `output = expression` or `variable := expression`."""
        kind = self.transformation.kind.removesuffix("Tx")
        flags = dict.fromkeys(sides.split(), True)
        group = self.transformation.add(
            "interfaces", Node(f"{kind}DataInterface", name=name, **flags, **values)
        )
        for port in ports.split() if isinstance(ports, str) else ports:
            own, _, expression = port.partition("= ")
            role = {"variable" if ":" in own else "output": True} if expression else flags
            own, is_dynamic = own.strip("*: "), own.startswith("*")
            type = _DYNAMIC if is_dynamic else _STRING
            node = group.add(
                "fields", Node(f"{kind}Field", name=own, type=type, expression=expression, **role)
            )
            if is_dynamic:
                node.add("", Node("typeConfig", "RuleTypeConfig")).add("rules", Node("Rule", "AllRule"))
            key = own if name == "Group" else f"{name}.{own}"
            self.fields[key] = node
            self.ports[key] = self.instance.add(
                "ports", Node("TransformationFieldPort", transformationField=node)
            )
        whole = Node("TransformationFieldPort", "GroupPort", dataInterface=group)
        self.ports[f"{name}.*"] = self.instance.add("ports", whole)
        return group

    def port(self, name: str) -> Node:
        """`dynamic/name` is a port that the dynamic one generates."""
        if name not in self.ports:
            dynamic, _, generated = name.partition("/")
            spec = self.instance.add("", Node("fieldMapSpec", "FieldMapSpec"))
            self.ports[name] = spec.add("fieldMapPorts", Node("FieldMapPort"))
            values = {"transformationField": self.fields[dynamic], "fieldName": generated}
            self.ports[name].add("", Node("generatedFieldRef", "GeneratedFieldRef", **values))  # type: ignore[arg-type]
        return self.ports[name]


class Mapping(Node):
    def __init__(self, name: str, is_mapplet: bool = False) -> None:
        super().__init__("IObject", "Mapping", name=name)
        self.steps: dict[str, Step] = {}
        if is_mapplet:
            self.add("characteristics", Node("Characteristic", "MappletCharacteristic"))

    def parameter(self, name: str, default: str) -> Node:
        node = self.add("parameters", Node("UserDefinedParameter", name=name))
        node.add("", Node("defaultValue", "StringParameterValue", valueLiteral=default))
        return node

    def step(self, kind: str, name: str, ports: str | Sequence[str] = (), **values: str | Node) -> Step:
        node = self.add("transformations", Node("AbstractTransformation", f"{kind}Tx", name=name, **values))
        step = self.steps[name] = Step(
            self.add("instances", Node("Instance", name=name, transformation=node)), node
        )
        if ports:
            step.group(
                "Group", ports, {"MappletInput": "output", "MappletOutput": "input"}.get(kind, "input output")
            )
        return step

    def access(self, kind: str, name: str, store: Node, ports: str = "", **values: str | Node) -> Step:
        """A Source, Target or Lookup. A Lookup's `ports` are its inputs."""
        step = self.step(kind, name, lookupCondition=values.pop("lookupCondition", ""))
        side = "input" if kind == "Target" else "output"
        group = step.group("Group", ports, "input output" if kind == "Lookup" else side)
        if store.kind == "Table":
            operation = step.transformation.add("", _relational(store, kind == "Target", values))
        else:
            operation = store.children[""][kind == "Target"]
        step.transformation.values["dso"] = operation
        row = operation.children["ownedCapabilityTypes"][0]
        whole = group.add("fields", Node(f"{kind}TxField", name=side, type=row, **{side: True}))
        step.ports["*"] = step.instance.add(
            "ports", Node("TransformationFieldPort", transformationField=whole)
        )
        for feature in row.children["features"]:
            step.fields[column := str(feature.values["name"])] = feature
            step.ports[column] = step.ports["*"].add(
                "children", Node("NestedPort", structuralFeature=feature)
            )
        return step

    def use(self, name: str, mapplet: Mapping) -> Step:
        step = self.step("Mapplet", name, mapplet=mapplet)
        for inner_name, inner in mapplet.steps.items():
            if side := {"MappletInputTx": "input", "MappletOutputTx": "output"}.get(
                inner.transformation.kind
            ):
                group = step.group(inner_name, list(inner.fields), side)
                group.values["mappletInterface"] = inner.transformation.children["interfaces"][0]
                for port, node in inner.fields.items():
                    step.fields[f"{inner_name}.{port}"].values["mappletField"] = node
        return step

    def link(self, source: str, target: str, ports: str) -> None:
        """Each of `ports` is `name` or `from>to`."""
        for pair in ports.split():
            start, end = (
                self.steps[source].port(pair.split(">")[0]),
                self.steps[target].port(pair.split(">")[-1]),
            )
            end.values["fromPort"] = start
            earlier = start.values.get("toPorts")
            start.values["toPorts"] = [*earlier, end] if isinstance(earlier, list) else [end]


def _relational(store: Node, writes: bool, values: dict[str, str | Node]) -> Node:
    connection = {key: values.pop(key) for key in list(values) if key.startswith("connectionName")}
    operation = Node(
        "anonymousDso", f"{'Write' if writes else 'Read'}RelationalDataSourceOperation", **values
    )
    operation.values["tableDefinition" if writes else "tableDefinitions"] = store
    config = operation.add("defaultConfigs", Node("DSORuntimeConfig", "RelationalDSORuntimeConfig"))
    config.values["connectionName"] = store.values["connectionName"]
    config.values |= connection
    record = operation.add("relationalRecordInstances", Node("RelationalRecordInstance", record=store))
    record.values["name"] = store.values["name"]
    columns = store.children["columns"]
    row = _row_type(operation, [str(it.values["name"]) for it in columns])
    for column, feature in zip(columns, row.children["features"], strict=True):
        operation.add(
            "relationalFields", Node("RelationalField", column=column, feature=feature, recordInstance=record)
        )
    return operation


def workflow(name: str, *mappings: Mapping, sets: Sequence[Node] = ()) -> Node:
    """Each task `sets` these parameters of its mapping."""
    node = Node("IObject", "Workflow", name=name)
    for mapping in mappings:
        instance = node.add("taskInstances", Node("TaskInstance", name=mapping.values["name"]))
        instance.values["task"] = instance.add("", Node("anonymousTask", "MappingTask", mapping=mapping))
        for parameter in sets:
            binding = instance.add("inputBindings", Node("InputBinding"))
            binding.add("", Node("input", "ParameterTaskInput", parameter=parameter))
    return node
