"""Placeholders in scripts. Importing this does not load sqlglot."""

import re
from collections.abc import Callable

PLACEHOLDER = re.compile(r"\$\{([\w.:-]+)\}")
"""A placeholder with no value, however the script spelled it. Group 1 is its name."""

_MASKED_SECRET = "********"
_BRACES = r"\$\{(?:(?:hivevar|hiveconf):)?(?P<braces>[\w.:-]+)\}"
SPELLINGS = {
    "sqlplus": r"&&?(?P<ampersand>[A-Za-z_]\w*|\d+)\.?",
    "snowsql": r"&\{(?P<curly>\w+)\}|(?<![\w)])&(?P<ampersand>[A-Za-z_]\w*)|<%\s*(?P<angle>\w+)\s*%>",
    "sqlcmd": r"\$\((?P<brackets>\w+)\)",
    "bteq": r"(?<![\w$])\$(?P<shell>[A-Za-z_]\w*)",
    "psql": r"""(?<![:\w\[\])]):(?P<quote>['"]?)(?P<colon>[A-Za-z_]\w*)(?P=quote)""",
}


class Placeholders:
    """The values that a script has set so far, and behind them the catalog's."""

    def __init__(
        self, client: str, look_up: Callable[[str], str | None], tool: re.Pattern[str] | None = None
    ) -> None:
        self._client = client
        self._look_up = look_up
        self._tool = tool
        self._own = re.compile("|".join(filter(None, (_BRACES, SPELLINGS.get(client)))))
        self._values: dict[str, str] = {}
        self.enabled = True
        """SET DEFINE OFF makes `&` an ordinary character."""

    def define(self, name: str, value: str) -> None:
        self._values[name.upper()] = self.fill(value)[:10_000]

    def forget(self, name: str) -> None:
        self._values.pop(name.upper(), None)

    def fill(self, text: str, quoted: bool = False) -> str:
        """Put in the known values, and spell the rest as `PLACEHOLDER`. No line is added or lost."""
        if self._tool:
            return self._tool.sub(lambda match: self._value(match[1], match[0]), text)
        return self._own.sub(lambda match: self._replacement(match, quoted), text)

    def _replacement(self, match: re.Match[str], quoted: bool) -> str:
        spelling = match.lastgroup or ""
        if (spelling == "ampersand" and not self.enabled) or (spelling == "colon" and quoted):
            return match[0]
        name, quote = match[spelling], match.groupdict().get("quote") or ""
        may_be_text = quoted and spelling in ("ampersand", "shell")  # 'R&D'
        value = self._value(name, match[0] if may_be_text else f"${{{name}}}")
        return quote + value.replace(quote, quote * 2) + quote + "\n" * match[0].count("\n")

    def _value(self, name: str, otherwise: str) -> str:
        value = self._values[name.upper()] if name.upper() in self._values else self._look_up(name)
        return otherwise if value is None or _MASKED_SECRET in value else re.sub(r"[\r\n]", " ", value)
