"""Which concept a row or a reference means: by IBM's rid first, then by its path in any letter case."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from catalog.glossary.changes import Values, values_of
from catalog.glossary.checking import DEEPEST, cleaned_text
from catalog.glossary.fields import BUILT_IN, PARENTS
from catalog.models import FIRST_CONCEPT, Concept, Note
from ingest.sources.glossary.rows import Reference, Row

NAME = next(field for field in BUILT_IN if field.name == "name")
Place = tuple[str, int | None, str]


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


class Identities:
    """The standing concepts, and those that the rows add or move. A new one has a negative id."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.before: Values = values_of(Note.objects.standing().filter(subject__gt=FIRST_CONCEPT))
        self.types: dict[int, str] = {}
        self.names: dict[int, str] = {}
        self.parents: dict[int, int | None] = {}
        # The row that each new concept was first needed for.
        self.made: dict[int, Row] = {}
        self.kinds: dict[int, str] = {}
        self._places: dict[Place, int] = {}
        self._named: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._rids: dict[tuple[str, str], int] = {}
        self._ids: dict[Row, int] = {}
        self._under_way: set[Row] = set()
        self._rows = {(row.type, row.rid): row for row in reversed(rows) if row.rid}
        self._term_rows = Counter(folded(row.name) for row in rows if row.type == "term")
        for concept in Concept.objects.all():
            self._load(concept.asset_id, concept.type)
        self._claimed = {self._rids[key] for key in self._rows if key in self._rids}

    def _load(self, id: int, type: str) -> None:
        if name := self.before.get((id, "name")):
            self.types[id], parent = type, self.before.get((id, "parent"))
            self._put(id, str(name[0]), int(parent[0]) if parent else None)
            self._rids |= {(type, str(rid)): id for rid in self.before.get((id, "rid"), ())}
            for alias in (*self.before.get((id, "logins"), ()), *self.before.get((id, "email"), ())):
                self._named[type, folded(str(alias))].add(id)

    def _put(self, id: int, name: str, parent: int | None) -> None:
        type = self.types[id]
        if id in self.names:
            self._named[type, folded(self.names[id])].discard(id)
            if self._places.get(old := (type, self.parents[id], folded(self.names[id]))) == id:
                del self._places[old]
        self.names[id], self.parents[id] = name, parent
        self._places[type, parent, folded(name)] = id
        self._named[type, folded(name)].add(id)

    def make(self, type: str, name: str, parent: int | None, row: Row) -> int:
        name, id = cleaned_text(NAME, name), -len(self.made) - 1
        if not name:
            raise ValueError("A name is missing.")
        self.made[id], self.types[id] = row, type
        self._put(id, name, parent)
        return id

    def of_row(self, row: Row) -> int:
        """Raises `ValueError` with a message for people."""
        if row not in self._ids:
            if row in self._under_way or len(self._under_way) > DEEPEST:
                raise ValueError(f"It cannot stand under itself, or more than {DEEPEST} levels down.")
            self._under_way.add(row)
            try:
                self._ids[row] = self._identify(row)
            finally:
                self._under_way.remove(row)
        return self._ids[row]

    def _identify(self, row: Row) -> int:
        parent = None
        if row.parent and (row.parent.path or row.parent.rid):
            if row.type not in PARENTS:
                raise ValueError("Only a term, category or policy has a parent.")
            if not (parent := self.find(row.parent._replace(type=PARENTS[row.type]), row)):
                raise ValueError(f"Its parent, {row.parent.rid}, is not in the glossary.")
        if id := self._rids.get((row.type, row.rid)):
            name = cleaned_text(NAME, row.name) or self.names[id]
            if self._rows[row.type, row.rid] is row:
                self._put(id, name, parent or self.parents[id])
            elif folded(name) != folded(self.names[id]):
                raise ValueError(f"{self.names[id]} has the same RID.")
            return id
        id = self._places.get((row.type, parent, folded(row.name)))
        # An empty category keeps the stored one, unless other rows show that the name is not enough.
        keeps = row.type == "term" and not parent and self._term_rows[folded(row.name)] == 1
        if not id and row.type in PARENTS and (row.parent is None or keeps):
            id = self._only(row.type, row.name)
        if not id or (row.rid and id in self._claimed):
            id = self.make(row.type, row.name, parent, row)
        if row.rid:
            self._rids[row.type, row.rid] = id
        return id

    def _only(self, type: str, name: str) -> int | None:
        if len(ids := self._named[type, folded(name)]) > 1:
            raise ValueError(f"{name} may be any of {len(ids)}. Give its whole path.")
        return next(iter(ids), None)

    def find(self, reference: Reference, maker: Row | None = None) -> int | None:
        """With `maker`, what is missing is made for that row."""
        type, path, rid, kind = reference
        if rid and (type, rid) in self._rows:
            return self.of_row(self._rows[type, rid])
        if id := self._rids.get((type, rid)):
            return id
        if len(path) > DEEPEST:
            raise ValueError(f"A path may have {DEEPEST} levels at most.")
        for depth, name in enumerate(path, 1):
            parent, its_type = id, type if depth == len(path) else PARENTS.get(type, "")
            id = self._places.get((its_type, parent, folded(name)))
            if not id and len(path) == 1 and type in ("term", "steward"):
                id = self._only(type, name)
            if not id and maker and its_type:
                id = self.make(its_type, name, parent, maker)
                self.kinds[id] = kind
            if not id:
                return None
        return id

    def path(self, id: int) -> list[str]:
        path, at = list[str](), id
        while at in self.names and len(path) <= DEEPEST:
            path.insert(0, self.names[at])
            at = self.parents[at] or 0
        return path
