"""SQL that is not traced: whether it can move data, and which tables a gap about it concerns."""

from __future__ import annotations

import re

_FLAGS = re.IGNORECASE | re.DOTALL
_COMMENT_OR_STRING = re.compile(r"('[^']*')|--[^\n]*|/\*.*?\*/", _FLAGS)
_BOUNDARY = re.compile(r";|\bEXECUTE\s+IMMEDIATE\s+'|\b(?:DECLARE|BEGIN|THEN|ELSE|EXCEPTION)\b", _FLAGS)
_HARMLESS = re.compile(
    r"""/?|(?:END|IF|ELSIF|WHEN|NULL|RAISE|COMMIT|ROLLBACK|GRANT|REVOKE|TRUNCATE|DROP|ANALYZE|SET|LOCK|COMMENT
        |RUNSTATS|REORG|COLLECT|ALTER|DBMS_STATS|DBMS_OUTPUT|UPDATE\s+STATISTICS)\b.*
    |CREATE\s+(?:\w+\s+){0,2}(?:TABLE|INDEX|SEQUENCE)\b.*
    |DELETE\s+(?:FROM\s+)?\S+
    |SELECT\s+COUNT\s*\([^)]*\)\s+INTO\s+\w+\s+FROM\b.*
    |\w+\s+(?:NUMBER|INTEGER|INT|PLS_INTEGER|VARCHAR2?)\b[\s\d(),:=]*""",
    _FLAGS | re.VERBOSE,
)
# Words that spoil a harmless start: CREATE TABLE … AS SELECT, or a second statement with no semicolon.
_MOVING = re.compile(
    r"[\s(](?:SELECT|INSERT|MERGE|EXEC|EXECUTE|CALL|RENAME|EXCHANGE|SWITCH|CLONE|WITH\s+DATA|UPDATE\s+\S+\s+SET"
    r"|DELETE\s+FROM)\b|'\s*\|\|",
    _FLAGS,
)
_PART = r'(?:"[^"\n]+"|\[[^\]\n]+\]|[\w$#]+)'
_NAME = rf"({_PART}(?:\.{_PART})*(?:@[\w.]+)?)"
_WRITTEN = re.compile(
    rf"\b(?:(?:INSERT|MERGE)\s+INTO|DELETE\s+FROM|(?:CREATE|ALTER)\s+TABLE|RENAME\s+TO"
    rf"|UPDATE(?=\s+\S+\s+(?:\w+\s+)?SET\b))\s+{_NAME}",
    _FLAGS,
)
_READ = re.compile(rf"\b(?:FROM|JOIN|USING)\s+{_NAME}(?![\w$#.]|\s*\()", _FLAGS)
_NOT_A_READ = re.compile(
    r"\b(?:EXTRACT|TRIM|SUBSTRING)\s*\([^()]*?\bFROM|\b(?:DELETE|DISTINCT)\s+FROM", _FLAGS
)
_OWN_NAME = re.compile(r"(\w+)\s+AS\s*\(", _FLAGS)
_SYSTEM_TABLE = re.compile(r"(?:sys\w*\..*|dual|(?:user|all|dba)_(?:tables|indexes|objects))", _FLAGS)


def _without_comments(sql: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda match: match[1] or " ", sql)


def moves_no_data(sql: str) -> bool:
    """True only if every statement is of a kind known to be harmless, such as TRUNCATE or GRANT."""
    statements = [part.strip().rstrip("'").strip() for part in _BOUNDARY.split(_without_comments(sql))]
    return all(
        _HARMLESS.fullmatch(part)
        and (part.upper().startswith(("GRANT", "REVOKE")) or not _MOVING.search(part))
        for part in statements
    )


def tables_named(sql: str) -> tuple[list[str], list[str]]:
    """The tables that the SQL appears to write, and to read. Good enough for a gap, never for an edge."""
    sql = _without_comments(sql)
    own = {name.casefold() for name in _OWN_NAME.findall(sql)}
    read = _READ.findall(_NOT_A_READ.sub(" ", re.sub(r"'[^']*'", "''", sql)))
    return _WRITTEN.findall(sql), [
        n for n in read if n.casefold() not in own and not _SYSTEM_TABLE.fullmatch(n)
    ]
