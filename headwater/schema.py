"""What the OpenAPI schema needs to know beyond the views."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from catalog.api.serializers import AsOfSerializer


class Schema(AutoSchema):
    """Named in the settings, so that the extension below is loaded whenever a schema is made."""

    def get_override_parameters(self) -> list[Any]:
        dated = self.method == "GET" and getattr(self.view, "has_past", False)
        return [*super().get_override_parameters(), *[AsOfSerializer] * dated]


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "headwater.accounts.authentication.BearerAuthentication"
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "From `headwater token`."}
