from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from headwater.accounts.models import Token, User, digest

# So that reading seldom has to write.
USE_NOTED_EVERY = timedelta(minutes=10)


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is not valid.")
        if token.is_expired:
            raise AuthenticationFailed(f"This token expired on {token.expires:%Y-%m-%d}.")
        now = timezone.now()
        if not token.last_used or now - token.last_used > USE_NOTED_EVERY:
            with suppress(DatabaseError):  # A full disk must not stop readers.
                Token.objects.filter(id=token.id).update(last_used=now)
        return token.user, token
