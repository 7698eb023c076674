"""Stages whose work the export does not hold: code, commands, rule sets and types that have no rule."""

from __future__ import annotations

from collections.abc import Mapping as Table
from dataclasses import dataclass, field

from catalog.refs import Ref
from ingest.sources.datastage.links import Column, Link, Unseen
from ingest.sources.datastage.stages.mapping import Made, Mapping, tie_to_every_input
from ingest.sources.datastage.stages.settings import Settings
from ingest.sources.datastage.tracing import REVIEW, StageTrace
from lineage.vocabulary import Cause


def let_anything_out(trace: StageTrace, link: Link) -> None:
    """The stage may add columns of its own. A gap must stand on the link, to explain them."""

    def supply(name: str) -> Column:
        return link.column(name) or trace.add_column(link, name)

    # Whether a column passed the stage or began in it cannot be told, so none is looked for upstream.
    if link.propagates:
        link.unseen = [Unseen(tuple(dict.fromkeys([link.ref, *link.undeclared])), supply)]


@dataclass
class Guesses:
    """The output columns that nothing explains."""

    trace: StageTrace
    columns: list[Ref] = field(default_factory=list)

    def tie(self, column: Column) -> None:
        self.columns.append(column.ref)
        tie_to_every_input(self.trace, column)

    def report(self, message: str, subject: str = "") -> None:
        trace, stage = self.trace, self.trace.stage
        if self.columns and stage.inputs:
            message += " Columns that no name or derivation explains are tied to every input."
        unsure = [*self.columns, *(link.ref for link in stage.outputs if link.propagates)]
        inputs = [ref for link in stage.inputs for ref in (link.ref, *link.undeclared)]
        trace.gap(
            Cause.OPAQUE_STEP, subject or stage.type, message, REVIEW, stage.record.line, unsure, inputs
        )
        for link in stage.outputs:
            let_anything_out(trace, link)


def trace_unknown(
    trace: StageTrace, reason: str = "", subject: str = "", made: dict[str, Made] | None = None
) -> None:
    """Uses what derivations there are; other columns go by name, else to every input."""
    stage, guesses = trace.stage, Guesses(trace)
    # A name alone is no proof here, so columns that are matched by it are in the gap too, and are not
    # looked for in a source that may not have them.
    for column in (column for link in stage.outputs for column in link.declared):
        uses = trace.uses(column.record.get("Derivation").strip())
        if not (uses.is_understood and uses.sources) and column.name not in (made or {}):
            guesses.columns.append(column.ref)
    Mapping(trace, made or {}, unites=True, otherwise=guesses.tie, searches=False).apply()
    reason = reason or f"stages of type {stage.type} are not traced"
    guesses.report(f"{reason}, so what it reads, writes and filters on is unknown.", subject)


@dataclass(frozen=True)
class Opaque:
    """Shows the settings that say what the stage runs. The first of them names its gap."""

    runs: str
    shown: Table[str, tuple[str, ...]]
    # How the names of the columns that the stage itself generates begin.
    generated: tuple[str, ...] = ()

    def __call__(self, trace: StageTrace) -> None:
        stage = trace.stage
        pins = [*(link.output_pin for link in stage.outputs), *(link.pin_in for link in stage.inputs)]
        settings = Settings(trace, *pins)
        found = {label: settings.get(*places) for label, places in self.shown.items()}
        for label, value in found.items():
            trace.show(label, value)
        name = next(iter(found.values()), "")
        made = {
            column.name: Made(column.name)
            for link in stage.outputs
            for column in link.declared
            if column.name.startswith(self.generated) and not trace.named(column.name)
        }
        trace_unknown(trace, f"it runs {f'{self.runs} {name}'.strip()}, which is not traced", name, made)
