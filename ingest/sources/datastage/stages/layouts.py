"""Text and hashed files hold no column names, so a reader meets their writers by position."""

from __future__ import annotations

import re
from collections.abc import Sequence

from catalog.refs import Ref
from ingest.sources.datastage.links import Column, Link, is_key
from ingest.sources.datastage.parameters import PLACEHOLDER
from ingest.sources.datastage.stages import stores
from ingest.sources.datastage.tracing import CORRECT, StageTrace
from lineage.vocabulary import Cause, Certainty

_HASHED = "CHashedFileStage"
POSITIONAL = ("PxSequentialFile", "CSeqFileStage", _HASHED)


def publish_layout(trace: StageTrace, link: Link, file: Ref) -> None:
    # A writer whose columns are not all known has an empty layout.
    names = [] if link.unseen else [column.name for column in _as_stored(trace, link.columns)]
    trace.analysis.publish(_topic(file), names, derived=link.propagates, is_lineage=True)


def read_fields(trace: StageTrace, file: Ref, link: Link, columns: Sequence[Column]) -> None:
    """By name, unless the jobs that write the file all put something else in a column's place."""
    own_layout = [column.name for column in _as_stored(trace, columns)]
    layouts: list[list[str]] = trace.job.context.ask(_topic(file), usual=own_layout)
    # Jobs that leave a file's own name to a parameter need not mean the same file.
    if not layouts or not all(layouts) or PLACEHOLDER.search(re.split(r"[/\\]", file.name)[-1]):
        stores.read_columns(trace, file, link, columns)
        return
    written = {name.casefold() for layout in layouts for name in layout}
    aligned = [layout for layout in layouts if len(layout) == len(columns)]
    for index, column in enumerate(_as_stored(trace, columns)):
        own, line = column.name.casefold(), column.record.line
        names = [layout[index] for layout in aligned]
        if not names and len(columns) == 1 and own not in written and trace.stage.type != _HASHED:
            # It takes each line whole.
            names = [name for layout in layouts for name in layout]
        if names and own not in map(str.casefold, names):
            for name in dict.fromkeys(names):
                source = trace.job.resolver.column(file, name)
                trace.analysis.direct(source, column.ref, trace.scope, line, "", Certainty.INFERRED)
            continue
        stores.read_columns(trace, file, link, [column])
        if own not in written:
            message = f"the jobs that write {file.name} give it other columns, and none named {column.name}."
            trace.gap(Cause.UNKNOWN_COLUMN, file.name, message, CORRECT, line, [column.ref], [file])


def _as_stored(trace: StageTrace, columns: Sequence[Column]) -> Sequence[Column]:
    """A hashed file keeps its keys apart from its other fields."""
    return sorted(columns, key=lambda it: not is_key(it.record)) if trace.stage.type == _HASHED else columns


def _topic(file: Ref) -> str:
    return f"layouts of {file.key}"
