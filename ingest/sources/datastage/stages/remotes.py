"""Stages that read and write somewhere else: object stores, FTP servers and message queues."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from catalog.refs import Ref
from ingest.sources.datastage.links import Link
from ingest.sources.datastage.stages import stores
from ingest.sources.datastage.stages.databases import split_links
from ingest.sources.datastage.stages.mapping import trace_write_rejects
from ingest.sources.datastage.stages.opaque import let_anything_out
from ingest.sources.datastage.stages.settings import Settings
from ingest.sources.datastage.tracing import REVIEW, StageTrace
from lineage.vocabulary import Cause, Certainty

_URI = re.compile(r"\w+://(?:[^/]*@)?([^/:]+)(?::[^/]*)?/?(/.*)")


def _each_end(
    trace: StageTrace, locate: Callable[[Settings, bool], list[Ref]]
) -> list[tuple[Link, Ref, bool]]:
    """Each link with each thing that it reads or writes, and whether it writes. Traces the rows."""
    reading, rejects = split_links(trace)
    ends = []
    for link in (*trace.stage.inputs, *reading):
        writes = link in trace.stage.inputs
        settings = Settings(trace, link.pin_in if writes else link.output_pin)
        found = locate(settings, writes) if writes or link.kind != "reject" else []
        for store in found:
            if writes:
                stores.write_rows(trace, link, store, settings.line)
            else:
                stores.read_rows(trace, store, link, settings.line)
            ends.append((link, store, writes))
        if not found:
            message = f"the export does not say where {link.name} {'goes' if writes else 'comes from'}."
            anchors = ([], [link.ref, *link.undeclared]) if writes else ([link.ref], [])
            trace.gap(Cause.OPAQUE_STEP, trace.stage.type, message, REVIEW, settings.line, *anchors)
            if not writes:
                let_anything_out(trace, link)
    trace_write_rejects(trace, rejects)
    return ends


@dataclass(frozen=True)
class RemoteFiles:
    """Each field lists the settings that may give it. `{end}` in one stands for Source or Target."""

    host: tuple[str, ...]
    name: tuple[str, ...]
    folder: tuple[str, ...] = ()

    def __call__(self, trace: StageTrace) -> None:
        for link, file, writes in _each_end(trace, lambda *end: self._files(trace, *end)):
            if writes:
                stores.write_columns(trace, link, file)
                continue
            stores.read_columns(trace, file, link, link.declared)
            if link.propagates:
                stores.read_undeclared(trace, [file], link)
            if re.search(r"[*?]", file.name):
                message = f"it reads every file that fits {file.name}, and those are not joined to it."
                trace.gap(Cause.OPAQUE_STEP, "File pattern", message, REVIEW, link.line, [file])

    def _files(self, trace: StageTrace, settings: Settings, writes: bool) -> list[Ref]:
        def places(names: tuple[str, ...]) -> list[str]:
            return [name.format(end="Target" if writes else "Source") for name in names]

        host, folder = settings.get(*places(self.host)), settings.get(*places(self.folder))
        trace.show("User", settings.get("Connection/Username", "user", "USERID"))
        files = []
        for name, _ in settings.all(*places(self.name)):
            path = "/".join(filter(None, (folder.rstrip("/"), name.value.strip())))
            place, path = uri.groups() if (uri := _URI.fullmatch(path)) else (host or trace.job.engine, path)
            trace.show("Host", place)
            trace.show("File", path)
            file = trace.job.resolver.file(place, path, name.line)
            trace.report_parameters(place, "its host", name.line, [file], [file])
            files.append(trace.analysis.mention(file, name.line, kind="file"))
        return files


@dataclass(frozen=True)
class Queues:
    manager: tuple[str, ...]
    name: tuple[str, ...]
    # In lower case, the parts of a message that a column takes by having their name.
    parts: tuple[str, ...] = ()

    def __call__(self, trace: StageTrace) -> None:
        for link, queue, writes in _each_end(trace, lambda settings, _: self._queues(trace, settings)):
            for column in link.columns:
                # Writers and readers each name the message's body as they like.
                field = column.record.get("DataElement").rpartition(".")[2].lower()
                part = column.name.lower() if column.name.lower() in self.parts else field
                member = queue.child("field", "payload" if part in ("", "msgpayload") else part)
                source, target = (column.ref, member) if writes else (member, column.ref)
                certainty = Certainty.EXACT if field or len(link.columns) == 1 else Certainty.INFERRED
                trace.analysis.direct(source, target, trace.scope, column.record.line, "", certainty)
            if not link.columns or (writes and link.unseen):
                message = f"the columns that {link.name} exchanges with {queue.name} are not all declared."
                ends = ([queue], link.undeclared) if writes else ([link.ref], [queue])
                trace.gap(Cause.UNDECLARED_COLUMNS, queue.name, message, REVIEW, link.line, *ends)

    def _queues(self, trace: StageTrace, settings: Settings) -> list[Ref]:
        manager, names = settings.get(*self.manager), settings.text(*self.name)
        trace.show("Queue manager", manager)
        trace.show("Queue", names.value.strip())
        return [
            trace.job.resolver.queue(manager, name, names.line)
            for name in names.value.replace(",", " ").split()
        ]
