"""Adds results to a script's lineage, each once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

from lineage.sql.names import Name, TableName
from lineage.sql.results import Source
from lineage.sql.script_results import (
    Alteration,
    Call,
    DatabaseLink,
    Edge,
    FileName,
    Gap,
    Owner,
    Place,
    Read,
    ScriptLineage,
    Statement,
    Synonym,
)

SOME_COLUMN = Name("*")
"""In a `Source`: one of the table's columns, but which is not known."""

Record = Edge | Gap | Read | Call | Statement | Alteration | Synonym | DatabaseLink


@dataclass(frozen=True, slots=True)
class FileTable(TableName):
    """A file in the place of a table, so that its fields can be traced like columns."""

    host: str = ""

    @classmethod
    def of(cls, file: FileName) -> "FileTable":
        return cls(Name(file.path, quoted=True), host=file.host)


def place_of(table: TableName, column: Name | None = None) -> Place:
    store = FileName(table.host, table.name.text) if isinstance(table, FileTable) else table
    return Place(store, None if column == SOME_COLUMN else column)


def place_of_source(source: Source) -> Place:
    return place_of(source.table, source.column)


class Recorder:
    def __init__(self, lineage: ScriptLineage) -> None:
        self.lineage = lineage
        self.owner: Owner = None
        self._seen: set[Hashable] = set()
        self._lists: dict[type, list[Any]] = {
            Edge: lineage.edges,
            Gap: lineage.gaps,
            Read: lineage.reads,
            Call: lineage.calls,
            Statement: lineage.statements,
            Alteration: lineage.alterations,
            Synonym: lineage.synonyms,
            DatabaseLink: lineage.links,
        }

    def add(self, record: Record) -> None:
        if self.is_new(record):
            self._lists[type(record)].append(record)

    def is_new(self, event: Hashable) -> bool:
        size = len(self._seen)
        self._seen.add(event)
        return len(self._seen) > size

    def forget(self, view: TableName) -> None:
        """A view that is replaced leaves nothing behind."""
        for kind in (Edge, Gap, Read):
            self._lists[kind][:] = [record for record in self._lists[kind] if record.owner != view]

    def move(self, moved: Callable[[Place], Place], follows: Callable[[Owner], bool]) -> None:
        """After a rename, restate what was recorded by the owners that follow the object."""

        def owner_of(owner: Owner) -> Owner:
            store = moved(Place(owner)).store if isinstance(owner, TableName) else None
            return store if isinstance(store, TableName) else owner

        for at, edge in enumerate(self.lineage.edges):
            owner, source, target = owner_of(edge.owner), edge.source, edge.target
            if follows(edge.owner) and isinstance(source, Place):
                source = moved(source)
            if follows(edge.owner) or isinstance(edge.owner, TableName):
                target = moved(target)
            if source is not edge.source or target is not edge.target:
                self.lineage.edges[at] = replace(edge, source=source, target=target, owner=owner)
        for at, read in enumerate(self.lineage.reads):
            place, owner = moved(read.place) if follows(read.owner) else read.place, owner_of(read.owner)
            if place is not read.place or owner is not read.owner:
                self.lineage.reads[at] = Read(place, owner, read.line)
        for at, gap in enumerate(self.lineage.gaps):
            if follows(gap.owner) or isinstance(gap.owner, TableName):
                self.lineage.gaps[at] = replace(
                    gap,
                    owner=owner_of(gap.owner),
                    unknown_sources=tuple(map(moved, gap.unknown_sources)),
                    unknown_targets=tuple(map(moved, gap.unknown_targets)),
                )
