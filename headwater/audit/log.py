from ipaddress import ip_address

from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from headwater.audit.models import Deed, Event

COMMAND_LINE = "command line"


def record(deed: Deed, request: Request | None, subject: object = "", detail: str = "") -> None:
    """Without a request, it was done at the command line."""
    actor, address = (request.user.get_username(), _address(request)) if request else (COMMAND_LINE, "")
    Event.objects.create(action=deed, actor=actor, subject=str(subject), detail=detail, address=address)


def _address(request: Request) -> str:
    try:
        return str(ip_address(BaseThrottle().get_ident(request) or ""))[:64]
    except ValueError:
        return ""
