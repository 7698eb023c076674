"""API tokens. Everyone manages their own, and admins everyone's."""

from typing import cast

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.generics import GenericAPIView, ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from headwater.accounts.api.serializers import IssuedTokenSerializer, NewTokenSerializer, TokenSerializer
from headwater.accounts.models import Role, Token, User, rank
from headwater.accounts.permissions import held_role
from headwater.audit.log import record
from headwater.audit.models import Deed

EVERYONE = OpenApiParameter("everyone", bool, description="For admins: all users' tokens.")


class TokensView(GenericAPIView[Token]):
    role = Role.VIEWER
    serializer_class = TokenSerializer
    queryset = Token.objects.select_related("user").order_by("-id")

    @property
    def is_admin(self) -> bool:
        return held_role(self.request) == Role.ADMIN

    def get_queryset(self) -> QuerySet[Token]:
        tokens = super().get_queryset()
        wants_all = self.request.method != "GET" or self.request.query_params.get("everyone") == "true"
        return tokens if wants_all and self.is_admin else tokens.filter(user=cast(User, self.request.user))


@extend_schema_view(get=extend_schema(parameters=[EVERYONE], description="Your tokens, newest first."))
class TokenListView(TokensView, ListAPIView[Token]):
    @extend_schema(request=NewTokenSerializer, responses={201: IssuedTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token. Its secret is shown only now."""
        if request.auth is not None:  # It could then outlive its own expiry.
            raise PermissionDenied("A token cannot make tokens. Sign in, or run `headwater token`.")
        new = NewTokenSerializer(data=request.data)
        new.is_valid(raise_exception=True)
        name, role, days = (new.validated_data[it] for it in ("name", "role", "days"))
        user = self._owner(new.validated_data.get("username"))
        if rank(role) > rank(user.role):
            raise ValidationError({"role": [f"{user} is a {user.role}, so their token can be no more."]})
        with transaction.atomic():
            secret = Token.issue(user, role, days, name)
            record(Deed.TOKEN, request, user, Token.issuing(role, days, name))
        return Response({"secret": secret}, status=201)

    def _owner(self, username: str | None) -> User:
        if not username:
            return cast(User, self.request.user)
        if not self.is_admin:
            raise PermissionDenied("Only admins make tokens for others.")
        if user := User.objects.named(username).filter(is_active=True).first():
            return user
        raise ValidationError({"username": ["No active user has that name."]})


class TokenView(TokensView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a token. Unless it is an admin's, a token can revoke only itself."""
        token = self.get_object()
        if request.auth not in (None, token) and not self.is_admin:
            raise PermissionDenied("This token can revoke only itself.")
        with transaction.atomic():
            record(Deed.TOKEN, request, token.user, f"Revoked the token {token.name or token.id!r}.")
            token.delete()
        return Response(status=204)
