"""Finds assets and concepts by their names, their texts, and what the glossary says of them."""

from catalog.search.finding import search
from catalog.search.naming import named

__all__ = ["named", "search"]
