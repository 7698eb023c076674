"""The stored form of a universe or a reply: an indented list that people can read, and evidence can cite."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x85\u2028\u2029\ud800-\udfff]")


@dataclass
class Entry:
    label: str
    value: str = ""
    children: list[Entry] = field(default_factory=list)
    line: int = 1

    @classmethod
    def of(cls, label: str, value: str = "", /, *children: Entry, **details: str) -> Entry:
        return cls(label, value, [*(cls(name, it) for name, it in details.items() if it.strip()), *children])

    def __getitem__(self, label: str) -> str:
        return self.first(label).value

    def first(self, label: str) -> Entry:
        """An empty one if there is none."""
        return next(iter(self.all(label)), Entry(label, line=self.line))

    def all(self, *labels: str) -> list[Entry]:
        return [it for it in self.children if it.label in labels]

    def walk(self) -> Iterator[Entry]:
        waiting = [self]
        while waiting:
            yield (entry := waiting.pop())
            waiting += reversed(entry.children)

    def anywhere(self, *labels: str) -> list[Entry]:
        return [it for it in self.walk() if it.label in labels]

    def as_text(self, indent: str = "") -> str:
        value = _CONTROL.sub(" ", re.sub(r"\r\n?", "\n", self.value)).strip().replace("\n", f"\n{indent}  | ")
        below = "".join(it.as_text(f"{indent}  ") for it in self.children)
        return f"{indent}{self.label}:{' ' * bool(value)}{value}\n{below}"

    @classmethod
    def from_text(cls, text: str) -> Entry:
        path: list[Entry] = []
        for number, (indent, line, more) in enumerate(re.findall(r"( *)(.+)((?:\n *\| .*)*)", text)):
            label, _, value = line.partition(":")
            start = path[-1].line + path[-1].value.count("\n") + 1 if number else 1
            entry = cls(label, value[1:] + re.sub(r"\n *\| ", "\n", more), line=start)
            del path[len(indent) // 2 :]
            if path:
                path[-1].children.append(entry)
            path.append(entry)
        return path[0]
