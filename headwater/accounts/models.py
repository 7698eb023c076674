import hashlib
import secrets
from datetime import timedelta
from typing import ClassVar

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

LINK_LIFETIME = timedelta(hours=24)
TOKEN_DAYS, MOST_TOKEN_DAYS = 90, 730
EXTERNAL = "This user signs in through the identity provider, with no password or link."


class Role(models.TextChoices):
    """Each may do all that the ones before it may."""

    VIEWER = "viewer"
    STEWARD = "steward"
    ADMIN = "admin"


def rank(role: str) -> int:
    return Role.values.index(role)


def digest(secret: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def no_password() -> str:
    return make_password(None)


class UserManager(BaseUserManager["User"]):
    def named(self, username: str | None) -> models.QuerySet["User"]:
        return self.filter(username__iexact=User.normalize_username(username or ""))

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.named(username).get()

    def admins(self) -> models.QuerySet["User"]:
        return self.filter(role=Role.ADMIN, is_active=True)


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    password = models.CharField(max_length=128, default=no_password)
    name = models.CharField(max_length=150, blank=True)
    email = models.EmailField(blank=True)
    role = models.CharField(max_length=10, choices=Role, default=Role.VIEWER)
    is_active = models.BooleanField(default=True)
    # The OpenID Connect issuer and its id for this person.
    identity = models.TextField(null=True, unique=True)  # noqa: DJ001

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_ignores_case")]

    @property
    def is_external(self) -> bool:
        """Then the provider is their only way in, or they could keep a role that it has taken away."""
        return bool(self.identity and settings.OIDC)


class Token(models.Model):
    """For `Authorization: Bearer`. It acts with its own role or its user's, whichever is lower."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role)
    created = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=100, blank=True)
    expires = models.DateTimeField()
    last_used = models.DateTimeField(null=True)

    @classmethod
    def issue(cls, user: User, role: str, days: int = TOKEN_DAYS, name: str = "") -> str:
        secret, expires = f"hw_{secrets.token_urlsafe(32)}", timezone.now() + timedelta(days)
        cls.objects.create(user=user, role=role, digest=digest(secret), name=name, expires=expires)
        return secret

    @staticmethod
    def issuing(role: str, days: int, name: str) -> str:
        """For the audit log."""
        return f"Issued a token with the role {role}. Days: {days}." + f" Name: {name}." * bool(name)

    @property
    def is_expired(self) -> bool:
        return self.expires <= timezone.now()


class Link(models.Model):
    """Signs its user in once. A new one replaces the last."""

    user = models.OneToOneField(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    @classmethod
    def issue(cls, user: User, origin: str) -> tuple[str, "Link"]:
        secret = secrets.token_urlsafe(32)
        fresh = {"digest": digest(secret), "expires": timezone.now() + LINK_LIFETIME}
        link, _ = cls.objects.update_or_create(user=user, defaults=fresh)
        # Browsers do not send a fragment, so the secret reaches no proxy's log.
        return f"{origin}/welcome#{secret}", link

    @classmethod
    def redeem(cls, secret: str) -> User | None:
        valid = cls.objects.filter(digest=digest(secret), expires__gt=timezone.now())
        link = valid.filter(user__is_active=True).select_related("user").first()
        # Of two requests at once, only one deletes the row.
        return link.user if link and valid.delete()[0] else None


class Attempt(models.Model):
    """A recent password guess that did not prove right. In the database, so that all processes count it."""

    username = models.CharField(max_length=64, help_text="Hashed: people type passwords here by mistake.")
    address = models.CharField(max_length=64)
    time = models.DateTimeField(default=timezone.now, db_index=True)
