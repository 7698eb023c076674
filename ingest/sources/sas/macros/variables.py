"""Macro variables and their scopes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ingest.sources.sas.macros.values import AT_RUN_TIME, RESERVED, one_of, placeholder

# None is a value that only a run knows.
Scopes = list[dict[str, str | None]]

_REFERENCE = re.compile(r"&&|&([^\W\d]\w*)\.?")
# SAS sets these after each step, whatever the program last put there.
_STATUS = re.compile(r"sql(?:x?rc|obs|xmsg)|sys(?:err|rc|cc|librc|filrc|info|nobs)")
_HELD = "\x04"


class Variables:
    def __init__(self, given: Callable[[str], str | None]) -> None:
        self.scopes: Scopes = [{"syslast": None}]
        self._given = given
        # Those that the program expects from outside, by their lower case.
        self.parameters: dict[str, tuple[str, str | None]] = {}
        # For one whose value only a run knows, the unknown variables that it was computed from.
        self.made_from: dict[str, list[str]] = {}

    def own(self, name: str) -> str | None:
        scope = self._holder(name.lower())
        return scope.get(name.lower())

    def value(self, name: str) -> str:
        key = name.lower()
        if _STATUS.fullmatch(key):
            return placeholder(name)
        if (value := self.own(key)) is not None:
            return value
        if key not in self.parameters:
            given = self._given(name)
            self.parameters[key] = name, given and RESERVED.sub("", given)
        spelled, value = self.parameters[key]
        return placeholder(spelled) if value is None else value

    def exists(self, name: str) -> bool:
        return name.lower() in self._holder(name.lower())

    def set(self, name: str, value: str | None) -> None:
        is_known = value is not None and AT_RUN_TIME not in value.lower()
        self._holder(name.lower())[name.lower()] = value if is_known else None

    def set_global(self, name: str, value: str | None) -> None:
        self.scopes[0][name.lower()] = value

    def forget(self, name: str) -> None:
        self._holder(name.lower(), self.scopes[0])[name.lower()] = None

    def resolve(self, text: str) -> str:
        """`&&a&i` takes a pass for each doubling."""
        while "&&" in text:
            text = _REFERENCE.sub(lambda it: self.value(it[1]).replace("&", _HELD) if it[1] else "&", text)
            if _HELD in text:
                return AT_RUN_TIME
        return _REFERENCE.sub(lambda it: self.value(it[1]), text)

    def saved(self) -> Scopes:
        return [dict(scope) for scope in self.scopes]

    def join(self, outcomes: Sequence[Scopes]) -> None:
        """After branches of which any may have run."""
        self.scopes = outcomes[0]
        for scopes in outcomes[1:]:
            for joined, other in zip(self.scopes, scopes, strict=True):
                for name, _ in joined.items() ^ other.items():
                    values = [it[name] for it in (joined, other) if name in it]
                    if len(values) == 1 and name in self.parameters:
                        values.append(self.parameters[name][1] or placeholder(self.parameters[name][0]))
                    known = [value for value in values if value is not None]
                    joined[name] = one_of(known) if known == values else None

    def _holder(self, key: str, otherwise: dict[str, str | None] | None = None) -> dict[str, str | None]:
        fallback = self.scopes[-1] if otherwise is None else otherwise
        return next((scope for scope in reversed(self.scopes) if key in scope), fallback)
