"""Replaces the dates in parameter values by markers, so that a job's daily runs give one flow.

Merging two values that really differ would invent lineage, so bare digits count as a date only when
the parameter's name says so, or when they fall near the run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple


class Spelling(NamedTuple):
    pattern: str
    # Read with its separators removed.
    formats: tuple[str, ...]
    # How many days from the run it may lie. None if nothing but a date is spelled so.
    reach: int | None = None
    marker: str = "{date}"


_YEAR, _MONTH = r"(?:19|20)\d\d", "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_SPELLINGS = (
    Spelling(rf"{_YEAR}(?:-\d\d-|/\d\d/|\.\d\d\.|_\d\d_)\d\d", ("%Y%m%d",)),
    Spelling(rf"\d\d(?:-\d\d-|/\d\d/|\.\d\d\.|_\d\d_){_YEAR}", ("%d%m%Y", "%m%d%Y")),
    Spelling(rf"\d\d?/\d\d?/{_YEAR}", ("%d%m%Y", "%m%d%Y"), 400),
    Spelling(rf"\d\d?[-_ ]?{_MONTH}[-_ ]?(?:{_YEAR}|\d\d)", ("%d%b%Y", "%d%b%y")),
    Spelling(rf"{_YEAR}[-_]?{_MONTH}[-_]?\d\d", ("%Y%b%d",)),
    Spelling(rf"year={_YEAR}/month=\d\d/day=\d\d", ("year%Ymonth%mday%d",)),
    Spelling(r"\d{8}", ("%Y%m%d", "%d%m%Y", "%m%d%Y"), 400),
    Spelling(r"\d\d[-/._]?\d\d[-/._]?\d\d", ("%y%m%d", "%d%m%y", "%m%d%y"), 4),
    Spelling(rf"{_YEAR}[-/_]?\d\d", ("%Y%m",), 62, "{month}"),
)
_HOUR, _SIXTY = r"(?:[01]\d|2[0-3])", r"[0-5]\d"
_TIME = (
    rf"(?P<time>[T _-]{_HOUR}(?:[:._-]{_SIXTY}[:._-]{_SIXTY}|:{_SIXTY})(?:\.\d{{1,9}})?Z?"
    rf"|T?{_HOUR}{_SIXTY}(?:{_SIXTY}(?:\d{{3}})?)?Z?)"
    # After a separator, six digits may as well be a branch's number.
    rf"|(?P<separator>[ _.-])(?P<digits>{_HOUR}{_SIXTY}(?:{_SIXTY})?)"
)
_PATTERNS = [re.compile(rf"(?<!\d)(?P<date>{it.pattern})(?:{_TIME})?(?!\d)", re.I) for it in _SPELLINGS]
_EPOCH = re.compile(r"(?<!\d)(\d{10})(?:\d{3})?(?!\d)")
_CLOCK = re.compile(rf"{_HOUR}:{_SIXTY}:{_SIXTY}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_DATE_WORDS = {"date", "dt", "day", "month", "period", "time", "timestamp", "ts", "datum", "fecha"}
_CODE_WORDS = {"account", "acct", "branch", "customer", "store", "code", "number", "no", "num"}
_STAMPED_WITHIN = timedelta(hours=3)


def generalised(name: str, value: str, ran: datetime) -> str:
    """
    >>> generalised("pFile", "sales_000123_20240301.csv", datetime(2024, 3, 2))
    'sales_000123_{date}.csv'
    """
    words = {word.lower() for word in _WORD.findall(name.rpartition(".")[2])}
    names_a_date = bool(words & _DATE_WORDS)
    if value.isdigit() and words & _CODE_WORDS and not names_a_date:
        return value
    if _CLOCK.fullmatch(value):
        return "{time}"
    for spelling, pattern in zip(_SPELLINGS, _PATTERNS, strict=True):
        value = pattern.sub(lambda it: _marker(it, spelling, ran, names_a_date), value)  # noqa: B023
    now = (ran - datetime(1970, 1, 1)).total_seconds()
    return _EPOCH.sub(lambda it: "{timestamp}" if abs(int(it[1]) - now) < 86_400 else it[0], value)


def _marker(found: re.Match[str], spelling: Spelling, ran: datetime, names_a_date: bool) -> str:
    reach = None if names_a_date and found[0] == found.string else spelling.reach
    days = [
        day for day in _readings(found["date"], spelling) if reach is None or abs((ran - day).days) <= reach
    ]
    if not days:
        return found[0]
    if found["time"] or (found["digits"] and (names_a_date or _is_stamp(found["digits"], ran))):
        return "{timestamp}"
    return spelling.marker + found.string[found.end("date") : found.end()]


def _readings(text: str, spelling: Spelling) -> Iterator[datetime]:
    bare = "".join(part.zfill(2) for part in re.split(r"[\W_]", text))
    for format in spelling.formats:
        try:
            yield datetime.strptime(bare, format)
        except ValueError:
            continue


def _is_stamp(digits: str, ran: datetime) -> bool:
    """Whether it is a time of day shortly before the run, or in its first minutes."""
    clock = datetime.strptime(digits.ljust(6, "0"), "%H%M%S").time()
    before = (ran + timedelta(minutes=5) - datetime.combine(ran.date(), clock)) % timedelta(days=1)
    # Codes are often short, or padded with zeros.
    looks_like_a_code = digits.startswith("00") or len(digits) < 6
    return before <= (timedelta(minutes=10) if looks_like_a_code else _STAMPED_WITHIN)
