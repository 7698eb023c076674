"""The value files of a parameter set."""

from __future__ import annotations

import re

from ingest.sources.datastage.records import Record

# The engine's value and subvalue marks, as Unicode and in its private-use block.
FILE_MARKS, PAIR_MARKS = "\ufffd\uf8fd", "\ufffc\uf8fc"


def value_files(record: Record) -> dict[str, dict[str, str]]:
    """Each file's values by member name. A member that a file leaves out is absent."""
    files = unpack(record.get("ParamValues"))
    for entry in record.collection("ParamValues"):
        files[entry.get("ValueName") or entry.get("Name")] = entry.get("Values").split("\n")
    return {
        name: {key.strip(): value.rstrip("\r") for key, is_pair, value in map(_split, pairs) if is_pair}
        for name, pairs in files.items()
        if name
    }


def unpack(packed: str) -> dict[str, list[str]]:
    """The `name=value` pairs of each file, from the one value in which the repository keeps them all."""
    files = (re.split(f"[{PAIR_MARKS}]", file) for file in re.split(f"[{FILE_MARKS}]", packed))
    return {name.strip(): pairs for name, *pairs in files if pairs}


def _split(pair: str) -> tuple[str, str, str]:
    return pair.partition("=")
