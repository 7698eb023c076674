from __future__ import annotations

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from lineage.api import serializers as shapes
from lineage.coverage import coverage
from lineage.designs import canvas, stage_design
from lineage.gaps import describe_causes, ranked_causes
from lineage.report import Question, lineage_report
from lineage.tabular import FILE_FORMATS
from lineage.usage import usage
from lineage.vocabulary import Basis, Direction, Level


class ReportView(CatalogView):
    def report(self, id: int) -> dict[str, Any]:
        query = self.query(shapes.LineageQuerySerializer)
        direction, level = Direction(query.pop("direction")), Level[query.pop("level").upper()]
        basis = Basis[query.pop("basis").upper()]
        return lineage_report(Question(self.asset(id), direction, self.revision, level, basis=basis, **query))


class LineageView(ReportView):
    @extend_schema(parameters=[shapes.LineageQuerySerializer], responses=shapes.LineageSerializer)
    def get(self, request: Request, id: int) -> Response:
        """Where an asset comes from, or where it goes."""
        return Response(self.report(id))


class LineageFileView(ReportView):
    extension = ""

    @extend_schema(parameters=[shapes.LineageQuerySerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        """The same report as a file, with a row for each asset reached."""
        write, content_type = FILE_FORMATS[self.extension]
        report = self.report(id)
        name = f"{slugify(self.asset(id).name)[:80] or 'lineage'}-{report['direction']}.{self.extension}"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(write(report), content_type=content_type, headers=headers)


class UsageView(CatalogView):
    @extend_schema(responses=shapes.UsageSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(usage(self.asset(id), self.revision))


class CanvasView(CatalogView):
    @extend_schema(responses=shapes.CanvasSerializer)
    def get(self, request: Request, id: int) -> Response:
        """A job's stages and links, placed as its designer placed them."""
        return Response(canvas(self.asset(id), self.revision))


class StageDesignView(CatalogView):
    @extend_schema(responses=shapes.StageDesignSerializer)
    def get(self, request: Request, id: int) -> Response:
        """A stage's links, columns and variables."""
        return Response(stage_design(self.asset(id), self.revision))


class CoverageView(CatalogView):
    @extend_schema(responses=shapes.CoverageSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For each source, how many of the columns that it writes are fully traced."""
        return Response(coverage(self.current))


class GapsView(PagedView):
    @extend_schema(parameters=[shapes.GapQuerySerializer], responses=shapes.GapGroupSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Gaps by cause; the one that blocks most comes first."""
        ranked = ranked_causes(self.revision, **self.query(shapes.GapQuerySerializer))
        return self.page(ranked, lambda causes: describe_causes(causes, self.revision))
