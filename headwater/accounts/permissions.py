from typing import TYPE_CHECKING

from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from headwater.accounts.models import Role, Token, User, rank

if TYPE_CHECKING:  # rest_framework.views imports this module.
    from rest_framework.views import APIView


def least_role(view: object, method: str) -> str:
    """The view's `role`. Without one, viewers read, and writing needs its `write_role` or an admin."""
    default = Role.VIEWER if method in SAFE_METHODS else getattr(view, "write_role", Role.ADMIN)
    return str(getattr(view, "role", default))


def held_role(request: Request) -> str:
    """The signed-in user's, or their token's if that is lower."""
    return min((it.role for it in (request.user, request.auth) if isinstance(it, User | Token)), key=rank)


class HasRole(BasePermission):
    """Needs sign-in and the view's least role."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not isinstance(request.user, User):
            return False
        needed = least_role(view, request.method or "")
        self.message = f"This needs the {needed} role."
        return rank(held_role(request)) >= rank(needed)
