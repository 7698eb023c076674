"""What the commands that read the catalog share."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from datetime import datetime, time
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import dateparse, timezone

from catalog.models import Revision

WRONG_CALL = 2
CONTROL_CHARACTERS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


class CatalogCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def print_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(printable(line) + "\n")

    def print_json(self, value: Any) -> None:
        self.stdout.write(json.dumps(value, indent=2, default=str))


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return CONTROL_CHARACTERS.sub("\ufffd", text)


def wrong_call(message: str) -> CommandError:
    return CommandError(printable(message), returncode=WRONG_CALL)


def revision_as_of(when: str | None) -> int:
    """The revision with this id, or the one that stood at this time, or at the end of this day."""
    if when is None:
        return Revision.current().id
    published = Revision.objects.filter(published__isnull=False).order_by("id")
    found = (
        published.filter(id=int(when)) if when.isdecimal() else published.filter(published__lte=_moment(when))
    )
    if revision := found.last():
        return revision.id
    raise wrong_call(f"The catalog has no revision as of {when}.")


def _moment(text: str) -> datetime:
    try:
        day = dateparse.parse_date(text)
        moment = datetime.combine(day, time.max) if day else datetime.fromisoformat(text)
    except ValueError:
        raise wrong_call(f"{text} is neither a revision's id nor a date such as 2025-03-31.") from None
    return moment if moment.tzinfo else timezone.make_aware(moment)
