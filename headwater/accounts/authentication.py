from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from headwater.accounts.models import Token, User, digest


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("This token is not valid.")
        return token.user, token
