"""What a DataStage developer designs: jobs, stages, links, columns and parameters."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from headwater.sample.dsx_connectors import Connection, Connector
from headwater.sample.dsx_syntax import nested

TRANSFORMER = "CTransformerStage"
CONTAINER = "CContainerStage"

_COLUMN = re.compile(
    r"(?P<name>\S+)(?: +(?!key\b|null\b)(?P<type>[a-z]+(?:\([\d,]+\))?))?(?P<key> +key)?(?P<null> +null)?"
    r"(?: += +(?P<derivation>.+?))?(?: +-- +(?P<description>.+))?",
    re.DOTALL,
)


class LinkType(IntEnum):
    STREAM = 1
    REFERENCE = 2
    REJECT = 3


class ParameterType(IntEnum):
    STRING = 0
    ENCRYPTED = 1
    INTEGER = 2
    PATH = 4
    SET = 13


@dataclass(frozen=True)
class Column:
    name: str
    type: str = "varchar(50)"
    key: bool = False
    nullable: bool = False
    derivation: str | None = None
    description: str | None = None
    lookup_key: str | None = None
    table_definition: str | None = None
    source_column: str | None = None
    """Worked out from the derivation unless given."""


def column(spec: str | Column) -> Column:
    """Reads `NAME [type] [key] [null] [= derivation] [-- description]`."""
    if isinstance(spec, Column):
        return spec
    match = _COLUMN.fullmatch(spec)
    if not match:
        raise ValueError(f"Not a column: {spec!r}")
    return Column(
        match["name"],
        match["type"] or Column.type,
        key=bool(match["key"]),
        nullable=bool(match["null"]),
        derivation=match["derivation"],
        description=match["description"],
    )


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str | None = None
    type: ParameterType = ParameterType.STRING
    prompt: str | None = None


@dataclass(frozen=True)
class ParameterSet:
    name: str
    parameters: list[Parameter]
    folder: str = "Parameter Sets"
    description: str | None = None
    modified: str = "2025-01-06 09.00.00"
    value_files: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def choose(self, value_file: str) -> Parameter:
        """The set as the parameter of a job whose default is this value file."""
        return Parameter(self.name, value_file, ParameterType.SET, f"{self.name} parameters")


@dataclass(frozen=True)
class Routine:
    name: str
    arguments: list[str]
    source: str
    folder: str = "Routines"
    description: str | None = None
    modified: str = "2025-01-06 09.00.00"


@dataclass(frozen=True)
class TableDefinition:
    identifier: str
    r"""Kind of source, its name and the table's, such as `PlugIn\DWH\MART.SALES`."""
    columns: list[str | Column]
    description: str | None = None
    modified: str = "2025-01-06 09.00.00"

    def load(self, *names: str) -> list[Column]:
        """The named columns, or all, as the Designer loads them on to a link."""
        by_name = {item.name: item for item in map(column, self.columns)}
        return [replace(by_name[name], table_definition=self.identifier) for name in names or by_name]


@dataclass(frozen=True)
class Annotation:
    text: str
    at: tuple[int, int]
    size: tuple[int, int]


@dataclass(eq=False)
class Stage:
    identifier: str
    name: str
    type: str
    at: tuple[int, int]
    description: str | None
    properties: dict[str, str]
    variables: list[Column] = field(default_factory=list)
    connector: Connector | None = None
    input_properties: dict[str, str] = field(default_factory=dict)
    output_properties: dict[str, str] = field(default_factory=dict)
    inputs: list["Link"] = field(default_factory=list, repr=False)
    outputs: list["Link"] = field(default_factory=list, repr=False)
    # Of a container stage: what it holds, its parameters' values, and the inner link for each outer one.
    container: "Container | None" = None
    values: Mapping[str, str] = field(default_factory=dict)
    inner_links: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Link:
    name: str
    source: Stage
    target: Stage
    source_pin: str
    target_pin: str
    columns: list[Column]
    type: LinkType
    constraint: str | None
    otherwise: bool
    propagate: bool
    lookup_fail: str
    source_properties: dict[str, str]
    target_properties: dict[str, str]

    def copy(self, *names: str) -> list[Column]:
        """The named columns, or all, as the next link has them when they are dragged across."""
        by_name = {item.name: item for item in self.columns}
        return [
            replace(by_name[name], derivation=f"{self.name}.{name}", lookup_key=None, source_column=None)
            for name in names or by_name
        ]


@dataclass
class Job:
    """A parallel job. A stage's links are ordered as they were added; `at` is its place on the canvas."""

    name: str
    folder: str = "Jobs"
    description: str | None = None
    parameters: list[Parameter | ParameterSet] = field(default_factory=list)
    modified: str = "2025-01-06 09.00.00"
    stages: list[Stage] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    # Shell commands that run before and after it.
    before: str | None = None
    after: str | None = None
    view: str = "V0"

    def stage(
        self,
        name: str,
        type: str,
        properties: Mapping[str, str] | None = None,
        *,
        at: tuple[int, int] | None = None,
        description: str | None = None,
    ) -> Stage:
        number = len(self.stages)
        place = at or (96 + 192 * number, 168)
        self.stages.append(
            Stage(f"{self.view}S{number}", name, type, place, description, dict(properties or {}))
        )
        return self.stages[-1]

    def transformer(
        self,
        name: str,
        variables: Iterable[str | Column] = (),
        *,
        at: tuple[int, int] | None = None,
        description: str | None = None,
    ) -> Stage:
        """Stage variables are spelled like columns: `svNet decimal(18,2) = in.GROSS - in.TAX`."""
        stage = self.stage(name, TRANSFORMER, at=at, description=description)
        stage.variables = [column(variable) for variable in variables]
        return stage

    def database(
        self,
        name: str,
        connection: Connection,
        *,
        table: str | None = None,
        sql: str | None = None,
        usage: Mapping[str, str | int] | None = None,
        at: tuple[int, int] | None = None,
        description: str | None = None,
    ) -> Stage:
        """A connector that reads or writes `table` with generated SQL, or runs `sql`.

        `usage` sets any other element by its path, such as `{"BeforeAfter/BeforeSQL": "…"}`.
        """
        stage = self.stage(name, connection.vendor.stage_type, at=at, description=description)
        stage.connector = Connector(connection, table, sql, usage or {})
        return stage

    def file(
        self, name: str, path: str, *, at: tuple[int, int] | None = None, description: str | None = None
    ) -> Stage:
        stage = self.stage(name, "PxSequentialFile", at=at, description=description)
        shared = {"rejects": "continue", "firstLineColumnNames": "firstLineColumnNames"}
        stage.input_properties = {"file": nested(("file", path)), "append\\overwrite": "overwrite", **shared}
        # The name of the property that is read really ends in a space.
        stage.output_properties = {"selection": "file", "file ": nested(("file ", path)), **shared}
        return stage

    def data_set(
        self, name: str, path: str, *, at: tuple[int, int] | None = None, description: str | None = None
    ) -> Stage:
        stage = self.stage(name, "PxDataSet", at=at, description=description)
        stage.input_properties = {"dataset": path, "datasetmode": ">| [ds"}
        stage.output_properties = {"dataset": path, "missingcolmode": " "}
        return stage

    def use(
        self,
        name: str,
        container: "Container",
        values: Mapping[str, str] | None = None,
        *,
        inner_links: Mapping[str, str] | None = None,
        at: tuple[int, int] | None = None,
    ) -> Stage:
        """A container stage. Its links meet the inner ones of the same name, or as `inner_links` says."""
        stage = self.stage(name, CONTAINER, at=at)
        stage.container, stage.values, stage.inner_links = container, values or {}, inner_links or {}
        return stage

    def local_container(self, name: str, *, at: tuple[int, int] | None = None) -> tuple[Stage, "Container"]:
        container = Container(name, view=f"{self.view}{len(self.stages):03}", is_shared=False)
        return self.use(name, container, at=at), container

    def link(
        self,
        source: Stage,
        target: Stage,
        name: str,
        columns: Iterable[str | Column] = (),
        *,
        type: LinkType = LinkType.STREAM,
        lookup: Mapping[str, str] | None = None,
        lookup_fail: str = "fail",
        constraint: str | None = None,
        otherwise: bool = False,
        propagate: bool = False,
        source_properties: Mapping[str, str] | None = None,
        target_properties: Mapping[str, str] | None = None,
    ) -> Link:
        """`lookup` makes a reference link, and maps its key columns to their key expressions.

        `propagate` turns runtime column propagation on.
        """
        by_name = {item.name: item for item in map(column, columns)}
        for key, expression in (lookup or {}).items():
            by_name[key] = replace(by_name[key], key=True, lookup_key=expression)
        link = Link(
            name,
            source,
            target,
            _next_pin(source),
            _next_pin(target),
            list(by_name.values()),
            LinkType.REFERENCE if lookup else type,
            constraint,
            otherwise,
            propagate,
            lookup_fail,
            {**source.output_properties, **(source_properties or {})},
            {**target.input_properties, **(target_properties or {})},
        )
        source.outputs.append(link)
        target.inputs.append(link)
        return link

    def annotate(self, text: str, at: tuple[int, int] = (48, 24), size: tuple[int, int] = (720, 48)) -> None:
        self.annotations.append(Annotation(text, at, size))


@dataclass
class Container(Job):
    """Links from `boundary` are its inputs, and links to `boundary` its outputs."""

    folder: str = "Shared Containers"
    is_shared: bool = True

    def __post_init__(self) -> None:
        self.boundary = Stage(self.view, self.name, "CContainerView", (0, 0), None, {})


def _next_pin(stage: Stage) -> str:
    return f"{stage.identifier}P{len(stage.inputs) + len(stage.outputs) + 1}"
