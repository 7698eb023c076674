from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.fields import ListField
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response

from catalog.api.serializers import LARGEST_ID, AsOfSerializer, Shape
from catalog.assets import AssetView, load_in_order
from catalog.models import Revision
from catalog.moments import NoSuchMoment, as_of
from catalog.redirects import successors
from catalog.versioning import Moment


class CatalogView(GenericAPIView[Any]):
    """Reads the catalog as it stands at one moment, throughout a request."""

    pagination_class: Any = None

    @cached_property
    def moment(self) -> Moment:
        try:
            return as_of(self.query(AsOfSerializer).get("as_of") if self.request.method == "GET" else None)
        except NoSuchMoment as error:
            raise ValidationError({"as_of": str(error)}) from None

    @cached_property
    def current(self) -> Revision:
        return Revision.objects.filter(id=self.moment.revision).first() or Revision(id=0)

    def query(self, shape: type[Shape]) -> dict[str, Any]:
        given, fields = self.request.query_params, shape().fields
        lists = {name: given.getlist(name) for name in given if isinstance(fields.get(name), ListField)}
        return _checked(shape(data=given.dict() | lists))

    def body(self, shape: type[Shape]) -> dict[str, Any]:
        return _checked(shape(data=self.request.data))

    def asset(self, id: int) -> AssetView:
        """The asset or, if it was merged, the one that it became."""
        found = load_in_order([id] if id < LARGEST_ID else [], self.moment)
        if not found and id < LARGEST_ID:
            found = load_in_order(successors([id], self.moment).values(), self.moment)
        if not found:
            raise NotFound("The catalog has no such asset. A later import may have removed it.")
        return found[0]


def _checked(serializer: Shape) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class PagedView(CatalogView):
    pagination_class = GenericAPIView.pagination_class

    def page(self, everything: Any, describe: Callable[[list[Any]], list[dict[str, Any]]]) -> Response:
        return self.get_paginated_response(describe(list(self.paginate_queryset(everything) or ())))
