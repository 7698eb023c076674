"""Finds the text and line of an expression, as its author wrote it.

sqlglot keeps the offsets of names and literals only. So the tokens are cut into items (an output,
a key, one condition of several joined by AND), and a node is shown as the item that holds it.
"""

from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from lineage.sql.tokens import CLOSERS, OPENERS, SqlText

_CONDITIONS = frozenset(TokenType[name] for name in ("WHERE", "HAVING", "QUALIFY", "ON"))
_JOIN_WORDS = frozenset(
    TokenType[name] for name in ("LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "OUTER")
)
_OTHER_CLAUSES = (
    "SELECT FROM INTO JOIN GROUP_BY ORDER_BY CONNECT_BY WINDOW LIMIT FETCH FOR UNION EXCEPT "
    "INTERSECT SORT_BY CLUSTER_BY DISTRIBUTE_BY OPTION SEMICOLON"
)
CLAUSES = _CONDITIONS | {TokenType[name] for name in _OTHER_CLAUSES.split()}
_SEPARATORS = CLAUSES | _JOIN_WORDS | {TokenType.COMMA, TokenType.WITH}
# A keyword that starts no clause after one of these: IS DISTINCT FROM, * EXCEPT, NEXT VALUE FOR.
_INSIDE_ITEM_AFTER = {
    TokenType.FROM: ("DISTINCT",),
    TokenType.ON: ("DISTINCT",),
    TokenType.EXCEPT: ("*",),
    TokenType.FOR: ("VALUE", "COLLATION"),
}


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    line: int
    at: int = field(default=0, compare=False)
    """Tells apart equal texts on one line."""


@dataclass(slots=True)
class _Level:
    """The tokens directly inside one pair of brackets."""

    members: list[int] = field(default_factory=list)
    has_clauses: bool = False


class Spans:
    """The items of one text. Each SELECT token carries its index into the tree, as a comment."""

    def __init__(self, text: SqlText) -> None:
        self._text = text
        self._index_at = {token.start: index for index, token in enumerate(text.tokens)}
        self._opener_of: dict[int, int] = {}
        self._item_of: dict[int, tuple[int, int]] = {}
        self._outputs_of: dict[int, list[tuple[int, int]]] = {}
        self._spans: dict[tuple[int, int], Span] = {}
        levels = [_Level()]
        for index, token in enumerate(text.tokens):
            kind = token.token_type
            if kind in CLOSERS:
                self._close(levels.pop(), levels[-1].members[-1])
            levels[-1].members.append(index)
            if kind in OPENERS:
                levels.append(_Level())
            elif kind is TokenType.SELECT or kind is TokenType.JOIN:
                levels[-1].has_clauses = True
        self._cut(levels[0].members)

    def of(self, node: exp.Expr) -> Span:
        """The item that holds the node; for an output, without its alias."""
        select = node.parent
        if isinstance(select, exp.Select) and node.arg_key == "expressions":
            items = self._outputs_of.get(_select_index(select), [])
            if len(items) == len(select.expressions):
                return self._span(self._without_alias(items[node.index or 0], node))
        elif (item := self._item_holding(node)) is not None:
            return self._span(item)
        return Span(node.unalias().sql(self._text.facts.parser), self.line(node))

    def line(self, node: exp.Expr) -> int:
        """The line of the node's first name or literal, or else of what encloses the node."""
        around: exp.Expr | None = node
        while around is not None:
            if (index := self._anchor(around)) is not None:
                return self._text.line_at(self._text.tokens[index].start)
            around = around.parent
        return self._text.first_line

    def _item_holding(self, node: exp.Expr) -> tuple[int, int] | None:
        index = self._anchor(node)
        if index is not None and self._text.kind(index) is TokenType.SELECT:
            index = self._opener_of.get(index)
        while index is not None and index not in self._item_of:
            index = self._opener_of.get(index)
        return None if index is None else self._item_of[index]

    def _anchor(self, node: exp.Expr) -> int | None:
        for part in node.dfs():
            if isinstance(part, exp.Select) and (index := _select_index(part)) >= 0:
                return index
            if (start := part.meta_get("start")) in self._index_at:
                return self._index_at[start]
        return None

    def _span(self, item: tuple[int, int]) -> Span:
        if item not in self._spans:
            text = self._text
            start, end = text.tokens[item[0]].start, text.tokens[item[1]].end
            while end in text.suffixes:
                end = text.suffixes[end]
            self._spans[item] = Span(text.sql[start : end + 1], text.line_at(start), item[0])
        return self._spans[item]

    def _without_alias(self, item: tuple[int, int], node: exp.Expr) -> tuple[int, int]:
        first, last = item
        if not isinstance(node, exp.Alias) or first == last:
            return item
        alias = self._index_at.get(node.args["alias"].meta_get("start"))
        if alias == first:  # T-SQL's total = a + b
            return first + 2, last
        if alias == last:
            return first, last - 1 - (self._text.kind(last - 1) is TokenType.ALIAS)
        return item

    def _close(self, level: _Level, opener: int) -> None:
        self._opener_of.update(dict.fromkeys(level.members, opener))
        if level.has_clauses:
            self._cut(level.members)

    def _cut(self, members: list[int]) -> None:
        clause, run = -1, list[int]()
        for index in [*members, len(self._text.tokens)]:
            if not self._separates(index):
                run.append(index)
                continue
            kind = self._text.kind(clause)
            if kind is TokenType.SELECT and run:
                outputs = self._outputs_of.setdefault(clause, [])
                run = run if outputs else self._without_modifiers(run)
                outputs.append((run[0], run[-1]))
            for item in self._conditions(run) if kind in _CONDITIONS else [run]:
                if item:
                    self._item_of.update(dict.fromkeys(item, (item[0], item[-1])))
            run = []
            if self._text.kind(index) is not TokenType.COMMA:
                clause = index

    def _separates(self, index: int) -> bool:
        text = self._text
        kind = text.kind(index)
        if kind not in _SEPARATORS:
            return kind is None or (text.kind(index + 1) is TokenType.WITH and self._starts(index))
        if kind in _JOIN_WORDS:
            return text.kind(index + 1) is not TokenType.L_PAREN  # LEFT(name, 3)
        if kind is TokenType.WITH:
            return self._starts(index - 1)
        return text.tokens[index - 1].text.upper() not in _INSIDE_ITEM_AFTER.get(kind, ())

    def _starts(self, index: int) -> bool:
        return self._text.word(index) == "START"

    def _without_modifiers(self, run: list[int]) -> list[int]:
        """Drop the hint, DISTINCT [ON (…)] and TOP n from before a first output."""
        text, at = self._text, 0
        while at < len(run) - 1:
            kind = text.kind(run[at])
            if kind in (TokenType.TOP, TokenType.ON):
                at += 3 if text.kind(run[at + 1]) is TokenType.L_PAREN else 2
            elif kind in (TokenType.HINT, TokenType.DISTINCT, TokenType.ALL, TokenType.UNIQUE) or (
                at and text.word(run[at]) in ("PERCENT", "WITH", "TIES")
            ):
                at += 1
            else:
                break
        return run[at:] or run

    def _conditions(self, run: list[int]) -> list[list[int]]:
        """Split at each AND, but not those of BETWEEN or CASE, and not if an OR spans them."""
        items: list[list[int]] = [[]]
        cases, in_between = 0, False
        for index in run:
            kind = self._text.tokens[index].token_type
            cases += (kind is TokenType.CASE) - (kind is TokenType.END and cases > 0)
            if not cases:
                if kind is TokenType.OR:
                    return [run]
                if kind is TokenType.AND and not in_between:
                    items.append([])
                    continue
                in_between = kind is TokenType.BETWEEN or (in_between and kind is not TokenType.AND)
            items[-1].append(index)
        return items


def mark_selects(text: SqlText) -> None:
    """Prepare the tokens, before parsing, so that each Select node tells where it starts."""
    for index, token in enumerate(text.tokens):
        if token.token_type is TokenType.SELECT:
            token.comments = [str(index)]


def _select_index(select: exp.Select) -> int:
    return int(select.comments[0]) if select.comments else -1
