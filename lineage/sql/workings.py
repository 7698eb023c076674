"""Lists the formulas that a value passed, for each column that it comes from."""

from collections import deque
from collections.abc import Hashable

from lineage.sql.results import BoundValue, Formula, Link, Source, Workings
from lineage.sql.values import Place, Value

MOST_FORMULAS = 50
MOST_VALUES = 2000
LONGEST_TEXT = 4000


class Formulas:
    """Those nearest to the result. One with no text stands for all that lie beyond the limits."""

    def __init__(self, value: Value) -> None:
        # Each link, with the origins that pass it; none for a formula of constants.
        self._links: dict[Link, set[Hashable]] = {}
        found: set[Formula] = set()
        seen: set[tuple[Value, Formula | None, str]] = set()
        pending: deque[tuple[Value, Formula | None, str]] = deque([(value, None, "")])
        while pending:
            value, user, name = visit = pending.popleft()
            if visit in seen:
                continue
            seen.add(visit)
            if not name and user and value.name.casefold() in user.text.casefold():
                name = value.name
            formula = _formula(value, name)
            is_beyond = len(seen) > MOST_VALUES or (len(found) >= MOST_FORMULAS and formula not in found)
            if not value.is_worked:
                if value.origins:
                    self._add(None, user, value)
            elif is_beyond:
                cut = Formula(name, "", user.line if user else 1, 0)
                self._add(cut, user, value)
                if value.origins:
                    self._add(None, cut, value)
            elif formula:
                found.add(formula)
                self._add(formula, user, value)
                pending.extend((part, formula, "") for part in value.parts)
            else:
                pending.extendleft((part, user, name) for part in reversed(value.parts))

    @property
    def links(self) -> Workings:
        return tuple(self._links)

    def _add(self, used: Formula | None, user: Formula | None, value: Value) -> None:
        self._links.setdefault(Link(used, user), set()).update(map(_key, value.origins))

    def of(self, origin: Source | BoundValue | None) -> Workings:
        """The way of one origin, with the constants that join it. None asks for a constant's."""
        key = _key(origin)
        links: list[Link] = []
        users: set[Formula | None] = {None}
        for link, origins in self._links.items():
            if link.user in users and (key in origins or origins <= {None}) and (link.used or key in origins):
                links.append(link)
                users.add(link.used)
        return tuple(links)


def _key(origin: Source | BoundValue | None) -> Hashable:
    return (origin.table, origin.column) if isinstance(origin, Source) else origin


def _formula(value: Value, name: str) -> Formula | None:
    if value.formula is None:
        return None
    span = value.formula.span() if isinstance(value.formula, Place) else value.formula
    text = span.text if len(span.text) <= LONGEST_TEXT else span.text[:LONGEST_TEXT] + " …"
    return Formula(name, text, span.line, span.at)
