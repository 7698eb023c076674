"""How the columns of a stage's outputs come from its inputs: declared, made here, or propagated."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ingest.sources.datastage.links import Column, Link, Unseen
from ingest.sources.datastage.tracing import CORRECT, DECLARE, StageTrace
from lineage.vocabulary import Cause, Certainty

# In Generate(ID) and the like, the argument is not an input.
_MADE_UP = re.compile(r"(?:Generate|GenerateKey|RecCount)\(.*\)", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"(?:[\w$#]+\.)?([\w$#]+)")
_ERROR_WORDS = ("errorcode", "errortext", "sqlcode", "sqlstate")


class Made(NamedTuple):
    """A column that the stage's own settings make. With no sources, it is generated."""

    expression: str
    sources: Sequence[Column] = ()
    certainty: Certainty = Certainty.EXACT
    # Inputs that hold more of its sources than are known.
    unsure: Sequence[Link] = ()


class Way(NamedTuple):
    """How one input's columns pass a stage when nothing maps them."""

    link: Link
    dropped: frozenset[str] = frozenset()
    # If given, no other column passes.
    kept: frozenset[str] | None = None
    renamed: Callable[[str], str] | None = None

    def passes(self, name: str) -> bool:
        name = name.casefold()
        return name not in self.dropped and (self.kept is None or name in self.kept)


def folded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.casefold() for name in names)


def made_from(
    trace: StageTrace, expression: str, names: Collection[str], links: Sequence[Link] | None = None
) -> Made:
    """Made from the columns of these names, on each input."""
    links = trace.stage.inputs if links is None else links
    found = [(link, link.need(name)) for name in names for link in links]
    unsure = [link for link, column in found if column is None] if names else links
    return Made(expression, [column for _, column in found if column], unsure=unsure)


def made_from_all(expression: str, links: Sequence[Link], but: Collection[str] = ()) -> Made:
    left_out = folded(but)
    sources = [column for link in links for column in link.columns if column.name.casefold() not in left_out]
    return Made(expression, sources, unsure=[link for link in links if link.unseen or not link.columns])


def plain_name(column: Column) -> str:
    """The column that its derivation merely names, or else its own name."""
    match = _PLAIN_NAME.fullmatch(column.record.get("Derivation").strip())
    return match[1] if match else column.name


@dataclass
class Mapping:
    trace: StageTrace
    made: dict[str, Made] = field(default_factory=dict)
    # By default every input passes whole. Where two have a column of one name, the first wins.
    ways: Sequence[Way] | None = None
    # The inputs are alike, as a Funnel's are, so that a column comes from all of them.
    unites: bool = False
    # How sure a declared column is that goes by its name alone.
    by_name_is: Certainty = Certainty.INFERRED
    # The inputs whose rows the reject links carry, in link order. By default, the streams.
    rejected: Sequence[Link] | None = None
    # Takes the declared columns that nothing explains, which are otherwise gaps.
    otherwise: Callable[[Column], None] | None = None
    # Whether a column that no input declares may be looked for among those that travel unseen.
    searches: bool = True

    def __post_init__(self) -> None:
        self.made = {self.trace.expand(name): made for name, made in self.made.items() if name}
        self._named = {name.casefold(): made for name, made in self.made.items()}
        self._called = {made.expression.casefold(): made for made in self.made.values()}

    def apply(self, outputs: Sequence[Link] | None = None) -> None:
        for link in self.trace.stage.outputs if outputs is None else outputs:
            for column in link.declared:
                self._map(link, column)
            self.pass_on(link)

    def _ways(self, output: Link) -> Sequence[Way]:
        stage = self.trace.stage
        streams = [link for link in stage.inputs if link.kind != "reference"]
        if output.kind == "reject":
            place = [link for link in stage.outputs if link.kind == "reject"].index(output)
            own = self.rejected[place : place + 1] if self.rejected else ()
            return [Way(link) for link in own or streams]
        if self.ways is not None:
            return self.ways
        references = [link for link in stage.inputs if link.kind == "reference"]
        return [*map(Way, streams), *(Way(link, folded(c.name for c in link.keyed)) for link in references)]

    def _map(self, link: Link, column: Column) -> None:
        trace, derivation = self.trace, column.record.text("Derivation")
        text, name = derivation.value.strip(), plain_name(column)
        # The Designer does not keep a reject link's derivations up to date.
        doubts = self.otherwise or (link.kind == "reject" and text.endswith(f".{column.name}"))
        if self.unites and self.searches:
            for way in self._ways(link):
                way.link.need(name)
        if text.endswith(")") and _MADE_UP.fullmatch(text):
            trace.analysis.origin(column.ref, trace.scope, derivation.line, "generated", text)
        elif made := self._made_for(link, name, text):
            self._make(made, column, derivation.line if text else column.record.line)
        elif text and (not doubts or self._is_traceable(text)):
            trace.derive(column.ref, derivation)
        else:
            self.by_name(link, column)

    def _made_for(self, link: Link, name: str, derivation: str) -> Made | None:
        if not self.made or link.kind == "reject":
            return None
        if derivation and not _PLAIN_NAME.fullmatch(derivation):
            if made := self._called.get(derivation.casefold()):
                return made
            if self._is_traceable(derivation):
                return None
        return self._named.get(name.casefold())

    def _is_traceable(self, derivation: str) -> bool:
        uses = self.trace.uses(derivation)
        return uses.is_understood and bool(uses.sources)

    def _make(self, made: Made, column: Column, line: int) -> None:
        trace = self.trace
        for source in made.sources:
            trace.analysis.direct(source.ref, column.ref, trace.scope, line, made.expression, made.certainty)
        if made.unsure:
            names = ", ".join(dict.fromkeys(link.name for link in made.unsure))
            message = f"{column.name} is made from columns that {names} does not declare."
            ends = [ref for link in made.unsure for ref in link.undeclared]
            trace.gap(Cause.UNDECLARED_COLUMNS, column.name, message, DECLARE, line, [column.ref], ends)
        elif not made.sources:
            trace.analysis.origin(column.ref, trace.scope, line, "generated", made.expression)

    def by_name(self, link: Link, column: Column) -> None:
        """A column with no derivation takes the Designer's note of its sources, else its namesake."""
        trace, line = self.trace, column.record.line
        note = column.record.text("SourceColumn")
        names = [name for name in note.value.split(";") if name.strip()]
        if names and all(trace.uses(name).is_understood for name in names):
            for name in names:
                trace.derive(column.ref, note._replace(value=name))
            return
        ways = [way for way in self._ways(link) if way.passes(column.name)]
        look = trace.find if self.searches else trace.named
        sources = look(column.name, [way.link for way in ways if not way.renamed]) or [
            source
            for way in ways
            for source in (way.link.columns if way.renamed else ())
            if way.renamed and way.renamed(source.name).casefold() == column.name.casefold()
        ]
        for source in sources if self.unites else sources[:1]:
            trace.analysis.direct(source.ref, column.ref, trace.scope, line, "", self.by_name_is)
        if sources:
            return
        if self.otherwise:
            self.otherwise(column)
            return
        message = f"{link.name}.{column.name} has no derivation, and no input declares a column of that name."
        origins = [ref for way in ways for ref in way.link.undeclared]
        cause, fix = (Cause.UNDECLARED_COLUMNS, DECLARE) if origins else (Cause.UNKNOWN_COLUMN, CORRECT)
        trace.gap(cause, column.name, message, fix, line, [column.ref], origins)

    def pass_on(self, output: Link) -> None:
        """Passes the rows and, where the link propagates, the columns that it does not declare."""
        trace = self.trace
        for link in trace.stage.inputs:
            trace.analysis.rows(link.ref, output.ref, trace.scope, output.line)
        if not output.propagates:
            return
        is_reject = output.kind == "reject"
        # An empty reject link has its input's columns by definition.
        certainty = Certainty.EXACT if is_reject and not output.declared else Certainty.INFERRED
        made = {} if is_reject else self.made
        # Mapping a column to a new name renames it. Only a Transformer makes a copy.
        mapped = folded(() if trace.is_transformer else map(plain_name, output.declared))
        taken = mapped | folded([*made, *(column.name for column in output.declared)])
        ways = self._ways(output)
        for name, recipe in made.items():
            if (
                name.casefold() not in mapped
                and not output.column(name)
                and not self._is_called(recipe, output)
            ):
                weakened = recipe._replace(certainty=max(recipe.certainty, Certainty.INFERRED))
                self._make(weakened, trace.add_column(output, name), output.line)
        for way in ways:
            way.link.follow(partial(self._carry, way, output, taken, certainty))
        self._pass_unseen(ways, output, taken)

    @staticmethod
    def _is_called(made: Made, output: Link) -> bool:
        called = made.expression.casefold()
        return bool(called) and any(c.record.get("Derivation").casefold() == called for c in output.declared)

    def _carry(
        self, way: Way, output: Link, taken: frozenset[str], certainty: Certainty, source: Column
    ) -> None:
        name = way.renamed(source.name) if way.renamed else source.name
        column = output.column(name)
        if not way.passes(source.name) or name.casefold() in taken or (column and not self.unites):
            return
        column = column or self.trace.add_column(output, name, source)
        self.trace.analysis.direct(source.ref, column.ref, self.trace.scope, output.line, "", certainty)
        for other in self._ways(output) if self.unites and self.searches and not way.renamed else ():
            other.link.need(name)

    def _pass_unseen(self, ways: Sequence[Way], output: Link, taken: frozenset[str]) -> None:
        passing: dict[object, Unseen] = {}
        for way in (way for way in ways if way.kept is None):
            for unseen in way.link.unseen:
                dropped = unseen.dropped | way.dropped | taken
                supply = None if way.renamed else unseen.supply
                # Branches of one source that meet again are still one source.
                if before := passing.get(unseen.origins):
                    dropped &= before.dropped
                passing[unseen.origins] = Unseen(unseen.origins, supply, dropped)
        output.unseen += passing.values()
        if self.unites and self.searches and len(output.unseen) > 1:
            origins = tuple(dict.fromkeys(output.undeclared))
            output.unseen = [Unseen(origins, lambda name: [way.link.need(name) for way in ways], taken)]


def tie_to_every_input(trace: StageTrace, column: Column) -> None:
    for source in (source for link in trace.stage.inputs for source in link.columns):
        trace.analysis.direct(source.ref, column.ref, trace.scope, column.record.line, "", Certainty.ASSUMED)


def trace_write_rejects(trace: StageTrace, links: Sequence[Link]) -> None:
    """Rows that could not be written leave as they came, with the error's code and text."""

    def unexplained(column: Column) -> None:
        tie_to_every_input(trace, column)
        message = f"the reject column {column.name} matches no input column."
        trace.gap(Cause.UNKNOWN_COLUMN, column.name, message, DECLARE, column.record.line, [column.ref])

    mapping = Mapping(trace, otherwise=unexplained, rejected=trace.stage.inputs)
    for link in links:
        for column in link.declared:
            if any(word in column.name.lower() for word in _ERROR_WORDS) and not trace.named(column.name):
                trace.analysis.origin(column.ref, trace.scope, column.record.line, "generated", column.name)
            else:
                mapping.by_name(link, column)
        mapping.pass_on(link)
