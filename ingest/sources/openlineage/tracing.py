"""Turns the account of a run into edges, and into gaps where it says too little."""

from __future__ import annotations

from collections.abc import Iterable

from catalog.limits import MOST_DATASET_PAIRS
from catalog.refs import Ref
from ingest.analysis import Analysis, Flow, Scope
from ingest.sources.openlineage.datasets import LINE, Datasets
from ingest.sources.openlineage.events import Link
from ingest.sources.openlineage.standing import Account
from lineage.vocabulary import Basis, Cause, Certainty, Kind

CERTAINTIES = {it.word: it for it in Certainty}
MOST_NAMED = 5
_FIX = "Have the job's OpenLineage integration send column lineage, or list the links in a mapping document."


class Tracer:
    def __init__(self, analysis: Analysis, datasets: Datasets, job: Ref | None, is_exported: bool) -> None:
        """With no job, the account is of a dataset alone, which makes its own edges as a view does."""
        self._analysis, self._datasets, self._job, self._is_exported = analysis, datasets, job, is_exported
        self._read: set[Ref] = set()

    def trace(self, account: Account) -> None:
        datasets = self._datasets
        for dataset in (*account.inputs.values(), *account.outputs.values()):
            datasets.learn_symlinks(dataset)
        # A reader may see only some of the columns.
        for told, defines in ((account.inputs, False), (account.outputs, not self._is_exported)):
            for dataset in told.values():
                datasets.describe(dataset, defines)
        inputs = list(dict.fromkeys(datasets.store(*it["name"]) for it in account.inputs.values()))
        outputs: dict[Ref, list[Link]] = {}
        columns: dict[Ref, list[str]] = {}
        for output in account.outputs.values():
            store = datasets.store(*output["name"])
            outputs.setdefault(store, []).extend(map(Link._make, output.get("links", ())))
            columns.setdefault(store, []).extend(it["name"] for it in output.get("columns", ()))
        for store, links in outputs.items():
            for link in links:
                self._follow(link, store)
        if self._job is None:
            return
        if not self._is_exported:
            self._assume_the_rest(inputs, outputs, columns)
        for store in inputs:
            if store not in self._read:
                self._analysis.add(Flow(store, self._job, Kind.READS, self._scope(store), LINE))
        for trouble in account.troubles:
            message, fix = f"its producer reports: {trouble}", "Mend what the producer could not read."
            self._gap(Cause.OPAQUE_STEP, message, [*outputs, self._job], inputs, fix)

    def _scope(self, output: Ref) -> Scope:
        return Scope(self._job or output, basis=Basis.BOTH)

    def _follow(self, link: Link, output: Ref) -> None:
        scope, target = self._scope(output), self._datasets.end(output, link.into)
        if link.kind == "origin":
            self._analysis.origin(target, scope, LINE, link.role, link.expression)
            return
        store = self._datasets.store(link.namespace, link.name)
        source, kind = self._datasets.end(store, link.field), Kind[link.kind.upper()]
        certainty = CERTAINTIES.get(link.certainty, Certainty.EXACT if link.field else Certainty.ASSUMED)
        self._analysis.add(Flow(source, target, kind, scope, LINE, certainty, link.expression, link.role))
        self._read.add(store)
        if store != output:
            self._analysis.rows(store, output, scope, LINE)

    def _assume_the_rest(
        self, inputs: list[Ref], outputs: dict[Ref, list[Link]], columns: dict[Ref, list[str]]
    ) -> None:
        unused = [it for it in inputs if it not in self._read]
        is_small = len(inputs) * len(outputs) <= MOST_DATASET_PAIRS
        for store, links in outputs.items():
            traced = {link.into.casefold() for link in links if link.kind != "indirect"}
            # An input that no column comes from can still decide the rows.
            kind, sources = (Kind.ROWS, unused) if traced else (Kind.DIRECT, inputs)
            for source in sources if is_small else ():
                if source != store:
                    self._analysis.add(Flow(source, store, kind, self._scope(store), LINE, Certainty.ASSUMED))
                    self._read.add(source)
            if not traced and set(inputs) <= {store}:
                # Without an edge, no page would list the job as the writer.
                self._analysis.origin(store, self._scope(store), LINE, "unknown", "")
            if traced and (untraced := [it for it in columns[store] if it.casefold() not in traced]):
                names = ", ".join(untraced[:MOST_NAMED]) + " and others" * (len(untraced) > MOST_NAMED)
                ends = [self._datasets.end(store, it) for it in untraced]
                message = f"its events name no source for {names} in {store.name}."
                self._gap(Cause.UNDECLARED_COLUMNS, message, ends, inputs if is_small else ())
            elif not traced:
                lack = "which columns go into" if inputs else "what is read to write"
                message = f"its events do not say {lack} {store.name}."
                self._gap(Cause.UNDECLARED_COLUMNS, message, [store], inputs if is_small else ())
        if not is_small:
            message = "it has too many inputs and outputs to join each to each."
            self._gap(Cause.UNDECLARED_COLUMNS, message, outputs, inputs)
        elif unused and outputs and all(outputs.values()):
            message = "its column lineage leaves out some of its inputs."
            self._gap(Cause.UNDECLARED_COLUMNS, message, (), [it for it in unused if it not in outputs])

    def _gap(
        self, cause: Cause, message: str, written: Iterable[Ref], read: Iterable[Ref], fix: str = _FIX
    ) -> None:
        if self._job and (written or read):
            # One integration sends the events of a namespace, so its gaps close together.
            subject = f"OpenLineage events of {self._job.path[0]}"
            self._analysis.gap(
                cause, subject, f"{self._job.name}: {message}", fix, self._job, LINE, written, read
            )
