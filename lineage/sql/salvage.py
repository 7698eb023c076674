"""Tells which tables SQL reads from its tokens alone, for when it cannot be parsed."""

from sqlglot.tokenizer_core import TokenType

from lineage.sql.names import Name, TableName, table_name_of
from lineage.sql.spans import CLAUSES
from lineage.sql.tokens import NAMES, SqlText

_BEFORE_TABLE = frozenset({TokenType.FROM, TokenType.JOIN, TokenType.COMMA, TokenType.L_PAREN})
_IN_FROM = frozenset({TokenType.FROM, TokenType.JOIN, TokenType.ON})
_NOT_TABLES = frozenset({"SELECT", "WITH", "VALUES", "LATERAL", "TABLE", "FINAL", "ONLY"})


def tables_in_tokens(text: SqlText) -> tuple[TableName, ...]:
    tables: dict[str, TableName] = {}
    ctes = _cte_names(text)
    clauses: list[TokenType | None] = [None]  # for each open bracket, the clause that it is in
    for index, token in enumerate(text.tokens):
        kind = token.token_type
        if kind is TokenType.L_PAREN:
            nests_joins = clauses[-1] in _IN_FROM and _starts_table(text, index - 1, clauses[-1])
            clauses.append(TokenType.FROM if nests_joins else None)
        elif kind is TokenType.R_PAREN and len(clauses) > 1:
            clauses.pop()
        elif kind is TokenType.FROM:
            # Not the FROM of EXTRACT(DAY FROM due), nor that of IS DISTINCT FROM.
            in_function = clauses[-1] is None and len(clauses) > 1
            if in_function or text.word(index - 1) == "DISTINCT":
                continue
            clauses[-1] = kind
        elif kind in CLAUSES:
            clauses[-1] = kind
        elif kind is TokenType.COMMA and clauses[-1] is TokenType.ON:
            clauses[-1] = TokenType.FROM
        if _starts_table(text, index, clauses[-1]) and (table := _table_at(text, index + 1)):
            key = str(table).upper()
            if key not in ctes and key not in text.facts.dummy_tables:
                tables.setdefault(key, table)
    return tuple(tables.values())


def _starts_table(text: SqlText, index: int, clause: TokenType | None) -> bool:
    return clause in (TokenType.FROM, TokenType.JOIN) and text.kind(index) in _BEFORE_TABLE


def _table_at(text: SqlText, index: int) -> TableName | None:
    if text.word(index) in _NOT_TABLES or text.kind(index) in CLAUSES:
        return None
    parts: list[Name | None] = [text.name(index)]
    while parts[0] and text.kind(index + 1) is TokenType.DOT:
        parts.append(text.name(index + 2))
        index += 2 if parts[-1] else 1
    if not parts[-1] or text.kind(index + 1) is TokenType.L_PAREN:
        return None
    return table_name_of(parts, text.links.get(text.tokens[index].start))


def _cte_names(text: SqlText) -> set[str]:
    names = set()
    for index, token in enumerate(text.tokens):
        if token.token_type is TokenType.ALIAS and text.kind(index + 1) is TokenType.L_PAREN:
            at = index - 1
            if text.kind(at) is TokenType.R_PAREN:  # a column list
                while at > 0 and text.kind(at) not in (TokenType.L_PAREN, TokenType.ALIAS):
                    at -= 1
                at -= 1
            if text.kind(at) in NAMES or text.word(at):
                names.add(text.tokens[at].text.upper())
    return names
