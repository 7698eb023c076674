from typing import TYPE_CHECKING

from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from headwater.accounts.models import Role, Token, User, rank

if TYPE_CHECKING:  # rest_framework.views imports this module.
    from rest_framework.views import APIView


class HasRole(BasePermission):
    """Needs sign-in and the view's `role`. Without one, viewers read and only admins write."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not isinstance(request.user, User):
            return False
        needed = getattr(view, "role", Role.VIEWER if request.method in SAFE_METHODS else Role.ADMIN)
        held = rank(request.user.role)
        if isinstance(request.auth, Token):
            held = min(held, rank(request.auth.role))
        self.message = f"This needs the {needed} role."
        return held >= rank(needed)
