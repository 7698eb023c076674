"""Nests a DATA step's statements into branches and loops."""

from __future__ import annotations

from dataclasses import dataclass

from ingest.sources.sas.tokens import OPENERS, Tokens, at, closing, find, inside


@dataclass(eq=False)
class Choice:
    """IF with its ELSEs, or SELECT. The last arm may have no condition."""

    arms: list[tuple[Tokens, Block]]


@dataclass(eq=False)
class Loop:
    head: Tokens
    body: Block


Block = list["Tokens | Choice | Loop"]


def keyword(statement: Tokens) -> str:
    """`=` for an assignment and `+` for a sum, since any keyword may also name a variable."""
    first, second = at(statement, 0).key, at(statement, 1).key
    if second == "=" or (second == "+" and first not in ("if", "put", "input")):
        return second
    if second in OPENERS and first not in ("if", "when", "where", "put", "input"):
        after = at(statement, closing(statement, 1) + 1).key
        return after if after in ("=", "+") else first
    return first


def nested(statements: list[Tokens]) -> Block:
    pending, block = statements[::-1], Block()
    while pending:
        block += _until_end(pending)
    return block


def _until_end(pending: list[Tokens]) -> Block:
    block: Block = []
    while pending and keyword(statement := pending.pop()) != "end":
        block += _one(statement, pending)
    return block


def _one(statement: Tokens, pending: list[Tokens]) -> Block:
    if at(statement, 1).key == ":" and at(statement, 0).key not in ("input", "put"):  # a label
        statement = statement[2:]
    word = keyword(statement)
    if word == "do":
        body = _until_end(pending)
        return [Loop(statement[1:], body)] if statement[1:] else body
    if word == "select":
        return [_select(statement, pending)]
    if _is_choice(statement):
        return [_if(statement, pending)]
    return [statement] if statement else []


def _is_choice(statement: Tokens) -> bool:
    return keyword(statement) == "if" and find(statement, "then") < len(statement)


def _if(statement: Tokens, pending: list[Tokens]) -> Choice:
    arms: list[tuple[Tokens, Block]] = []
    while _is_choice(statement):
        then = find(statement, "then")
        arms.append((statement[1:then], _one(statement[then + 1 :], pending)))
        if not pending or keyword(pending[-1]) != "else":
            return Choice(arms)
        statement = pending.pop()[1:]
    return Choice([*arms, ((), _one(statement, pending))])


def _select(head: Tokens, pending: list[Tokens]) -> Choice:
    arms: list[tuple[Tokens, Block]] = []
    while pending and keyword(statement := pending.pop()) != "end":
        if statement[0].key == "when":
            end = closing(statement, 1) + 1
            condition = [*inside(head, 1), *statement[:end]] if head[1:] else inside(statement, 1)
            arms.append((condition, _one(statement[end:], pending)))
        else:
            arms.append(((), _one(statement[1:], pending)))
    return Choice(arms)
