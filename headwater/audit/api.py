"""The audit log can only be read."""

from __future__ import annotations

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from catalog.api.serializers import Shape
from headwater.accounts.models import Role
from headwater.audit.models import Deed, Event
from lineage.tabular import CONTENT_TYPES, Sheet, as_csv

TEXTS = ("action", "actor", "subject", "detail", "address")
LOOK_UPS = {
    "action": "action",
    "actor": "actor__iexact",
    "since": "time__date__gte",
    "until": "time__date__lte",
}


class EventSerializer(s.ModelSerializer[Event]):
    class Meta:
        model = Event
        fields = read_only_fields = ("id", "time", *TEXTS)


class EventQuerySerializer(Shape):
    action = s.ChoiceField(Deed.values, required=False)
    actor = s.CharField(required=False, max_length=255)
    text = s.CharField(required=False, max_length=255, help_text="In the subject, the detail or the address.")
    since = s.DateField(required=False, help_text="The first day, in UTC.")
    until = s.DateField(required=False, help_text="The last day, in UTC.")


class LogView(CatalogView):
    role = Role.ADMIN
    has_past = False

    def events(self) -> QuerySet[Event]:
        query = self.query(EventQuerySerializer)
        events = Event.objects.order_by("-id")
        if text := query.pop("text", ""):
            events = events.filter(Q(subject__icontains=text) | Q(detail__icontains=text) | Q(address=text))
        return events.filter(**{LOOK_UPS[name]: value for name, value in query.items()})


class EventsView(LogView, PagedView):
    @extend_schema(parameters=[EventQuerySerializer], responses=EventSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        return self.page(self.events(), lambda page: list(EventSerializer(page, many=True).data))


class EventsFileView(LogView):
    @extend_schema(parameters=[EventQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponse:
        """All that pass the filters, as a file."""
        events = self.events().values_list("time", *TEXTS).iterator()
        rows = ((time.isoformat(), *texts) for time, *texts in events)
        return HttpResponse(
            as_csv([Sheet("Audit log", ("Time", *map(str.capitalize, TEXTS)), rows, main=True)]),
            content_type=CONTENT_TYPES["csv"],
            headers={"Content-Disposition": content_disposition_header(True, "audit-log.csv")},
        )


urlpatterns = [path("audit-log/", EventsView.as_view()), path("audit-log/csv/", EventsFileView.as_view())]
