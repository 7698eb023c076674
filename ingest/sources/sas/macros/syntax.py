"""Parses macro code. Whatever is not macro code stays text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(slots=True)
class Node:
    """`kind` is text, variable, call, comment, label, or the keyword of a statement."""

    kind: str
    line: int
    text: str = ""
    parts: list[list[Node]] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Of a macro."""
        return self.parts[0][0].text.lower()


QUOTING = {"str", "nrstr", "quote", "nrquote", "bquote", "nrbquote"}
_TOKEN = re.compile(
    r"(?P<comment>/\*.*?(?:\*/|\Z)|%\*[^;]*;?)|(?P<string>'[^']*')|(?P<variable>&+[^\W\d][\w&.]*)"
    r"|%(?P<word>[^\W\d]\w*)|(?P<escape>%['\"()%])|(?P<blank>\s+)|[^/%'\"&;(),=\s][^/%'\"&;(),=\n]*|.",
    re.DOTALL,
)
_IN_STRING = re.compile(r'(?P<variable>&+[^\W\d][\w&.]*)|%(?P<word>[^\W\d]\w*)|[^"&%]+|.', re.DOTALL)
_STAR_COMMENT = re.compile(r"(?:\*|comment\s(?!\s*=))(?:(?!%m?end\b)[^;])*+;", re.IGNORECASE)
_GAP = r"(?:\s|/\*.*?\*/|%\*[^;]*;)*+"
_ELSE = re.compile(rf"{_GAP};?{_GAP}%else\b", re.IGNORECASE | re.DOTALL)
_STATEMENT = re.compile(rf"{_GAP}%(\w+)", re.DOTALL)
_OPEN, _NAME, _COLON = re.compile(r"\s*\("), re.compile(r"\s*(\w*)"), re.compile(r":(?=\s|%|;)")
_LOOP_TEST = re.compile(r"\s*%(while|until)\b", re.IGNORECASE)
_TO_SEMICOLON = {"global", "local", "include", "inc", "goto", "return", "abort", "symdel", "syscall"}
_SILENT = {"put", "sysexec", "syslput", "sysrput", "window", "display", "input", "copy", "sysmacdelete"}
_KEYWORDS = {"let", "if", "do", "macro", *_TO_SEMICOLON, *_SILENT}
_STRAY = {"end", "mend", "then", "else", "to", "by"}


def parse(text: str) -> list[Node]:
    return _Parser(text).until(set(), is_code=True)[0]


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self._breaks = [match.start() for match in re.finditer("\n", text)]

    @property
    def line(self) -> int:
        return bisect_left(self._breaks, self.at) + 1

    def until(self, ends: set[str], is_code: bool = False, escapes: bool = False) -> tuple[list[Node], str]:
        """Reads up to one of the signs or `%words`, and says which it was."""
        nodes: list[Node] = []
        depth, at_start = 0, is_code
        while match := _TOKEN.match(self.text, self.at):
            line, kind, text = self.line, match.lastgroup, match[0]
            if at_start and (comment := _STAR_COMMENT.match(self.text, self.at)):
                self.at = comment.end()
                continue
            if kind == "escape" and not escapes:
                kind, text = None, "%"
            self.at += len(text)
            if text.lower() in ends and (depth <= 0 or text not in ",)"):
                return nodes, text.lower()
            if kind == "comment":
                nodes += [Node("comment", line, text)] * text.startswith(("/*=", "/**"))
                _add_text(nodes, " ", line)
            elif kind == "word":
                nodes.append(self._macro_word(match[kind], line))
                at_start = is_code and (at_start or nodes[-1].kind != "call")
            elif kind == "variable":
                nodes.append(Node(kind, line, text))
            elif text == '"':
                self._string(nodes, line)
            else:
                depth += (text == "(") - (text == ")")
                _add_text(nodes, text[1] if kind == "escape" else text, line)
            if kind not in ("comment", "blank", "word"):
                at_start = is_code and text == ";"
        return nodes, ""

    def _string(self, nodes: list[Node], line: int) -> None:
        _add_text(nodes, '"', line)
        while match := _IN_STRING.match(self.text, self.at):
            line, self.at = self.line, match.end()
            if match["variable"]:
                nodes.append(Node("variable", line, match[0]))
            elif match["word"] and self.text.startswith("(", self.at):
                nodes.append(self._call(match["word"], line))
            elif match["word"]:
                nodes.append(Node("call in string", line, match["word"]))
            else:
                _add_text(nodes, match[0], line)
                if match[0] == '"':
                    return

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _macro_word(self, word: str, line: int) -> Node:
        key = word.lower()
        statements: dict[str, Callable[[int], Node]] = {
            "let": self._let,
            "if": self._if,
            "do": self._do,
            "macro": self._macro,
        }
        if key in statements:
            return statements[key](line)
        if key in _KEYWORDS:
            rest = self.until({";"})[0]
            return Node("nothing", line) if key in _SILENT else Node(key, line, parts=[rest])
        if key in _STRAY:
            return Node("nothing", line)
        return Node("label", line, key) if self._take(_COLON) else self._call(word, line)

    def _call(self, name: str, line: int) -> Node:
        node, is_quoting = Node("call", line, name), name.lower() in QUOTING
        end = "," if self._take(_OPEN) else ""
        while end == ",":
            start = self.at
            argument, end = self.until({")"} if is_quoting else {",", ")"}, escapes=is_quoting)
            is_literal = name.lower() == "nrstr"
            node.parts.append(
                [Node("text", line, self.text[start : self.at - 1])] if is_literal else argument
            )
        return node

    def _let(self, line: int) -> Node:
        name, end = self.until({"=", ";"})
        return Node("let", line, parts=[name, self.until({";"})[0] if end == "=" else []])

    def _if(self, line: int) -> Node:
        condition = self.until({"%then"})[0]
        return Node(
            "if", line, parts=[condition, self._action(), self._action() if self._take(_ELSE) else []]
        )

    def _action(self) -> list[Node]:
        statement = _STATEMENT.match(self.text, self.at)
        if statement and statement[1].lower() in _KEYWORDS:
            self.at = statement.end()
            return [self._macro_word(statement[1], self.line)]
        return self.until({";"})[0]

    def _do(self, line: int) -> Node:
        """The parts are the body, then the test, or the counter, its start, its end and its step."""
        test = self._take(_LOOP_TEST)
        head, end = list[list[Node]](), "="
        while end not in (";", ""):
            part, end = self.until({";"} if test or len(head) > 3 else {";", "=", "%to", "%by"})
            head.append(part)
        body, end = self.until({"%end", "%mend"}, is_code=True)
        if end == "%mend":
            self.at -= len(end)
        elif end:
            self._take(re.compile(rf"{_GAP};", re.DOTALL))
        return Node("do", line, test[1].lower() if test else "", [body, *head])

    def _macro(self, line: int) -> Node:
        """The text is its whole source; the parts are its name, its body and its parameters."""
        start = self.at - len("%macro")
        name = match[1] if (match := self._take(_NAME)) else ""
        parameters = self._call("", line).parts
        self.until({";"})
        body, end = self.until({"%mend"}, is_code=True)
        self._take(re.compile(r"[\s\w]*;"))
        kind = "macro" if end else "unended macro"
        return Node(kind, line, self.text[start : self.at], [[Node("text", line, name)], body, *parameters])


def _add_text(nodes: list[Node], text: str, line: int) -> None:
    last = nodes[-1] if nodes else None
    if last and last.kind == "text" and len(last.text) < 500 and last.line + last.text.count("\n") == line:
        last.text += text
    else:
        nodes.append(Node("text", line, text))
