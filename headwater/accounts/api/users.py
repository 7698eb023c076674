"""Managing users, for admins."""

from django.db import transaction
from django.db.models.functions import Lower
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.generics import GenericAPIView, ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from headwater.accounts.api.serializers import (
    LinkSerializer,
    NewUserSerializer,
    UserChangeSerializer,
    UserSerializer,
)
from headwater.accounts.models import EXTERNAL, Link, Role, User
from headwater.address import origin_of
from headwater.audit.log import record
from headwater.audit.models import Deed


class UsersView(GenericAPIView[User]):
    role = Role.ADMIN
    queryset = User.objects.order_by(Lower("username"))
    serializer_class = UserSerializer


class UserListView(UsersView, ListAPIView[User]):
    @extend_schema(request=NewUserSerializer, responses={201: UserSerializer})
    def post(self, request: Request) -> Response:
        """Add a user, who then needs a link to sign in."""
        new = NewUserSerializer(data=request.data)
        new.is_valid(raise_exception=True)
        with transaction.atomic():
            user = new.save()
            record(Deed.USER, request, user, f"Added with the role {user.role}.")
        return Response(UserSerializer(user).data, status=201)


class UserView(UsersView):
    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a user. The last active admin stays one."""
        with transaction.atomic():
            change = UserChangeSerializer(self.get_object(), data=request.data, partial=True)
            change.is_valid(raise_exception=True)
            before, after = UserSerializer(change.instance).data, UserSerializer(change.save()).data
            for field in (it for it in after if after[it] != before[it]):
                told = f"{field.capitalize()}: {_in_words(before[field])} → {_in_words(after[field])}."
                record(Deed.ROLE if field == "role" else Deed.USER, request, after["username"], told)
            return Response(after)


def _in_words(value: str | bool) -> str:
    return {True: "yes", False: "no", "": "none"}.get(value, str(value))


class UserLinkView(UsersView):
    @extend_schema(request=None, responses=LinkSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Make a one-time sign-in link, in place of the user's last."""
        user = self.get_object()
        if not user.is_active:
            raise ValidationError({"detail": "This user is deactivated."})
        if user.is_external:
            raise ValidationError({"detail": EXTERNAL})
        url, link = Link.issue(user, origin_of(request))
        record(Deed.USER, request, user, "Made a sign-in link.")
        return Response(LinkSerializer({"url": url, "expires": link.expires}).data)
