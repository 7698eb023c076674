"""Where the server listens, and what browsers call it."""

import errno
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from django.conf import settings
from django.core.management import CommandError
from django.http import HttpRequest

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000


@dataclass(frozen=True)
class Address:
    host: str
    listener: socket.socket

    @classmethod
    def listen(cls, host: str, port: int) -> "Address":
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            return cls(host, socket.create_server((host, port), family=family))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise CommandError(f"Port {port} is in use. Choose another with --port.") from error
            raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error

    @property
    def everywhere(self) -> bool:
        return ip_address(self.listener.getsockname()[0]).is_unspecified

    @property
    def name(self) -> str:
        if self.everywhere:
            return "localhost"
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def origin(self) -> str:
        return settings.PUBLIC_URL or f"http://{self.name}:{self.listener.getsockname()[1]}"

    @property
    def allowed_host(self) -> str:
        """On every interface, the machine's names cannot be known unless HEADWATER_URL gives one."""
        return "*" if self.everywhere and not settings.PUBLIC_URL else self.name

    def remember(self) -> None:
        (settings.HOME / "origin").write_text(self.origin)


def origin_of(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def last_origin() -> str:
    """For links that are printed outside the server."""
    remembered = settings.HOME / "origin"
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL
    return remembered.read_text() if remembered.exists() else f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
