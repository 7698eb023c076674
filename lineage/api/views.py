from __future__ import annotations

from typing import Any

import orjson
from drf_spectacular.utils import extend_schema
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from lineage.api import serializers as shapes
from lineage.coverage import coverage
from lineage.designs import canvas, stage_design
from lineage.gaps import describe_causes, ranked_causes
from lineage.listing import Listing
from lineage.question import Question
from lineage.report import Parts, lineage_report
from lineage.usage import usage
from lineage.vocabulary import Basis, Direction, Level

LISTED = [shapes.QuestionSerializer, shapes.ListingSerializer]


class QuickRenderer(JSONRenderer):
    """A report may be megabytes of JSON, which the standard library takes ten times as long to write."""

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        options = orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATETIME
        return orjson.dumps(data, self.encoder_class().default, options)


class QuestionView(CatalogView):
    # That of the file asked for, if any.
    extension = ""

    def question(self, id: int) -> Question:
        query = self.query(shapes.QuestionSerializer)
        return Question(
            self.asset(id),
            Direction(query["direction"]),
            self.moment,
            Level[query["level"].upper()],
            query["indirect"],
            query["control"],
            Basis[query["basis"].upper()],
            *(self.asset(query[end]) if end in query else None for end in ("to", "through")),
        )


class LineageView(QuestionView):
    renderer_classes = [QuickRenderer]

    @extend_schema(parameters=LISTED, responses=shapes.LineageSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Where an asset comes from, or where it goes."""
        question, listing = self.question(id), Listing(**self.query(shapes.ListingSerializer))
        return Response(lineage_report(question, listing, Parts.shown_in(self.extension)))


class UsageView(CatalogView):
    @extend_schema(parameters=[shapes.UsageQuerySerializer], responses=shapes.UsageSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(usage(self.asset(id), self.moment, **self.query(shapes.UsageQuerySerializer)))


class CanvasView(CatalogView):
    @extend_schema(responses=shapes.CanvasSerializer)
    def get(self, request: Request, id: int) -> Response:
        """A job's stages and links, placed as its designer placed them."""
        return Response(canvas(self.asset(id), self.moment))


class StageDesignView(CatalogView):
    @extend_schema(responses=shapes.StageDesignSerializer)
    def get(self, request: Request, id: int) -> Response:
        """A stage's links, columns and variables."""
        return Response(stage_design(self.asset(id), self.moment))


class CoverageView(CatalogView):
    @extend_schema(responses=shapes.CoverageSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For each source, how many of the columns that it writes are fully traced."""
        return Response(coverage(self.current))


class GapsView(PagedView):
    @extend_schema(parameters=[shapes.GapQuerySerializer], responses=shapes.GapGroupSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Gaps by cause; the one that blocks most comes first."""
        ranked = ranked_causes(self.moment, **self.query(shapes.GapQuerySerializer))
        return self.page(ranked, lambda causes: describe_causes(causes, self.moment))
