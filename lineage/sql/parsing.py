"""Parses one query within fixed limits, or says why it cannot."""

import logging
import re
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import TokenType

from catalog.limits import DEEPEST_STATEMENT, LONGEST_STATEMENT
from lineage.sql.dialects import DIALECTS
from lineage.sql.mends.table import mend_tokens
from lineage.sql.results import Problem
from lineage.sql.spans import mark_selects
from lineage.sql.tokens import CLOSERS, OPENERS, SqlText

"""Of brackets and CASE. The compiled parser recurses on the C stack, which nothing else guards."""
_NODES_PER_TOKEN = 20
"""The parser backtracks, on some input without end; a cap on the nodes it makes stops that."""
_MAX_SKIPPED_PARAMETERS = 10

# Its warnings quote the SQL, which may hold a password. What it cannot parse becomes a problem anyway.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

_QUERY_STARTS = frozenset(
    TokenType[name] for name in ("SELECT", "WITH", "VALUES", "L_PAREN", "FROM", "TABLE")
)


@dataclass(frozen=True, slots=True)
class Parsed:
    """A text and its tree. With no tree, the text's problems say why."""

    text: SqlText
    tree: exp.Expr | None


class UnreadableError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        self.message = message
        self.offset = offset


def parse_query(sql: str, dialect: str, placeholder: re.Pattern[str] | None = None) -> Parsed:
    facts = DIALECTS[dialect]
    failures = []
    for parser in (facts.parser, *facts.other_parsers):
        text = SqlText(sql[:LONGEST_STATEMENT], dialect, parser, placeholder)
        if len(sql) > LONGEST_STATEMENT:
            text.problems = [Problem(f"The SQL is longer than {LONGEST_STATEMENT:,} characters.", 1)]
            return Parsed(text, None)
        try:
            if not text.problems:
                check_nesting(text)
                mend_tokens(text)
                _keep_single_query(text)
                return Parsed(text, parse_tokens(text, parser))
        except UnreadableError as error:
            text.problems.append(Problem(error.message, text.line_at(error.offset)))
        failures.append(text)
    return Parsed(failures[0], None)


def check_nesting(text: SqlText) -> None:
    opened, cases = [], 0
    for token in text.tokens:
        kind = token.token_type
        if kind in OPENERS:
            opened.append(token)
        elif kind in CLOSERS:
            if not opened or OPENERS[opened.pop().token_type] is not kind:
                raise UnreadableError(f'A "{token.text}" closes nothing.', token.start)
        elif kind is TokenType.CASE:
            cases += 1
        elif kind is TokenType.END and cases:
            cases -= 1
        if len(opened) + cases > DEEPEST_STATEMENT:
            raise UnreadableError(f"The SQL is nested more than {DEEPEST_STATEMENT} deep.", token.start)
    if opened:
        raise UnreadableError(f'A "{opened[-1].text}" is never closed.', opened[-1].start)


def _keep_single_query(text: SqlText) -> None:
    tokens = text.tokens
    while tokens and tokens[-1].token_type in (TokenType.SEMICOLON, TokenType.SLASH):
        tokens.pop()
    if text.kind(0) is TokenType.SEMICOLON:  # T-SQL's habit of ;WITH
        del tokens[0]
    if not tokens:
        raise UnreadableError("The SQL is empty.", 0)
    if tokens[0].token_type not in _QUERY_STARTS:
        message = f'The SQL is not a query: it starts with "{tokens[0].text[:40]}".'
        raise UnreadableError(message, tokens[0].start)
    for index, token in enumerate(tokens):
        if token.token_type is TokenType.SEMICOLON:
            raise UnreadableError("A second statement follows the query.", tokens[index + 1].start)


def parse_tokens(text: SqlText, parser: str) -> exp.Expr:
    limit = 10_000 + _NODES_PER_TOKEN * len(text.tokens)
    mark_selects(text)
    try:
        tree = Dialect.get_or_raise(parser).parser(max_nodes=limit).parse(text.tokens, text.sql)[0]
    except ParseError as error:
        _skip_parameter(text, error)
        return parse_tokens(text, parser)
    except RecursionError:
        raise UnreadableError("The SQL is nested too deeply.", 0) from None
    except Exception as error:  # sqlglot's function builders trip over odd arguments in many ways
        raise UnreadableError("The SQL cannot be parsed.", 0) from error
    if not isinstance(tree, exp.Query | exp.Values):
        raise UnreadableError("The SQL is not a query.", text.tokens[0].start)
    return tree


def _skip_parameter(text: SqlText, error: ParseError) -> None:
    """Drop the parameter that stopped the parser, as in `WHERE a = 1 #MoreConditions#`."""
    detail = error.errors[0] if error.errors else {}
    place = detail.get("line"), detail.get("col")
    token = next((token for token in text.tokens if (token.line, token.col) == place), None)
    if str(detail.get("description")).startswith("Maximum number of AST nodes"):
        raise UnreadableError("The SQL is too complex to parse.", 0)
    if token is None:
        raise UnreadableError("The SQL cannot be parsed.", 0)
    if token.start not in text.parameters or len(text.problems) >= _MAX_SKIPPED_PARAMETERS:
        raise UnreadableError(f'The SQL cannot be parsed near "{token.text[:40]}".', token.start)
    text.tokens.remove(token)
    message = f"The parameter {token.text} stands for SQL that is not known."
    text.problems.append(Problem(message, text.line_at(token.start)))
