"""Reads a run of a statement's tokens: words, names and bracketed groups."""

from collections.abc import Collection, Iterator
from functools import cache

from sqlglot.tokenizer_core import Token, TokenType

from lineage.sql.names import Name, TableName, parse_table_name, table_name_of
from lineage.sql.parsing import UnreadableError
from lineage.sql.tokens import CLOSERS, OPENERS, SqlText

STRINGS = frozenset(kind for kind in TokenType if kind.name.endswith("STRING"))
_NAME_PREFIXES = ("#", "@", "@@")
_UNRESERVED = frozenset({"LIMIT", "OPTION", "OUTPUT", "RETURN", "ALL", "LOGGING"})
"""Words that start a clause in one dialect, and name a column in another."""
_BEFORE_OPERAND = frozenset({*"=+-/<>,", "||", "<=", ">=", "<>", "AND", "OR", "NOT", "SET", "WHERE", "ON"})


@cache
def _first_tokens(phrases: tuple[str, ...]) -> frozenset[str]:
    return frozenset(" ".join(phrase.split()[:length]) for phrase in phrases for length in (1, 2, 3))


class Cursor:
    """A position within tokens `at` to `end`. Words are given in upper case, apart by spaces."""

    def __init__(self, text: SqlText, words: list[str], partners: dict[int, int], at: int, end: int) -> None:
        self.text = text
        self.words = words
        """Each token in upper case; empty for strings and quoted names."""
        self._partners = partners
        self.at = at
        self.end = end

    @classmethod
    def over(cls, text: SqlText) -> "Cursor":
        words, partners, opened = [], {}, []
        for index, token in enumerate(text.tokens):
            kind = token.token_type
            words.append("" if kind in STRINGS or kind is TokenType.IDENTIFIER else token.text.upper())
            if kind in OPENERS:
                opened.append(index)
            elif kind in CLOSERS and opened:
                partners[opened.pop()] = index
        at, end = 0, len(words)
        while end and words[end - 1] == ";":
            end -= 1
        while at < end and words[at] == ";":
            at += 1
        return cls(text, words, partners, at, end)

    def __bool__(self) -> bool:
        return self.at < self.end

    @property
    def tokens(self) -> list[Token]:
        return self.text.tokens[self.at : self.end]

    @property
    def sql(self) -> str:
        tokens = self.text.tokens
        return self.text.sql[tokens[self.at].start : tokens[self.end - 1].end + 1] if self else ""

    @property
    def offset(self) -> int:
        tokens = self.text.tokens
        return tokens[min(self.at, len(tokens) - 1)].start if tokens else 0

    @property
    def line(self) -> int:
        return self.text.line_at(self.offset)

    def part(self, at: int, end: int) -> "Cursor":
        return Cursor(self.text, self.words, self._partners, at, end)

    def copy(self) -> "Cursor":
        return self.part(self.at, self.end)

    def word(self, ahead: int = 0) -> str:
        return self.words[self.at + ahead] if 0 <= self.at + ahead < self.end else ""

    def take(self, phrase: str) -> bool:
        """Pass the phrase if it comes next. sqlglot makes one token of some phrases."""
        at, rest = self.at, phrase + " "
        while rest:
            if at >= self.end or not self.words[at] or not rest.startswith(self.words[at] + " "):
                return False
            rest = rest[len(self.words[at]) + 1 :]
            at += 1
        self.at = at
        return True

    def sees(self, *phrases: str) -> bool:
        return any(self.copy().take(phrase) for phrase in phrases)

    def take_any(self, *phrases: str) -> str:
        return next((phrase for phrase in phrases if self.take(phrase)), "")

    def expect(self, *phrases: str) -> str:
        if found := self.take_any(*phrases):
            return found
        raise self.error()

    def error(self) -> UnreadableError:
        near = f'near "{self.text.tokens[self.at].text[:40]}"' if self else "because it ends too soon"
        return UnreadableError(f"The SQL cannot be parsed {near}.", self.offset)

    def skip(self) -> None:
        """Pass one token, or one whole group."""
        self.at = self._partners.get(self.at, self.at) + 1

    def group(self) -> "Cursor":
        """Pass a bracketed group, and give what is inside."""
        if self.word() != "(" or self.at not in self._partners:
            raise self.error()
        inside = self.part(self.at + 1, self._partners[self.at])
        self.skip()
        return inside

    def until(self, *phrases: str) -> "Cursor":
        """Pass and give all before the first phrase that is outside brackets and CASE."""
        start, cases = self.at, 0
        firsts = _first_tokens(phrases)
        while self:
            word = self.words[self.at]
            before = self.words[self.at - 1] if self.at else ""
            is_name = before in (".", "@") or (word == "FROM" and before == "DISTINCT")
            if not is_name and not (word in _UNRESERVED and before in _BEFORE_OPERAND):
                if not cases and word in firsts and self.sees(*phrases):
                    break
                cases += (word == "CASE") - (word == "END" and cases > 0)
            self.skip()
        return self.part(start, self.at)

    def after(self, *phrases: str) -> "Cursor":
        """What follows the first of the phrases; nothing if there is none. This cursor stays."""
        rest = self.copy()
        rest.until(*phrases)
        rest.take_any(*phrases)
        return rest

    def has(self, *phrases: str) -> bool:
        return self.copy().until(*phrases).end < self.end

    def items(self) -> Iterator["Cursor"]:
        """What is left, cut at each comma."""
        while self:
            yield self.until(",")
            self.take(",")

    def string(self) -> str | None:
        """Pass a string, if one comes next."""
        if not self or self.text.kind(self.at) not in STRINGS:
            return None
        self.at += 1
        return self.text.tokens[self.at - 1].text

    def strings(self) -> list[str]:
        return [token.text for token in self.tokens if token.token_type in STRINGS]

    def name(self) -> Name:
        prefix = ""
        while self.word() in _NAME_PREFIXES:
            prefix += self.word()
            self.at += 1
        found = self.text.name(self.at) if self else None
        if not found:
            raise self.error()
        self.at += 1
        return Name(prefix + found.text, found.quoted)

    def dotted(self) -> list[Name]:
        parts = [self.name()]
        while self.take("."):
            parts.append(self.name())
        return parts

    def names(self) -> list[Name]:
        """A bracketed list of columns, each without any qualifier."""
        return [item.dotted()[-1] for item in self.group().items()]

    def table(self) -> TableName:
        if self.sees("IDENTIFIER (") and self.take("IDENTIFIER"):
            if (spelled := self.group().string()) is None:
                raise UnreadableError("The table's name is computed.", self.offset)
            return parse_table_name(spelled, self.text.facts.parser)
        start = self.at
        parts: list[Name | None] = [self.name()]
        while self.text.facts.parser == "bigquery" and self.take("-"):  # a project's name may hold dashes
            self.name()
            parts = [Name(self.part(start, self.at).sql)]
        while self.take("."):
            parts.append(None if self.word() == "." else self.name())
        if self.text.facts.parser in ("bigquery", "hive") and len(parts) == 1 and parts[0]:
            parts = [Name(piece, parts[0].quoted) for piece in parts[0].text.split(".")]
        has_link = "links" in self.text.facts.mends and self.take("@")
        return table_name_of(parts, ".".join(part.text for part in self.dotted()) if has_link else None)

    def starts_query(self, words: Collection[str] = ("SELECT", "SEL", "WITH", "VALUES", "TABLE")) -> bool:
        """Whether a query comes next, perhaps in brackets."""
        ahead = 0
        while self.word(ahead) == "(":
            ahead += 1
        return self.word(ahead) in words and self.word(ahead + 1) not in (",", ")")
