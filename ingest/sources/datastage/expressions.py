"""Parses Transformer expressions (DataStage BASIC) and the Filter stage's conditions."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<skip>\s+|/\*.*?\*/|;\s*(?:[*!][^\n]*|\Z))
    |(?P<string>"[^"]*"|'[^']*'|\\[^\\]*\\)
    |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?!\w))
    |(?P<parameter>\#[A-Za-z_$][\w$.]*\#)
    |(?P<system>@[\w.]+)
    |(?P<name>[\w$](?:[\w$.%]|\#[A-Za-z_]\w*\#(?=[\w.]))*(?:\#(?![\w$'"(]))?)
    |(?P<extraction><\d+(?:,\d+){0,2}>)
    |(?P<symbol>\*\*|<>|><|<=|>=|=<|=>|!=|==|\#>|\#<|[-+*/^:=\#<>&!()\[\],])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_LEVELS = (
    "and or & !",
    "= == # <> >< != < > <= >= =< => #> #< eq ne lt gt le ge match matches like between is",
    ": cat",
    "+ -",
    "* /",
    "** ^",
)
_POWER = {operator: power for power, level in enumerate(_LEVELS, 1) for operator in level.split()}
_COMPARISON, _SIGN = _POWER["="], _POWER["*"]
_RESERVED = {"then", "else", "and", "or"}


class Node(NamedTuple):
    """`kind` is string, number, parameter, system, name, call or operator."""

    kind: str
    text: str
    operands: tuple[Node, ...] = ()


class Expression(NamedTuple):
    """What an expression uses, each once and in the order written."""

    # Columns, variables and parameters: only the stage can tell them apart.
    names: tuple[str, ...]
    functions: tuple[str, ...]
    system_variables: tuple[str, ...]
    placeholders: tuple[str, ...]
    # None if it does not parse. `problem` then says why, and the rest comes from its tokens alone.
    tree: Node | None
    problem: str = ""


class _Unparsed(Exception):
    pass


@lru_cache(maxsize=8192)
def parse_expression(text: str) -> Expression:
    """
    >>> parse_expression('If sale.NET > 0 Then Trim(sale.CODE[1,2]) : "sale.X" Else Fallback').names
    ('sale.NET', 'sale.CODE', 'Fallback')
    """
    tokens = [Node(m.lastgroup or "", m[0]) for m in _TOKEN.finditer(text) if m.lastgroup != "skip"]
    tree, problem, nodes = None, "", tokens
    try:
        tree = _Parser(tokens).whole()
    except _Unparsed as error:
        problem = str(error)
    except RecursionError:
        problem = "it is nested too deeply"
    if tree:
        nodes, todo = [], [tree]
        while todo:
            nodes.append(node := todo.pop())
            todo += reversed(node.operands)
    names, functions, system, placeholders = (
        tuple(dict.fromkeys(node.text for node in nodes if node.kind == kind))
        for kind in ("name", "call", "system", "parameter")
    )
    return Expression(names, functions, system, placeholders, tree, problem)


class _Parser:
    def __init__(self, tokens: list[Node]) -> None:
        self._tokens = [*tokens, Node("end", "")]
        self._words = [token.text.lower() for token in self._tokens]
        self._at = 0

    def whole(self) -> Node:
        tree = self._expression()
        self._expect("")
        return tree

    def _take(self, word: str) -> bool:
        found = self._words[self._at] == word
        self._at += found
        return found

    def _expect(self, word: str) -> None:
        if not self._take(word):
            raise self._unexpected(word.title() or "the end")

    def _unexpected(self, wanted: str) -> _Unparsed:
        return _Unparsed(f"expected {wanted}, found {self._tokens[self._at].text or 'the end'}")

    def _expression(self, floor: int = 0) -> Node:
        left = self._postfix(self._operand())
        while True:
            negated = self._words[self._at] == "not"
            operator = self._words[self._at + negated]
            if _POWER.get(operator, 0) <= floor:
                return left
            self._at += 1 + negated
            if operator == "is":
                negated = self._take("not")
            operands = [left, self._expression(_POWER[operator])]
            if operator == "between":
                self._expect("and")
                operands.append(self._expression(_COMPARISON))
            left = Node("operator", "not " * negated + operator, tuple(operands))

    def _operand(self) -> Node:
        token, word = self._tokens[self._at], self._words[self._at]
        if self._take("("):
            inner = self._expression()
            self._expect(")")
            return inner
        if self._take("if"):
            return self._conditional()
        if word in ("-", "+", "!", "not"):
            self._at += 1
            return Node("operator", word, (self._expression(_SIGN if word in "+-" else _COMPARISON - 1),))
        if token.kind in ("symbol", "extraction", "other", "end") or word in _RESERVED:
            raise self._unexpected("a value")
        self._at += 1
        if token.kind == "name" and self._take("("):
            return Node("call", token.text, self._list(")"))
        return Node("number", token.text) if word in ("true", "false", "null") else token

    def _conditional(self) -> Node:
        # A loop, because chains of hundreds of Else If are common.
        parts = []
        while True:
            parts.append(self._expression())
            self._expect("then")
            parts.append(self._expression())
            if not self._take("else"):
                break
            if not self._take("if"):
                parts.append(self._expression())
                break
        return Node("operator", "if", tuple(parts))

    def _postfix(self, node: Node) -> Node:
        while True:
            if self._take("["):
                node = Node("operator", "[]", (node, *self._list("]")))
            elif self._tokens[self._at].kind == "extraction":
                node = Node("operator", self._words[self._at], (node,))
                self._at += 1
            else:
                return node

    def _list(self, closer: str) -> tuple[Node, ...]:
        if self._take(closer):
            return ()
        items = [self._expression()]
        while self._take(","):
            items.append(self._expression())
        self._expect(closer)
        return tuple(items)
