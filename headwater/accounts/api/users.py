"""Managing users, for admins."""

from django.conf import settings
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
from headwater.accounts.models import Link, Role, User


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
        return Response(UserSerializer(new.save()).data, status=201)


class UserView(UsersView):
    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a user. The last active admin stays one."""
        with transaction.atomic():
            change = UserChangeSerializer(self.get_object(), data=request.data, partial=True)
            change.is_valid(raise_exception=True)
            return Response(UserSerializer(change.save()).data)


class UserLinkView(UsersView):
    @extend_schema(request=None, responses=LinkSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Make a one-time sign-in link, in place of the user's last."""
        user = self.get_object()
        if not user.is_active:
            raise ValidationError({"detail": "This user is deactivated."})
        url, link = Link.issue(user, settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}")
        return Response(LinkSerializer({"url": url, "expires": link.expires}).data)
