"""The words of a statement, after macro code has been run."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<name>(?:'[^']*'|"[^"]*")n\b)|(?P<string>(?:(?:'[^']*')++|(?:"[^"]*")++)(?:(?:dt|[dtxb])\b)?)"""
    r"""|(?P<format>\$(?:\w|&\w+\.)*+\.\d*|[^\W\d]\w*+\.\d*+(?![\w&'"*]))"""
    r"|(?P<word>(?:[^\W\d]|&\w+\.)(?:\w|&\w+\.)*+)|(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[+-]\d)?(?:\w|&\w+\.)*+)"
    r"|(?P<sign>[<>^~¬!]=|<>|\|\||!!|\*\*|--|\S)",
    re.IGNORECASE,
)
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")


class Token(NamedTuple):
    kind: str
    text: str
    # In lower case; empty for a quoted name, which is never a keyword.
    key: str
    line: int
    # The blanks before it.
    lead: str = " "

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "name")

    @property
    def value(self) -> str:
        """Without its quotes."""
        if self.kind not in ("string", "name"):
            return self.text
        quote = self.text[0]
        return self.text[1 : self.text.rindex(quote)].replace(quote * 2, quote)


Tokens = Sequence[Token]
NOTHING = Token("", "", "", 0)


def tokenize(pieces: Sequence[tuple[str, int]]) -> list[Token]:
    """Takes pieces of text, each with its line."""
    text, ends = "".join(it for it, _ in pieces), list(accumulate(len(it) for it, _ in pieces))
    tokens, done = [], 0
    for match in _TOKEN.finditer(text):
        kind, line = match.lastgroup or "", pieces[bisect_right(ends, match.start())][1]
        key = "" if kind == "name" else match[0].lower()
        tokens.append(Token(kind, match[0], key, line, text[done : match.start()]))
        done = match.end()
    return tokens


def at(tokens: Tokens, index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def spelled(tokens: Tokens) -> str:
    return "".join(" " * bool(token.lead) + token.text for token in tokens).strip()


def closing(tokens: Tokens, start: int) -> int:
    """Where the bracket at `start` closes; the end, if it never does."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index].key in OPENERS) - (tokens[index].key in CLOSERS)
        if depth <= 0:
            return index
    return len(tokens)


def outermost(tokens: Tokens) -> Iterator[int]:
    """The places that are in no bracket. An opening bracket stands for all that it holds."""
    index = 0
    while index < len(tokens):
        yield index
        index = (closing(tokens, index) if tokens[index].key in OPENERS else index) + 1


def find(tokens: Tokens, *keys: str) -> int:
    return next((index for index in outermost(tokens) if tokens[index].key in keys), len(tokens))


def split(tokens: Tokens, key: str = ",") -> list[Tokens]:
    cuts = [-1, *(index for index in outermost(tokens) if tokens[index].key == key), len(tokens)]
    return [tokens[start + 1 : end] for start, end in pairwise(cuts)]


def inside(tokens: Tokens, start: int = 0) -> Tokens:
    """What the bracket at `start` holds; with none there, all from there on."""
    return tokens[start + 1 : closing(tokens, start)] if at(tokens, start).key == "(" else tokens[start:]


def settings(tokens: Tokens) -> list[tuple[str, Tokens]]:
    """Each `name=`, with all that stands before the next."""
    starts = [it for it in outermost(tokens) if tokens[it].kind == "word" and at(tokens, it + 1).key == "="]
    return [
        (tokens[start].key, tokens[start + 2 : end])
        for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False)
    ]


def first_value(tokens: Tokens) -> str:
    """A quoted text, or all up to the first blank."""
    if at(tokens, 0).kind in ("string", "name"):
        return tokens[0].value
    return spelled(tokens).partition(" ")[0]
