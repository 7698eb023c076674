"""Turns what the provider says of a person into a user, or a refusal."""

import re
from collections.abc import Mapping
from itertools import chain, count
from typing import Any

from django.db import transaction

from headwater.accounts.models import User
from headwater.accounts.provider import Provider
from headwater.audit.log import record
from headwater.audit.models import Deed

Claims = Mapping[str, Any]
ACTOR = "identity provider"


class NotAdmitted(Exception):
    """The sign-in page has the words for each `code`; `detail` is for the audit log."""

    def __init__(self, code: str, who: object, detail: str) -> None:
        self.code, self.who, self.detail = code, who, detail


def groups_in(claims: Claims, provider: Provider) -> list[object] | None:
    """The claim of that name, else the one at that path, as in `realm_access.roles`."""
    found: Any = claims
    for step in (
        [provider.groups_claim] if provider.groups_claim in claims else provider.groups_claim.split(".")
    ):
        found = found.get(step) if isinstance(found, Mapping) else None
    return found if found is None or isinstance(found, list) else [found]


def admit(claims: Claims, provider: Provider) -> User:
    # Only these two together are sure to stay one person's. Names and addresses are not.
    identity = f"{claims['iss']} {claims['sub']}"
    user = User.objects.filter(identity=identity).first()
    if user and not user.is_active:
        raise NotAdmitted("deactivated", user, "The user is deactivated.")
    groups = groups_in(claims, provider)
    role = provider.role_of(groups or ())
    if role is None:
        if user:
            _shut_out(user)
        unsent = f"The provider sent no claim {provider.groups_claim!r}."
        detail = unsent if groups is None else "None of their groups has a role."
        raise NotAdmitted("no-role", user or _username(claims, provider), detail)
    email = _text(claims, "email") if claims.get("email_verified") not in (False, "false") else ""
    profile = {"role": role, "name": _text(claims, "name")[:150], "email": email[:254]}
    with transaction.atomic():
        if user is None:
            name = _unused(_username(claims, provider))
            user, added = User.objects.get_or_create(
                identity=identity, defaults={"username": name, **profile}
            )
            if added:
                record(Deed.USER, ACTOR, user, f"Added with the role {role}.")
        if user.role != role:
            record(Deed.ROLE, ACTOR, user, f"Role: {user.role} → {role}.")
        User.objects.filter(id=user.id).update(**profile)
    user.refresh_from_db()
    return user


def _shut_out(user: User) -> None:
    user.set_unusable_password()  # A new one, which ends their sessions.
    user.save(update_fields=["password"])
    if revoked := user.tokens.all().delete()[0]:
        record(Deed.TOKEN, ACTOR, user, f"Tokens revoked: {revoked}.")


def _text(claims: Claims, name: str) -> str:
    value = claims.get(name)
    return "".join(filter(str.isprintable, value)).strip() if isinstance(value, str) else ""


def _username(claims: Claims, provider: Provider) -> str:
    name = _text(claims, provider.username_claim) or _text(claims, "email") or _text(claims, "sub")
    return re.sub(r"[^\w.@+-]", "_", User.normalize_username(name))[:140] or "user"


def _unused(name: str) -> str:
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(it for it in names if not User.objects.named(it).exists())
