"""The kinds of asset, as data, so that all of them share pages, search and lineage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache


class Part(StrEnum):
    """The part that an asset plays in lineage."""

    GROUP = "group"  # only holds other assets
    STORE = "store"  # keeps rows between runs
    MEMBER = "member"  # a column of a store
    PROCESS = "process"  # moves data: the `via` of edges
    STEP = "step"  # a piece of a process: the `step` of edges
    STREAM = "stream"  # rows on their way through a process
    VALUE = "value"  # a value on its way through a process
    DESIGN = "design"  # describes data, and carries none
    CONCEPT = "concept"  # people wrote it; its lineage is that of the assets tied to it


STORED = (Part.STORE, Part.MEMBER)
CUSTOM = "custom"
# Where lineage ends, in front of people. Impact lists these first.
REPORT = "report"
# Every store has this search rank, and nothing else has.
STORE_RANK = 1
# The parts that a custom type may play, each with its search rank.
CUSTOM_RANKS = {Part.STORE: STORE_RANK, Part.MEMBER: 2, Part.PROCESS: 2, Part.GROUP: 4, Part.DESIGN: 5}
CUSTOM_NAME = re.compile(rf"{CUSTOM}\.({'|'.join(CUSTOM_RANKS)})\.(.+)")


@dataclass(frozen=True)
class AssetType:
    name: str
    label: str
    plural: str
    part: Part
    # Among equally good search hits, the lowest comes first.
    search_rank: int
    # Types that share a namespace are one asset: a job's "table" may be the DDL's view.
    namespace: str = ""

    @cached_property
    def is_internal(self) -> bool:
        return self.part in (Part.STREAM, Part.VALUE)

    @cached_property
    def holds_rows(self) -> bool:
        return self.part in (Part.STORE, Part.STREAM)


class Types(dict[str, AssetType]):
    """Holds the built-in types. A custom type's name says all about it, so it needs no row anywhere."""

    def __missing__(self, name: str) -> AssetType:
        return _custom(name)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or is_custom(name)


def is_custom(type: object) -> bool:
    return isinstance(type, str) and CUSTOM_NAME.fullmatch(type) is not None


@lru_cache(maxsize=2000)
def _custom(name: str) -> AssetType:
    if not (match := CUSTOM_NAME.fullmatch(name)):
        raise KeyError(name)
    part, label = Part(match[1]), match[2]
    return AssetType(name, label, _plural(label), part, CUSTOM_RANKS[part], name.casefold())


def _plural(label: str) -> str:
    """
    >>> [_plural(it) for it in ("Query", "Class", "Analysis", "Unit of work", "KPI")]
    ['Queries', 'Classes', 'Analyses', 'Units of work', 'KPIs']
    """
    if " of " in label:
        head, _, rest = label.partition(" of ")
        return f"{_plural(head)} of {rest}"
    if label.endswith("sis"):
        return f"{label[:-2]}es"
    if re.search(r"[^aeiou]y$", label):
        return f"{label[:-1]}ies"
    return label + ("es" if re.search(r"(s|x|ch|sh)$", label) else "s")


ASSET_TYPES = Types(
    (asset_type.name, asset_type)
    for asset_type in (
        AssetType("database", "Database", "Databases", Part.GROUP, 4),
        AssetType("schema", "Schema", "Schemas", Part.GROUP, 4),
        AssetType("table", "Table", "Tables", Part.STORE, 1),
        AssetType("view", "View", "Views", Part.STORE, 1, namespace="table"),
        AssetType("column", "Column", "Columns", Part.MEMBER, 2),
        AssetType("synonym", "Synonym", "Synonyms", Part.DESIGN, 3),
        AssetType("database_link", "Database link", "Database links", Part.DESIGN, 5),
        AssetType("package", "Package", "Packages", Part.GROUP, 2),
        AssetType("procedure", "Procedure", "Procedures", Part.PROCESS, 2),
        AssetType("collection", "Collection", "Collections", Part.GROUP, 4),
        AssetType("script", "Script", "Scripts", Part.PROCESS, 3),
        AssetType("parameter_file", "Parameter file", "Parameter files", Part.DESIGN, 5),
        AssetType("mapping_file", "Mapping file", "Mapping files", Part.DESIGN, 5),
        AssetType("mapping_document", "Mapping document", "Mapping documents", Part.PROCESS, 5),
        AssetType("rule_set", "Rule set", "Rule sets", Part.PROCESS, 5),
        AssetType("linking_rule", "Linking rule", "Linking rules", Part.STEP, 6),
        AssetType("rule_definition", "Rule set definition", "Rule set definitions", Part.DESIGN, 5),
        AssetType("load_sheet", "Template sheet", "Template sheets", Part.DESIGN, 5),
        AssetType("host", "Host", "Hosts", Part.GROUP, 4),
        AssetType("file", "File", "Files", Part.STORE, 1),
        AssetType("field", "Field", "Fields", Part.MEMBER, 3),
        AssetType("queue_manager", "Queue manager", "Queue managers", Part.GROUP, 4),
        AssetType("queue", "Queue", "Queues", Part.STORE, 1),
        AssetType("universe", "Universe", "Universes", Part.GROUP, 4),
        AssetType("universe_class", "Universe class", "Universe classes", Part.STORE, 1),
        AssetType("universe_object", "Universe object", "Universe objects", Part.MEMBER, 2),
        AssetType("derived_table", "Derived table", "Derived tables", Part.STORE, 1),
        AssetType("derived_column", "Derived column", "Derived columns", Part.MEMBER, 3),
        AssetType("endpoint", "Endpoint", "Endpoints", Part.STORE, 1),
        AssetType("report", "Report", "Reports", Part.STORE, 1),
        AssetType("report_field", "Report field", "Report fields", Part.MEMBER, 3),
        AssetType("engine", "Engine", "Engines", Part.GROUP, 4),
        AssetType("project", "Project", "Projects", Part.GROUP, 4),
        AssetType("folder", "Folder", "Folders", Part.GROUP, 5),
        AssetType("job", "Job", "Jobs", Part.PROCESS, 2),
        AssetType("routine", "Routine", "Routines", Part.PROCESS, 4),
        AssetType("stage", "Stage", "Stages", Part.STEP, 6),
        AssetType("link", "Link", "Links", Part.STREAM, 8),
        AssetType("stage_column", "Link column", "Link columns", Part.VALUE, 9),
        AssetType("variable", "Variable", "Variables", Part.VALUE, 8),
        AssetType("unread", "Unread document", "Unread documents", Part.PROCESS, 5),
        AssetType("parameter_set", "Parameter set", "Parameter sets", Part.DESIGN, 5),
        AssetType("table_definition", "Table definition", "Table definitions", Part.DESIGN, 7),
        AssetType("definition_column", "Definition column", "Definition columns", Part.DESIGN, 8),
        AssetType("term", "Term", "Terms", Part.CONCEPT, 0),
        AssetType("category", "Category", "Categories", Part.CONCEPT, 3),
        AssetType("policy", "Policy", "Policies", Part.CONCEPT, 3),
        AssetType("rule", "Rule", "Rules", Part.CONCEPT, 3),
        AssetType("business_process", "Business process", "Business processes", Part.CONCEPT, 2),
        AssetType("label", "Label", "Labels", Part.CONCEPT, 3),
        AssetType("steward", "Steward", "Stewards", Part.CONCEPT, 4),
        AssetType("attribute", "Custom attribute", "Custom attributes", Part.CONCEPT, 7),
    )
)


def type_of_class(label: str, part: Part) -> str:
    """The type for a class that a user or a tool defines: a built-in one, if it has that name and part."""
    label = " ".join(label.split())
    fitting = (it for it in types_playing(part) if label.casefold() in class_names(it))
    return next(fitting, f"{CUSTOM}.{part}.{label}")


def class_names(type: str) -> set[str]:
    """What people may call a type, in lower case."""
    return {type.casefold(), ASSET_TYPES[type].label.casefold()}


def built_in_and(types: Iterable[str]) -> list[str]:
    """The built-in types in their order, then the custom ones among these."""
    return [*ASSET_TYPES, *sorted(set(filter(is_custom, types)))]


def types_playing(*parts: Part) -> list[str]:
    """Built-in ones only. To query by part, use `catalog.models.playing`."""
    return [name for name, asset_type in ASSET_TYPES.items() if asset_type.part in parts]
