"""A reject link carries the rows of one input as they came, and often does not declare their columns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ingest.sources.datastage.links import Link
from ingest.sources.datastage.model import Stage
from ingest.sources.datastage.records import ImpliedRecord

# For each type of stage, the inputs whose rows its reject links carry, in link order.
_REJECTED: dict[str, Callable[[list[Link]], list[Link]]] = {
    "PxLookup": lambda inputs: [link for link in inputs if link.kind != "reference"],
    "PxMerge": lambda inputs: inputs[1:],
    "PxFilter": lambda inputs: inputs,
}


def declare_reject_columns(stage: Stage) -> None:
    rejected = _REJECTED[stage.type](stage.inputs) if stage.type in _REJECTED else []
    rejects = [link for link in stage.outputs if link.kind == "reject"]
    for reject, source in zip(rejects, rejected, strict=False):
        reject.columns = reject.columns or [
            replace(
                column,
                ref=reject.ref.child("stage_column", column.name, column.name),
                record=ImpliedRecord(reject.line, {"Derivation": f"{source.name}.{column.name}"}),
            )
            for column in source.columns
        ]
