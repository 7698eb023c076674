from ipaddress import ip_address
from typing import cast

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from headwater.audit.models import Deed, Event

COMMAND_LINE = "command line"


def record(deed: Deed, by: HttpRequest | str | None, subject: object = "", detail: str = "") -> None:
    """`by` is a request or an actor's name. Without either, it was done at the command line."""
    by = by or COMMAND_LINE
    actor, address = (by, "") if isinstance(by, str) else (by.user.get_username(), client_address(by))
    Event.objects.create(action=deed, actor=actor, subject=str(subject), detail=detail, address=address)


def client_address(request: HttpRequest) -> str:
    try:
        return str(ip_address(BaseThrottle().get_ident(cast(Request, request)) or ""))[:64]
    except ValueError:
        return ""
