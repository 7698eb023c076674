"""Splits names and queries into the same words: CUST_ACCT_NO and custAcctNo are both "cust acct no"."""

import re
import unicodedata
from functools import lru_cache

LONGEST_NAME = 250
ACCENTS = re.compile("[\u0300-\u036f]")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
WORD = re.compile(r"\d+|[^\W\d_]+")
FOLDERS = re.compile(r".*[/\\](?=.)")


def words(text: str) -> list[str]:
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text[:LONGEST_NAME]))
    return WORD.findall(HUMP.sub(" ", plain).casefold())


@lru_cache(maxsize=20_000)
def name_words(asset_type: str, name: str) -> tuple[str, ...]:
    return tuple(words(FOLDERS.sub("", name) if asset_type == "file" else name))


def search_name(asset_type: str, name: str) -> str:
    """The same for every letter case and separator: DimPassenger, DIMPASSENGER, dim_passenger."""
    return "".join(name_words(asset_type, name))[:LONGEST_NAME]
