"""Splits names, texts and queries into the same words: CUST_ACCT_NO and custAcctNo are "cust acct no"."""

import re
import unicodedata
from functools import lru_cache

LONGEST_NAME = 250
ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode does not take these apart into a letter and its accent.
STRUCK_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐħĦı", "oOlLdDhHi", strict=True)) | {"æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE"}
)
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
WORD = re.compile(r"\d+|[^\W\d_]+")
TOKEN = re.compile(r"[\w\u0300-\u036f]+")
FOLDERS = re.compile(r".*[/\\](?=.)")


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(STRUCK_LETTERS)


def words(text: str) -> list[str]:
    return WORD.findall(HUMP.sub(" ", unaccented(text[:LONGEST_NAME])[:LONGEST_NAME]).casefold())


@lru_cache(maxsize=20_000)
def token_words(token: str) -> tuple[str, ...]:
    """An identifier in a text, first as one word and then in its parts."""
    parts = words(token)
    return ("".join(parts), *parts) if len(parts) > 1 else tuple(parts)


def text_words(text: str) -> set[str]:
    return {word for token in set(TOKEN.findall(text)) for word in token_words(token)}


@lru_cache(maxsize=20_000)
def name_words(asset_type: str, name: str) -> tuple[str, ...]:
    return tuple(words(FOLDERS.sub("", name) if asset_type == "file" else name))


def search_name(asset_type: str, name: str) -> str:
    """The same for every letter case and separator: DimPassenger, DIMPASSENGER, dim_passenger."""
    return "".join(name_words(asset_type, name))[:LONGEST_NAME]
