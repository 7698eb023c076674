"""A user's own watches and notices."""

from __future__ import annotations

from typing import Any, cast

from django.conf import settings
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from catalog.api.serializers import AssetSerializer, CrumbSerializer, IdField, Shape
from catalog.glossary.describing import Names
from headwater.accounts.models import Role, User
from headwater.watching.models import Watch
from headwater.watching.noticing import followed


class WatchSerializer(Shape):
    asset = AssetSerializer()
    absent = s.BooleanField(help_text="It is not in the catalog now. The watch waits for its return.")


class WatchingSerializer(Shape):
    watching = s.BooleanField()


class NoticeSerializer(Shape):
    id = s.IntegerField()
    time = s.DateTimeField(source="publication.time")
    title = s.CharField()
    watched = CrumbSerializer(many=True)
    changes = s.ListField(child=s.CharField())
    link = s.CharField(help_text="The page that shows the change.")
    read = s.BooleanField()


class UnreadSerializer(Shape):
    unread = s.IntegerField()
    mailed_to = s.CharField(allow_blank=True, help_text="Empty without a mail server, or an address.")


class ReadSerializer(Shape):
    notices = s.ListField(child=IdField(), required=False, max_length=1000, help_text="Default: all.")


class OwnView(CatalogView):
    role = Role.VIEWER
    has_past = False

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def watched(self) -> dict[int, int]:
        """For each asset that was chosen, newest first, the one that it is now."""
        chosen = list(self.user.watches.order_by("-id").values_list("asset", flat=True))
        views = followed(chosen, self.moment)
        return {id: views[id].id if id in views else id for id in chosen}


class WatchesView(OwnView, PagedView):
    @extend_schema(responses=WatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What you watch, newest first."""
        return self.page(list(dict.fromkeys(self.watched().values())), self._described)

    def _described(self, ids: list[int]) -> list[dict[str, Any]]:
        values = map(Names(ids, self.moment).value, ids)
        return [{"asset": it["asset"], "absent": it["absent"]} for it in values]


class WatchView(OwnView):
    @extend_schema(responses=WatchingSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Whether you watch the asset or term with this id."""
        return Response({"watching": bool(self._leading_to(id))})

    @extend_schema(request=None, responses=WatchingSerializer)
    def put(self, request: Request, id: int) -> Response:
        Watch.objects.get_or_create(user=self.user, asset=self.asset(id).id)
        return Response({"watching": True})

    @extend_schema(responses={200: WatchingSerializer})
    def delete(self, request: Request, id: int) -> Response:
        self.user.watches.filter(asset__among=self._leading_to(id)).delete()
        return Response({"watching": False})

    def _leading_to(self, id: int) -> list[int]:
        return [chosen for chosen, now in self.watched().items() if id in (chosen, now)]


class NoticesView(OwnView, PagedView):
    @extend_schema(responses=NoticeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        notices = self.user.notices.select_related("publication").order_by("-publication_id")
        return self.page(notices, lambda page: list(NoticeSerializer(page, many=True).data))


class UnreadView(OwnView):
    @extend_schema(responses=UnreadSerializer)
    def get(self, request: Request) -> Response:
        unread = self.user.notices.filter(read=False).count()
        return Response({"unread": unread, "mailed_to": self.user.email if settings.EMAIL_HOST else ""})

    @extend_schema(request=ReadSerializer, responses=UnreadSerializer)
    def post(self, request: Request) -> Response:
        """Marks notices as read."""
        chosen, notices = self.body(ReadSerializer).get("notices"), self.user.notices.all()
        (notices if chosen is None else notices.filter(id__in=chosen)).update(read=True)
        return self.get(request)


urlpatterns = [
    path("watches/", WatchesView.as_view()),
    path("watches/<int:id>/", WatchView.as_view()),
    path("notices/", NoticesView.as_view()),
    path("notices/unread/", UnreadView.as_view()),
]
