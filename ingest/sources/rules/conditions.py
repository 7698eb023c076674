"""Parses a condition into comparisons. AND and OR rank alike, and are taken from left to right."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from catalog.limits import DEEPEST_CONDITION, MOST_ALTERNATIVES, MOST_COMPARISONS

SOURCE, TARGET = SIDES = ("source", "target")
PARAMETER = re.compile(r"\$\{([^{}]+)\}")
_NAME = r'(?:\w+|"[^"]+")'
_TOKEN = re.compile(
    rf"(?P<text>'(?:[^']|'')*+')|(?P<bare>{PARAMETER.pattern}|-?\d+(?:\.\d+)?(?![\w.]))"
    rf"|(?P<name>{_NAME}(?:\.{_NAME})*+)|!=|<>|\S"
)
_OPERATORS = {"=": "=", "!=": "!=", "<>": "!="}


class BadCondition(Exception):
    """The message follows "The condition"."""


class Reference(NamedTuple):
    # Empty in an element's condition.
    side: str
    parents: int
    attribute: str

    def __str__(self) -> str:
        name = self.attribute if re.fullmatch(r"\w+", self.attribute) else f'"{self.attribute}"'
        return ".".join([*filter(None, [self.side]), *["parent"] * self.parents, name])


class Comparison(NamedTuple):
    left: Reference
    is_equal: bool
    # None stands for NULL.
    right: Reference | str | None

    def __str__(self) -> str:
        if self.right is None:
            return f"{self.left} IS {'' if self.is_equal else 'NOT '}NULL"
        right = "'" + self.right.replace("'", "''") + "'" if isinstance(self.right, str) else self.right
        return f"{self.left} {'=' if self.is_equal else '!='} {right}"


class Group(NamedTuple):
    operator: str
    parts: tuple[Condition, ...]
    depth: int

    def __str__(self) -> str:
        return f" {self.operator} ".join(f"({it})" if isinstance(it, Group) else str(it) for it in self.parts)


Condition = Comparison | Group


def parse_condition(text: str, is_link: bool, fill: Callable[[str], str] = str) -> Condition:
    """`fill` puts parameters into each text once it is parsed, so that a value can only be a value."""
    condition = _Parser(text, is_link, fill).whole()
    if is_link:
        if len(sides_of(condition)) < len(SIDES):
            raise BadCondition("must mention both the source and the target")
        alternatives(condition)
    return condition


def references(condition: Condition) -> Iterator[Reference]:
    if isinstance(condition, Group):
        for part in condition.parts:
            yield from references(part)
    else:
        yield from (it for it in (condition.left, condition.right) if isinstance(it, Reference))


def sides_of(condition: Condition) -> set[str]:
    return {it.side for it in references(condition)}


def alternatives(condition: Condition) -> list[list[Condition]]:
    """The condition as an OR of ANDs, each of which is one join. What concerns one side stays whole."""
    if isinstance(condition, Comparison) or len(sides_of(condition)) == 1:
        return [[condition]]
    is_or = condition.operator == "OR"
    found: list[list[Condition]] = [] if is_or else [[]]
    for ways in map(alternatives, condition.parts):
        found = found + ways if is_or else [before + way for before in found for way in ways]
        if len(found) > MOST_ALTERNATIVES:
            raise BadCondition(f"can be met in more than {MOST_ALTERNATIVES} ways. Split the rule")
    return found


class _Parser:
    def __init__(self, text: str, is_link: bool, fill: Callable[[str], str]) -> None:
        self._tokens, self._is_link, self._fill = _TOKEN.finditer(text), is_link, fill
        self._token = next(self._tokens, None)
        self._comparisons = 0

    def whole(self) -> Condition:
        condition = self._expression(0)
        if self._token:
            raise self._expected("AND or OR")
        return condition

    def _expression(self, brackets: int) -> Condition:
        condition = self._test(brackets)
        while operator := self._take("AND", "OR"):
            parts = _parts(condition, operator) + _parts(self._test(brackets), operator)
            depth = 1 + max((it.depth for it in parts if isinstance(it, Group)), default=0)
            condition = Group(operator, parts, _within_depth(depth))
        return condition

    def _test(self, brackets: int) -> Condition:
        if not self._take("("):
            return self._comparison()
        condition = self._expression(_within_depth(brackets + 1))
        if not self._take(")"):
            raise self._expected("AND, OR or )")
        return condition

    def _comparison(self) -> Comparison:
        self._comparisons += 1
        if self._comparisons > MOST_COMPARISONS:
            raise BadCondition(f"has more than {MOST_COMPARISONS:,} comparisons. Split the rule")
        left, right = self._operand(), None
        if self._take("IS"):
            is_equal = not self._take("NOT")
            if not self._take("NULL"):
                raise self._expected("NULL")
        elif operator := self._take(*_OPERATORS):
            is_equal, right = _OPERATORS[operator] == "=", self._operand()
        else:
            raise self._expected("=, !=, IS NULL or IS NOT NULL")
        if isinstance(right, Reference) and (isinstance(left, str) or right.side == SOURCE):
            left, right = right, left
        if isinstance(left, str):
            raise BadCondition("has a comparison with no attribute in it")
        return Comparison(left, is_equal, right)

    def _operand(self) -> Reference | str:
        token = self._token
        if not token or not token.lastgroup or token[0].upper() in ("AND", "OR", "NOT", "NULL"):
            raise self._expected("an attribute or a 'text'")
        self._token = next(self._tokens, None)
        if token["name"]:
            return self._reference(token[0])
        return self._fill(token["bare"] or token[0][1:-1].replace("''", "'"))

    def _reference(self, spelled: str) -> Reference:
        *steps, attribute = re.findall(_NAME, spelled)
        steps = [it.casefold() for it in steps]
        side = steps.pop(0) if self._is_link and steps and steps[0] in SIDES else ""
        if set(steps) - {"parent"} or (self._is_link and not side):
            example = "source.Name or target.parent.Name" if self._is_link else "Name or parent.Name"
            raise BadCondition(f"names {spelled[:80]}, where it takes the like of {example}, or a 'text'")
        return Reference(side, _within_depth(len(steps)), attribute.strip('"'))

    def _take(self, *words: str) -> str:
        if not self._token or (word := self._token[0].upper()) not in words:
            return ""
        self._token = next(self._tokens, None)
        return word

    def _expected(self, wanted: str) -> BadCondition:
        if not self._token:
            return BadCondition(f"ends where it needs {wanted}")
        found = "a quote that is not closed" if self._token[0] in "'\"" else self._token[0][:40]
        return BadCondition(f"needs {wanted} at character {self._token.start() + 1}, but has {found}")


def _parts(condition: Condition, operator: str) -> tuple[Condition, ...]:
    if isinstance(condition, Group) and condition.operator == operator:
        return condition.parts
    return (condition,)


def _within_depth(depth: int) -> int:
    if depth > DEEPEST_CONDITION:
        raise BadCondition(f"is nested more than {DEEPEST_CONDITION} deep")
    return depth
