"""Bounds the work on one program, since a few lines of macro code can make any amount."""

from catalog.limits import MOST_SAS_WORK


class TooMuch(Exception):
    """The message starts a sentence."""


class Budget:
    """A unit is about the work of one character of code."""

    def __init__(self, text: str) -> None:
        self._left = MOST_SAS_WORK + 10 * len(text)
        self._included: set[str] = set()

    def allow_for(self, included: str) -> None:
        if included not in self._included:
            self._included.add(included)
            self._left += 10 * len(included)

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise TooMuch("The program makes more code and columns than Headwater follows")
