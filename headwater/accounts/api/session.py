"""Signing in and out, for browsers."""

from contextlib import suppress
from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError as WeakPassword
from django.http import HttpRequest
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import PermissionDenied, Throttled, ValidationError
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from headwater.accounts.api.serializers import (
    LinkTokenSerializer,
    PasswordSerializer,
    SessionSerializer,
    Shape,
    SignInSerializer,
)
from headwater.accounts.models import EXTERNAL, Link, Role, User
from headwater.accounts.throttle import count_guess, forget_guesses
from headwater.audit.log import record
from headwater.audit.models import Deed

CAME_BY_LINK = "came_by_link"


def _read(serializer: type[Shape], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def _reply(user: object) -> Response:
    provider = {"provider": settings.OIDC.name} if settings.OIDC else {}
    return Response(SessionSerializer({"user": user if isinstance(user, User) else None, **provider}).data)


def open_session(request: HttpRequest, user: User, how: str) -> None:
    request.session.flush()
    request.session.clear_expired()
    auth.login(request, user)
    record(Deed.SIGN_IN, request, user, how)


def _sign_in(request: Request, user: User, *, by_link: bool) -> Response:
    if user.is_external:
        raise ValidationError({"detail": EXTERNAL})
    open_session(request._request, user, "With a one-time link." if by_link else "With a password.")
    request.session[CAME_BY_LINK] = by_link
    forget_guesses(user.username)
    return _reply(user)


class OpenView(APIView):
    permission_classes = [AllowAny]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # DRF checks only the signed-in, which would let another site sign a browser in.
        SessionAuthentication().enforce_csrf(request)


class SessionView(OpenView):
    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request) -> Response:
        """Who is signed in. Sets the `csrftoken` cookie."""
        get_token(request._request)
        return _reply(request.user)

    @extend_schema(request=SignInSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Sign in with a password."""
        given = _read(SignInSerializer, request)
        count_guess(request, given["username"])
        user = auth.authenticate(request._request, **given)
        if user is None:
            # People type passwords into the name's field by mistake, so only a user's own name is kept.
            known = User.objects.named(given["username"]).first()
            reason = (
                "The password was wrong." if known and known.is_active else "No active user has that name."
            )
            record(Deed.FAILED_SIGN_IN, request, known or "", reason)
            raise ValidationError({"detail": "The username or password is wrong."})
        return _sign_in(request, user, by_link=False)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Sign out."""
        if request.user.is_authenticated:
            record(Deed.SIGN_OUT, request, request.user)
        auth.logout(request._request)
        return Response(status=204)


class LinkSignInView(OpenView):
    @extend_schema(request=LinkTokenSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Sign in with the part of a one-time link after `#`."""
        token = _read(LinkTokenSerializer, request)["token"]
        user = Link.redeem(token)
        if user is None:
            # Counted as a guess, or strangers could fill the log without limit.
            with suppress(Throttled):
                count_guess(request, token)
                record(Deed.FAILED_SIGN_IN, request, detail="The link was used, expired or unknown.")
            raise ValidationError({"detail": "This link was used or has expired. Ask an admin for another."})
        return _sign_in(request, user, by_link=True)


class PasswordView(APIView):
    role = Role.VIEWER

    @extend_schema(request=PasswordSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Set your password, which ends your other sessions. After a link, `current` is not needed."""
        if request.auth is not None:  # A token would gain its user's whole role.
            raise PermissionDenied("A token cannot set a password.")
        user, given = cast(User, request.user), _read(PasswordSerializer, request)
        if user.is_external:
            raise ValidationError({"detail": EXTERNAL})
        if user.has_usable_password() and not request.session.get(CAME_BY_LINK):
            count_guess(request, user.username)
            if not user.check_password(given.get("current", "")):
                raise ValidationError({"current": ["This is not your current password."]})
            forget_guesses(user.username)
        try:
            validate_password(given["password"], user)
        except WeakPassword as error:
            raise ValidationError({"password": error.messages}) from error
        user.set_password(given["password"])
        user.save(update_fields=["password"])
        record(Deed.USER, request, user, "Set a new password.")
        Link.objects.filter(user=user).delete()
        auth.update_session_auth_hash(request._request, user)
        request.session[CAME_BY_LINK] = False
        return _reply(user)
