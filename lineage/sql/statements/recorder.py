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
    Rename,
    ScriptLineage,
    Statement,
    Synonym,
)

SOME_COLUMN = Name("*")
"""In a `Source`: one of the table's columns, but which is not known."""

Moved = Callable[[Place], Place]
Record = Edge | Gap | Read | Call | Statement | Alteration | Rename | Synonym | DatabaseLink


@dataclass(frozen=True, slots=True)
class FileTable(TableName):
    """A file in the place of a table, so that its fields can be traced like columns."""

    host: str = ""
    system: str = ""

    @classmethod
    def of(cls, file: FileName) -> "FileTable":
        return cls(Name(file.path, quoted=True), host=file.host, system=file.system)


def place_of(table: TableName, column: Name | None = None) -> Place:
    store = FileName(table.host, table.name.text, table.system) if isinstance(table, FileTable) else table
    return Place(store, None if column == SOME_COLUMN else column)


def place_of_source(source: Source) -> Place:
    return place_of(source.table, source.column)


class Recorder:
    def __init__(self, lineage: ScriptLineage) -> None:
        self.lineage = lineage
        self.owner: Owner = None
        self._seen: set[Hashable] = set()
        self._moves: list[tuple[Moved, Callable[[Owner], bool]]] = []
        self._births: dict[Hashable, tuple[int, Owner]] = {}
        """For each noted record, how many renames came before it, and whose it was."""
        self._lists: dict[type, list[Any]] = {
            Edge: lineage.edges,
            Gap: lineage.gaps,
            Read: lineage.reads,
            Call: lineage.calls,
            Statement: lineage.statements,
            Alteration: lineage.alterations,
            Rename: lineage.renames,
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

    def note(self, record: Edge | Gap | Read) -> None:
        """Add a record whose tables and columns will take the names that they end with."""
        self._births.setdefault(_identity(record), (len(self._moves), record.owner))
        self.add(record)

    def move(self, moved: Moved, follows: Callable[[Owner], bool]) -> None:
        """A rename. It bears on what was noted before it, by the owners that follow the object."""
        self._moves.append((moved, follows))

    def finish(self) -> None:
        for kind in (Edge, Gap, Read) if self._moves else ():
            self._lists[kind][:] = dict.fromkeys(map(self._renamed, self._lists[kind]))

    def _renamed(self, record: Edge | Gap | Read) -> Edge | Gap | Read:
        born, owner = self._births.get(_identity(record), (len(self._moves), None))
        for moved, follows in self._moves[born:]:
            # A view's own columns follow it, even where what it reads is bound by name.
            written = moved if follows(owner) or isinstance(owner, TableName) else _unmoved
            record = _restated(record, moved if follows(owner) else _unmoved, written)
        return record


def _identity(record: Edge | Gap | Read) -> Hashable:
    """Leaves out the owner, which a caller may change."""
    if isinstance(record, Edge):
        return record.line, record.source, record.target
    return record.line, record.place if isinstance(record, Read) else record.subject


def _unmoved(place: Place) -> Place:
    return place


def _restated(record: Edge | Gap | Read, read: Moved, written: Moved) -> Edge | Gap | Read:
    owner = record.owner
    if isinstance(owner, TableName) and isinstance(view := written(Place(owner)).store, TableName):
        owner = view
    if isinstance(record, Read):
        return replace(record, place=read(record.place), owner=owner)
    if isinstance(record, Gap):
        targets, sources = map(written, record.unknown_sources), map(read, record.unknown_targets)
        return replace(record, owner=owner, unknown_sources=tuple(targets), unknown_targets=tuple(sources))
    source, target = (
        read(record.source) if isinstance(record.source, Place) else record.source,
        written(record.target),
    )
    is_same = source is record.source and target is record.target
    return record if is_same else replace(record, source=source, target=target, owner=owner)
