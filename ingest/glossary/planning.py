"""Turns rows into changes against the standing glossary. A row that cannot go in gets its refusal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from catalog.asset_types import ASSET_TYPES
from catalog.glossary.changes import Change, Value, differences, standing_values
from catalog.glossary.checking import LONGEST_OTHER
from catalog.glossary.fields import (
    AWAITED,
    CONCEPTS,
    CUSTOM,
    DESCRIBED,
    Field,
    Sort,
    custom_field,
    fields_at,
)
from catalog.versioning import Moment
from ingest.glossary.awaiting import Awaited, parse_awaited
from ingest.glossary.finding import find_assets
from ingest.glossary.identities import Identities, folded
from ingest.glossary.values import definition_for, references_of, texts_of
from ingest.sources.glossary.cells import join_path
from ingest.sources.glossary.rows import NAMED, Given, Reference, Row

Key = tuple[int, str]
# These are made when a row names them. A missing term or rule is more likely a slip.
MADE_ON_DEMAND = ("category", "policy", "label", "steward")
SYNONYM_GROUP = "synonyms"


class Statement(NamedTuple):
    field: Field
    # The references are to whatever names the row in this field.
    inverse: bool
    texts: list[str]
    references: list[Reference]


class Effect(NamedTuple):
    key: Key
    values: list[Value]
    # Else they are added.
    replaces: bool = False


class Planner:
    """One try. If it refuses a row, another is needed, since others may have built on that row."""

    def __init__(self, rows: Sequence[Row], moment: Moment, may_define: bool) -> None:
        self.rows = sorted((row for row in rows if not row.refusal), key=lambda it: (it.file, it.line))
        self.concepts, self.fields = Identities(self.rows), fields_at(moment)
        self.before = self.concepts.before
        self.ids: dict[Row, int] = {}
        self.effects: dict[Row, list[Effect]] = defaultdict(list)
        self.remarks: dict[Row, list[str]] = defaultdict(list)
        self._moment, self._may_define = moment, may_define
        self._statements: dict[Row, list[Statement]] = {}
        self._assets: dict[Reference, list[int]] = {}
        self._custom: dict[str, Field] = {}
        self._sole: dict[Key, tuple[list[Value], Row]] = {}

    def plan(self) -> list[Change]:
        concepts = [row for row in self.rows if row.type in CONCEPTS]
        self._each(sorted(concepts, key=lambda it: (it.type == "term", len(it.path))), self._identify)
        attributes = [row for row in self.rows if row.type == "attribute"]
        others = [row for row in self.rows if row.type != "attribute"]
        self._each(attributes, self._read)
        self._each(attributes, self._apply)
        self._define(attributes, others)
        self._each(others, self._read)
        self._assets = find_assets(self._asset_references(others), self._moment)
        self.before |= standing_values(id for ids in self._assets.values() for id in ids)
        self._each(others, self._apply)
        return self._changes()

    def _each(self, rows: Iterable[Row], step: Callable[[Row], None]) -> None:
        for row in rows:
            try:
                if not row.refusal:
                    step(row)
            except ValueError as error:
                row.refusal = str(error)

    def _identify(self, row: Row) -> None:
        self.ids[row] = self.concepts.of_row(row)

    def _define(self, attributes: list[Row], others: list[Row]) -> None:
        """Knows every custom attribute by name, and makes those that the rows use without defining."""
        after = self._after(effect for row in attributes for effect in self.effects[row])
        for id in {self.ids[row] for row in attributes if not row.refusal}:
            its = {it: after.get((id, it), self.before.get((id, it), [])) for it in self.fields}
            texts = {name: list(map(str, values)) for name, values in its.items() if values}
            self.fields[f"{CUSTOM}{id}"] = custom_field(id, texts | {"name": [self.concepts.names[id]]})
        self._custom = {folded(it.label): it for name, it in self.fields.items() if name.startswith(CUSTOM)}
        uses: dict[str, list[tuple[Row, str]]] = defaultdict(list)
        for row in others:
            for key in row.values:
                if key.startswith(NAMED) and row.type in DESCRIBED:
                    uses[folded(key.removeprefix(NAMED))].append((row, key))
        for name, its_uses in uses.items():
            if name not in self._custom and self._may_define and 0 < len(name) <= LONGEST_OTHER:
                row, key = its_uses[0]
                id, definition = (
                    self.concepts.make("attribute", key[len(NAMED) :], None, row),
                    definition_for(its_uses),
                )
                self.effects[row] += [Effect((id, field), list(it)) for field, it in definition.items()]
                field = custom_field(id, definition | {"name": [self.concepts.names[id]]})
                self._custom[name] = self.fields[field.name] = field

    def _read(self, row: Row) -> None:
        statements, id = [], self.ids.get(row, 0)
        defaults: dict[str, list[Given]] = {key: [it] for key, it in row.defaults.items() if id < 0}
        type = "term" if row.type == SYNONYM_GROUP else row.type
        for key, given in (defaults | row.values | ({"rid": [row.rid]} if row.rid and id else {})).items():
            name = key.removeprefix(NAMED)
            field = self._custom.get(folded(name)) if key.startswith(NAMED) else self.fields.get(key)
            if not field and type in DESCRIBED and not self._may_define:
                self.remarks[row].append(f"{name} was left out: only an admin can define that attribute.")
            elif not field or type not in field.on:
                label = field.label if field else name
                self.remarks[row].append(
                    f"{label} was left out: {ASSET_TYPES[type].plural.lower()} have none."
                )
            elif field.sort == Sort.ASSET:
                target = type if field.mutual else field.targets[0] if len(field.targets) == 1 else ""
                statements.append(Statement(field, False, [], list(references_of(field, given, target))))
            else:
                texts = texts_of(field, given, self.before.get((id, field.name), ()))
                statements += self._awaited(texts) if key == AWAITED else [Statement(field, False, texts, [])]
        for key, given in row.named_by.items():
            if type in (field := self.fields[key]).targets:
                references = references_of(field, given, field.on[0] if len(field.on) == 1 else "")
                statements.append(Statement(field, True, [], list(references)))
            else:
                self.remarks[row].append(f"{field.inverse} was left out: it is not for this type.")
        self._statements[row] = statements

    def _awaited(self, texts: list[str]) -> Iterator[Statement]:
        for text in texts:
            if it := parse_awaited(text, self.fields):
                yield Statement(it.field, it.inverse, [], [it.asset])
            else:
                yield Statement(self.fields[AWAITED], False, [text], [])

    def _asset_references(self, rows: list[Row]) -> Iterator[Reference]:
        for row in rows:
            if row.type not in (*CONCEPTS, SYNONYM_GROUP) and not row.refusal:
                yield Reference(row.type, row.path)
            for statement in self._statements.get(row, ()):
                yield from (it for it in statement.references if it.type not in CONCEPTS and it.path)

    def _apply(self, row: Row) -> None:
        if row.type == SYNONYM_GROUP:
            named = (it for statement in self._statements[row] for it in statement.references)
            members = {id for it in named if (id := self._concept(row, it))}
            effects = [Effect((one, "synonyms"), [other]) for one, other in permutations(sorted(members), 2)]
        elif id := self.ids.get(row) or self._subject(row):
            self.ids[row] = id
            effects = [effect for it in self._statements[row] for effect in self._effects(row, id, it)]
        else:
            effects = list(self._waiting(row))
        sole = [it for it in effects if it.replaces and not self.fields[it.key[1]].many]
        for key, values, _ in sole:
            label, (said, by) = self.fields[key[1]].label, self._sole.get(key, (values, row))
            if len(values) > 1:
                raise ValueError(f"{label} takes one value.")
            if said != values:
                place = f"Row {by.line}" + f" of {by.file}" * (by.file != row.file)
                raise ValueError(f"{place} is about the same {row.type}, with another {label.lower()}.")
        self._sole |= {it.key: (it.values, row) for it in sole if it.key not in self._sole}
        self.effects[row] += effects

    def _subject(self, row: Row) -> int | None:
        fits = self._assets[Reference(row.type, row.path)]
        return fits[0] if len(fits) == 1 else None

    def _waiting(self, row: Row) -> Iterator[Effect]:
        """The row's asset is missing or ambiguous. Its links can wait on their concepts; its texts cannot."""
        asset, left_out = Reference(row.type, row.path), []
        for field, _, texts, references in self._statements[row]:
            if texts or any(it.type not in CONCEPTS for it in references):
                left_out.append(field.label)
            for reference in references:
                if reference.type in CONCEPTS and (concept := self._concept(row, reference)):
                    yield from self._link(row, concept, Awaited(field, True, asset))
        if left_out:
            how_many = "several such assets" if self._assets[asset] else "no such asset"
            problem = f"{', '.join(left_out)} was left out: the catalog has {how_many}. Import it first."
            if len(left_out) == len(self._statements[row]):
                raise ValueError(problem)
            self.remarks[row].append(problem)

    def _effects(self, row: Row, id: int, statement: Statement) -> Iterator[Effect]:
        field, inverse, texts, references = statement
        values: list[Value] = list(texts)
        is_whole = True
        for reference in references:
            if reference.type not in CONCEPTS:
                yield from self._link(row, id, Awaited(field, inverse, reference))
            elif not (other := self._concept(row, reference)):
                is_whole = False
            elif inverse:
                yield Effect((other, field.name), [id])
            else:
                values.append(other)
                yield from [Effect((other, field.name), [id])] * field.mutual
        if values or not references:
            adds = row.type not in CONCEPTS or field.hidden or not is_whole
            yield Effect((id, field.name), list(dict.fromkeys(values)), not (field.many and adds))

    def _concept(self, row: Row, reference: Reference) -> int | None:
        id = self.concepts.find(reference, row if reference.type in MADE_ON_DEMAND else None)
        if not id:
            name = join_path(reference.path) or reference.rid
            self.remarks[row].append(f"A link was left out: the glossary has no {reference.type} {name}.")
        return id

    def _link(self, row: Row, id: int, awaited: Awaited) -> Iterator[Effect]:
        links = [awaited.link(id, asset) for asset in self._assets.get(awaited.asset, ())]
        if len(links) == 1:
            subject, field, target = links[0]
            yield Effect((subject, field), [target], not awaited.field.many)
        elif any(target in self.before.get((subject, field), ()) for subject, field, target in links):
            return
        elif id in self.concepts.types and (awaited.asset.type or "." in ".".join(awaited.asset.path)):
            yield Effect((id, AWAITED), [awaited.text])
        else:
            name = join_path(awaited.asset.path)
            self.remarks[row].append(f"A link was left out: {name} is not the path of one asset.")

    def _after(self, effects: Iterable[Effect]) -> dict[Key, list[Value]]:
        given: dict[Key, list[Value]] = defaultdict(list)
        replaced = set()
        for key, values, replaces in effects:
            given[key] += values
            replaced.update([key] * replaces)
        after = {}
        for key, values in given.items():
            kept = self.before.get(key, [])
            if key in replaced:
                # Assets that no file could have named stay: imported ones, and deleted concepts.
                many = self.fields[key[1]].many
                kept = [it for it in kept if many and isinstance(it, int) and it not in self.concepts.types]
            after[key] = list(dict.fromkeys([*kept, *values]))
        return after

    def _changes(self) -> list[Change]:
        concepts = self.concepts
        after: dict[Key, list[Value]] = {}
        for id, name in concepts.names.items():
            parent, kind = concepts.parents[id], concepts.kinds.get(id)
            after[id, "name"], after[id, "parent"] = [name], [parent] if parent else []
            after |= {(id, "kind"): [kind]} if kind else {}
        after |= self._after(effect for effects in self.effects.values() for effect in effects)
        return differences({key: self.before[key] for key in after if key in self.before}, after)
