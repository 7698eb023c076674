from __future__ import annotations

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView
from catalog.api.serializers import AssetSerializer, CrumbSerializer, IdField, Shape
from catalog.search import search
from catalog.search.filters import FACETS
from catalog.search.matches import MOST_MATCHES, Reason
from catalog.search.results import results

MOST_CHOSEN = 100


def _choices(child: s.CharField | IdField, help_text: str) -> s.ListField:
    return s.ListField(child=child, default=list, max_length=MOST_CHOSEN, help_text=help_text)


class SearchQuerySerializer(Shape):
    q = s.CharField(allow_blank=True, max_length=500)
    limit = s.IntegerField(default=50, min_value=1, max_value=MOST_MATCHES)
    type = _choices(s.CharField(), "Only these types.")


class ResultsQuerySerializer(SearchQuerySerializer):
    offset = s.IntegerField(default=0, min_value=0)
    source = _choices(s.CharField(), "Only what these sources name.")  # type: ignore[assignment]
    steward = _choices(IdField(), "Only what these stewards look after, by inheritance too.")
    term = _choices(IdField(), "Only what has one of these terms.")
    label = _choices(IdField(), "Only what has one of these labels.")  # type: ignore[assignment]


class PieceSerializer(Shape):
    text = s.CharField(help_text="Plain text, never HTML.")
    marked = s.BooleanField()


class WhySerializer(Shape):
    reason = s.ChoiceField([reason.value for reason in Reason])
    text = s.CharField()
    snippet = PieceSerializer(many=True, help_text="Empty unless a text matched.")
    document = s.IntegerField(allow_null=True, help_text="For the SQL of a script, view or procedure.")
    line = s.IntegerField(allow_null=True)


class HitSerializer(Shape):
    asset = AssetSerializer()
    name = PieceSerializer(many=True)
    why = WhySerializer()
    replaced_by = CrumbSerializer(allow_null=True)


class ResultRowSerializer(Shape):
    job = AssetSerializer(allow_null=True, help_text="Set when several hits are folded under it.")
    count = s.IntegerField()
    hits = HitSerializer(many=True, help_text="The best 20.")


class FacetValueSerializer(Shape):
    value = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    count = s.IntegerField()
    more = s.BooleanField(help_text="Counting stopped, so there may be more.")


class FacetSerializer(Shape):
    name = s.ChoiceField(FACETS)
    values = FacetValueSerializer(many=True)


class ResultsSerializer(Shape):
    searched_instead = s.CharField(allow_blank=True, help_text="The query with its typos mended, if it was.")
    count = s.IntegerField(help_text="Of hits, up to 1,000.")
    more = s.BooleanField(help_text="Counting stopped, so there may be more.")
    row_count = s.IntegerField(help_text="`offset` and `limit` count rows.")
    rows = ResultRowSerializer(many=True)
    facets = FacetSerializer(many=True)


class SearchView(CatalogView):
    @extend_schema(parameters=[SearchQuerySerializer], responses=AssetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Assets and concepts, best first."""
        query = self.query(SearchQuerySerializer)
        hits = search(query["q"], self.moment, query["limit"], query["type"])
        return Response([hit.as_json() for hit in hits])


class ResultsView(CatalogView):
    @extend_schema(parameters=[ResultsQuerySerializer], responses=ResultsSerializer)
    def get(self, request: Request) -> Response:
        """The same hits, with why each matched, folded by job, and counted by facet."""
        query = self.query(ResultsQuerySerializer)
        filters = {facet: query[facet] for facet in FACETS}
        return Response(results(query["q"], filters, self.moment, query["offset"], query["limit"]))
