"""Links that stewards drew, and edges that they marked as wrong."""

from django.db.models import Q
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from catalog.api.serializers import AssetSerializer, IdField, Shape
from catalog.assets import all_below
from lineage import links
from lineage.models import ManualLink
from lineage.vocabulary import Kind

LINK_KINDS = [Kind.DIRECT.word, Kind.INDIRECT.word]


class NewLinkSerializer(Shape):
    """Give `source` and `target` to draw a link, or `edge` to mark that edge as wrong."""

    source = IdField(required=False)  # type: ignore[assignment]
    target = IdField(required=False)
    kind = s.ChoiceField(
        LINK_KINDS, default="direct", help_text="An indirect link ends at the target's table."
    )
    edge = IdField(required=False)
    reason = s.CharField(max_length=2000)


class ManualLinkSerializer(Shape):
    id = s.IntegerField()
    source = AssetSerializer()  # type: ignore[assignment]
    target = AssetSerializer()
    kind = s.ChoiceField(LINK_KINDS)
    via = AssetSerializer(allow_null=True, help_text="The job whose edge is wrong; none for a drawn link.")
    author = s.CharField()
    reason = s.CharField()
    time = s.DateTimeField()
    in_effect = s.BooleanField(help_text="False while the catalog lacks an end, or the edge that is denied.")


class LinkQuerySerializer(Shape):
    asset = IdField(required=False, help_text="Only those that touch it, or anything under it.")
    lapsed = s.BooleanField(default=False, help_text="Only those that are not in effect.")


class LinksView(PagedView):
    write_role = "steward"

    @extend_schema(parameters=[LinkQuerySerializer], responses=ManualLinkSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        found = ManualLink.objects.at(self.moment).select_related("edit", "first_edit").order_by("-id")
        query = self.query(LinkQuerySerializer)
        if asset := query.get("asset"):
            ids = all_below([self.asset(asset).id], self.moment)
            found = found.filter(Q(source__among=ids) | Q(target__among=ids) | Q(via__among=ids))
        if query["lapsed"]:
            found = found.exclude(id__among=links.in_effect(list(found), self.moment))
        return self.page(found, lambda page: links.describe_links(page, self.moment))

    @extend_schema(request=NewLinkSerializer, responses={201: ManualLinkSerializer})
    def post(self, request: Request) -> Response:
        """It takes effect at once, and outlives imports."""
        form = self.body(NewLinkSerializer)
        signature = request.user.get_username(), form["reason"]
        try:
            if form.keys() & {"edge", "source", "target"} == {"edge"}:
                link = links.mark_wrong(form["edge"], self.moment, *signature)
            elif form.keys() & {"edge", "source", "target"} == {"source", "target"}:
                source, target = self.asset(form["source"]), self.asset(form["target"])
                link = links.draw(source, target, Kind[form["kind"].upper()], *signature)
            else:
                raise links.BadLink("Give a source and a target, or an edge.")
        except links.BadLink as error:
            raise ValidationError({"detail": str(error)}) from None
        return Response(links.describe_links([link], self.moment)[0], status=201)


class LinkView(CatalogView):
    write_role = "steward"

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        links.withdraw(get_object_or_404(ManualLink.objects.standing(), id=id), request.user.get_username())
        return Response(status=204)
