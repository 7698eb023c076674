"""The settings of sign-in through an OpenID Connect provider."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

PREFIX = "HEADWATER_OIDC_"
HIGHEST_FIRST = ("admin", "steward", "viewer")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    scopes: str
    username_claim: str
    groups_claim: str
    groups: tuple[tuple[str, frozenset[str]], ...]

    def role_of(self, groups: Iterable[object]) -> str | None:
        held = {group for group in groups if isinstance(group, str)}
        return next((role for role, its in self.groups if its & held), None)


def configured(environment: Mapping[str, str]) -> Provider | None:
    def value(name: str, default: str = "") -> str:
        return environment.get(PREFIX + name, "").strip() or default

    if not (issuer := value("ISSUER")):
        return None
    address = urlsplit(issuer)
    if not (address.scheme == "https" or (address.scheme == "http" and address.hostname in LOOPBACK)):
        raise ImproperlyConfigured(f"{PREFIX}ISSUER must start with https://.")
    if not value("CLIENT_ID"):
        raise ImproperlyConfigured(f"With {PREFIX}ISSUER, set {PREFIX}CLIENT_ID.")
    # Not commas or spaces, which directories put inside a group's name.
    groups = tuple(
        (role, frozenset(filter(None, map(str.strip, value(f"{role.upper()}_GROUPS").split(";")))))
        for role in HIGHEST_FIRST
    )
    if not any(names for _, names in groups):
        raise ImproperlyConfigured(
            f"With {PREFIX}ISSUER, set {PREFIX}VIEWER_GROUPS, {PREFIX}STEWARD_GROUPS or {PREFIX}ADMIN_GROUPS."
        )
    return Provider(
        issuer=issuer,
        client_id=value("CLIENT_ID"),
        client_secret=value("CLIENT_SECRET"),
        name=value("NAME", "single sign-on"),
        scopes=" ".join(dict.fromkeys(["openid", *value("SCOPES", "profile email").split()])),
        username_claim=value("USERNAME_CLAIM", "preferred_username"),
        groups_claim=value("GROUPS_CLAIM", "groups"),
        groups=groups,
    )
