"""The spelling of DSX: blocks, escapes, long values and nested lists."""

import re
from collections.abc import Iterable, Mapping

Fields = Mapping[str, str | int | None]
"""The `Key "value"` lines of a block. A value of None leaves its key out."""

Entry = tuple[str, str] | tuple[str, str, Mapping[str, str]]
"""An item of a nested list: its name, its value and perhaps its children."""

_LONG_VALUE_MARK = "=+=+=+="
_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f]")


def block(kind: str, *parts: Iterable[str]) -> list[str]:
    """The lines of a block. A long value counts as one line, so its text is not indented."""
    return [f"BEGIN {kind}", *(f"   {line}" for part in parts for line in part), f"END {kind}"]


def fields(values: Fields) -> list[str]:
    return [f"{key} {_spell(str(value))}" for key, value in values.items() if value is not None]


def zeros(keys: str) -> dict[str, str]:
    """Designer settings that are nearly always off, given as one string of names."""
    return dict.fromkeys(keys.split(), "0")


def collection(name: str, item_class: str, items: Iterable[Fields]) -> list[str]:
    lines = [line for item in items for line in block("DSSUBRECORD", fields(item))]
    return [f'{name} "{item_class}"', *lines] if lines else []


def properties(values: Mapping[str, str]) -> list[str]:
    items = ({"Name": name, "Value": value or None} for name, value in values.items())
    return collection("Properties", "CCustomProperty", items)


def meta_bag(values: Mapping[str, str]) -> list[str]:
    items = ({"Owner": "APT", "Name": name, "Value": value} for name, value in values.items())
    return collection("MetaBag", "CMetaProperty", items)


def nested(*entries: Entry) -> str:
    """A list-valued property, such as `nested(("key", "ID", {"asc\\\\desc": "asc"}), ("key", "DAY"))`."""
    items = ["\x02\x020"]
    for entry in entries:
        items.append(f"\x03{entry[0]}\x02{entry[1]}\x020")
        if len(entry) == 3:
            items += [f"\x03\x03{name}\x02{value}\x020" for name, value in entry[2].items()]
    return "\x01".join(items)


def keys(*columns: str) -> str:
    """The `key` property of a Join, Sort, Aggregator and the like."""
    return nested(*(("key", column) for column in columns))


def _spell(value: str) -> str:
    text = _CONTROL_CHARACTER.sub(lambda match: f"\\({ord(match[0]):X})", value.replace("\\", "\\\\"))
    if "\n" in text:
        return f"{_LONG_VALUE_MARK}\n{text}\n{_LONG_VALUE_MARK}"
    return '"' + text.replace('"', '\\"') + '"'
