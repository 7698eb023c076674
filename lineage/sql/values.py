"""What flows through a query: values, the columns that hold them, and relations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlglot import exp

from lineage.sql.dialects import DialectFacts, Folding
from lineage.sql.names import Name, TableName
from lineage.sql.results import BoundValue, Role, Source
from lineage.sql.spans import Span, Spans

Origins = dict[Source | BoundValue | None, None]
"""An ordered set. None stands for the sources that a problem hides."""


def key_of(name: Name) -> str:
    return name.text.upper()


def exact_key(name: Name, facts: DialectFacts) -> str:
    """Tells apart the names that the database does."""
    return key_of(name) if facts.folding is Folding.KEEP else facts.fold(name)


@dataclass(slots=True, eq=False)
class Place:
    """An expression in some SQL. Few are ever shown, so the text is found only on demand."""

    spans: Spans
    node: exp.Expr

    def span(self) -> Span:
        return self.spans.of(self.node)


@dataclass(slots=True, eq=False)
class Use:
    """Origins that decide rows. Uses link to earlier ones, so a chain of CTEs copies nothing."""

    earlier: Sequence["Use"]
    decision: tuple[Origins, Role, Place] | None = None


@dataclass(slots=True, eq=False)
class Value:
    """What goes into a value, and the uses that count only if the value is used. Never changed."""

    origins: Origins = field(default_factory=dict)
    use: Use | None = None
    formulas: Mapping[Source | BoundValue | None, Span] | None = None
    """The last expression that changed each origin, kept where no column can show it: in a variable."""

    parts: Sequence["Value"] = ()
    """What went into it, if a formula made it or any of them. Shared, like uses."""
    formula: Place | Span | None = None
    name: str = ""

    @property
    def is_worked(self) -> bool:
        return bool(self.parts or self.formula)

    def made_by(self, formula: Place) -> "Value":
        if self.formula is formula:
            return self
        return Value(self.origins, self.use, self.formulas, (self,), formula)

    def computed_by(self, formula: Span, same: Place | None = None) -> "Value":
        """`same` is where the formula stands, if it may have made this value already."""
        parts = self.parts if same and self.formula is same else (self,)
        return Value(self.origins, self.use, dict.fromkeys(self.origins, formula), parts, formula)

    def named(self, name: str) -> "Value":
        if name == self.name or not self.is_worked:
            return self
        return Value(self.origins, self.use, self.formulas, self.parts, self.formula, name)

    def only_uses(self) -> "Value":
        return Value(use=self.use) if self.use else CONSTANT

    def deciding(self, role: Role, place: Place) -> "Value":
        """The effect of using this value to pick rows."""
        if not self.origins:
            return self.only_uses()
        return Value(use=Use([self.use] if self.use else [], (self.origins, role, place)))

    def doubted(self) -> "Value":
        doubts = {o: replace(o, certain=False) if isinstance(o, Source) else o for o in self.origins}
        formulas = self.formulas and {doubts[origin]: span for origin, span in self.formulas.items()}
        return replace(self, origins=dict.fromkeys(doubts.values()), formulas=formulas)

    def decisions(self) -> Iterator[tuple[Origins, Role, Place]]:
        seen: set[Use] = set()
        pending = [self.use] if self.use else []
        while pending:
            use = pending.pop()
            if use not in seen:
                seen.add(use)
                pending += reversed(use.earlier)
                if use.decision:
                    yield use.decision


CONSTANT = Value()
UNKNOWN = Value({None: None})


def merge(values: Iterable[Value]) -> Value:
    distinct = [value for value in dict.fromkeys(values) if value is not CONSTANT]
    if len(distinct) < 2:
        return distinct[0] if distinct else CONSTANT
    origins: Origins = {}
    formulas: dict[Source | BoundValue | None, Span] = {}
    for value in distinct:
        origins.update(value.origins)
        if value.formulas:
            formulas.update(value.formulas)
    uses = [value.use for value in distinct if value.use]
    merged = Value(origins, Use(uses) if len(uses) > 1 else next(iter(uses), None), formulas or None)
    parts = [value for value in distinct if value.origins or value.is_worked]
    if len(parts) == 1:
        merged.parts, merged.formula, merged.name = parts[0].parts, parts[0].formula, parts[0].name
    elif any(value.is_worked for value in parts):
        merged.parts = parts
    return merged


def one_of(candidates: Sequence[Value]) -> Value:
    """The value of a name that means just one of the candidates."""
    return candidates[0] if len(candidates) == 1 else merge(candidates).doubted()


@dataclass(slots=True, eq=False)
class Column:
    name: Name | None
    value: Value
    place: Place | None = None
    computed: bool = False
    """The place is an expression worth showing, not a mere reference."""
    branches: tuple["Column", ...] = ()
    texts: tuple[str, ...] | None = None
    """The strings that it may hold, where a query builds SQL for a procedure to run."""

    def __post_init__(self) -> None:
        if self.computed and self.place and not self.branches:
            self.value = self.value.made_by(self.place)
        if self.name:
            self.value = self.value.named(self.name.text)

    def renamed(self, name: Name | None) -> "Column":
        return Column(name, self.value, self.place, self.computed, self.branches, self.texts)

    def detached(self) -> "Column":
        """The same column, with its expressions inside its value, so that the value can travel alone."""
        if self.branches:
            branches = tuple(branch.detached() for branch in self.branches)
            value = merge([self.value, *(branch.value for branch in branches)])
            value = replace(value, parts=self.value.parts, formula=self.value.formula)
            return Column(self.name, value, self.place, branches=branches)
        if self.computed and self.place and self.value.origins:
            value = self.value.computed_by(self.place.span(), self.place)
            return Column(self.name, value, self.place, texts=self.texts)
        return self

    def selected_at(self, place: Place) -> "Column":
        if self.computed or self.branches:
            return self
        return Column(self.name, self.value, place)


class UndefinedTable:
    """A table whose definition is unknown. It has any column, spelled as first asked for."""

    def __init__(self, name: TableName, facts: DialectFacts) -> None:
        self.name = name
        self._facts = facts
        self._values: dict[str, Value] = {}

    def value(self, column: Name) -> Value:
        key = exact_key(column, self._facts)
        if key not in self._values:
            self._values[key] = Value({Source(self.name, column): None})
        return self._values[key]


@dataclass(slots=True, eq=False)
class Star:
    """Any number of columns whose names are not known."""

    tables: Mapping[UndefinedTable, bool] = field(default_factory=dict)
    """Each gives its column of the name asked for; False where that pairing is a guess."""
    shared: Value = CONSTANT
    """Goes into every column, like the arguments of a table function."""
    guesses: Mapping[str, Value] = field(default_factory=dict)
    """Goes into the column of that name."""
    hidden: frozenset[str] = frozenset()
    place: Place | None = None

    def value(self, name: Name) -> Value:
        stored = (
            table.value(name) if certain else table.value(name).doubted()
            for table, certain in self.tables.items()
        )
        return merge([*stored, self.shared, self.guesses.get(key_of(name), CONSTANT)])

    def selected_at(self, place: Place) -> "Star":
        return replace(self, place=place)


@dataclass(eq=False)
class Relation:
    """Ordered columns, and in `rows` the uses that decide which rows there are."""

    columns: Sequence[Column | Star]
    rows: Value = CONSTANT

    @cached_property
    def stars(self) -> list[Star]:
        return [column for column in self.columns if isinstance(column, Star)]

    @cached_property
    def leading(self) -> list[Column]:
        """The columns whose positions are known: those before the first star."""
        end = self.columns.index(self.stars[0]) if self.stars else len(self.columns)
        return [column for column in self.columns[:end] if isinstance(column, Column)]

    @cached_property
    def by_name(self) -> dict[str, list[Column]]:
        index: dict[str, list[Column]] = {}
        for column in self.columns:
            if isinstance(column, Column) and column.name:
                index.setdefault(key_of(column.name), []).append(column)
        return index

    def candidates(self, name: Name) -> list[Value]:
        """What each unexpanded star would give for the name."""
        return [star.value(name) for star in self.stars if key_of(name) not in star.hidden]

    def without(self, keys: Iterable[str]) -> list[Column | Star]:
        dropped = frozenset(keys)
        return [
            replace(column, hidden=column.hidden | dropped) if isinstance(column, Star) else column
            for column in self.columns
            if isinstance(column, Star) or not column.name or key_of(column.name) not in dropped
        ]
