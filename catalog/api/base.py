from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response

from catalog.api.serializers import Shape
from catalog.assets import AssetView, load_in_order
from catalog.models import Revision
from catalog.redirects import successor

LARGEST_ID = 2**53


class CatalogView(GenericAPIView[Any]):
    """Reads one revision throughout a request."""

    pagination_class: Any = None

    @cached_property
    def current(self) -> Revision:
        return Revision.current()

    @property
    def revision(self) -> int:
        return self.current.id

    def query(self, shape: type[Shape]) -> dict[str, Any]:
        serializer = shape(data=self.request.query_params.dict())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def asset(self, id: int) -> AssetView:
        """The asset or, if it was merged, the one that it became."""
        found = load_in_order([id] if id < LARGEST_ID else [], self.revision)
        if not found and id < LARGEST_ID:
            found = load_in_order([successor(id, self.revision) or 0], self.revision)
        if not found:
            raise NotFound("The catalog has no such asset. A later import may have removed it.")
        return found[0]


class PagedView(CatalogView):
    pagination_class = GenericAPIView.pagination_class

    def page(self, everything: Any, describe: Callable[[list[Any]], list[dict[str, Any]]]) -> Response:
        return self.get_paginated_response(describe(list(self.paginate_queryset(everything) or ())))
