from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from catalog.api.serializers import LARGEST_ID
from catalog.limits import LARGEST_BODY, in_words
from headwater.parsing import NOT_TEXT

Handler = Callable[[HttpRequest], HttpResponseBase]

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "img-src 'self' data: blob:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)


def assume_tls(get_response: Handler) -> Handler:
    """Only what the proxy marks as plain HTTP is redirected. One that marks nothing would loop for ever."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if settings.SECURE_PROXY_SSL_HEADER:
            request.META.setdefault(*settings.SECURE_PROXY_SSL_HEADER)
        return get_response(request)

    return middleware


def protect_content(get_response: Handler) -> Handler:
    """Pages load nothing from elsewhere, and no cache keeps an answer that needed sign-in."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class Screening:
    """Refuses what no view could take, before any of the body is read."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self._get_response(request)

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, Any]
    ) -> JsonResponse | None:
        largest = getattr(getattr(view, "cls", None), "largest_body", LARGEST_BODY)
        length = request.META.get("CONTENT_LENGTH") or "0"
        if not (length.isascii() and length.isdecimal()):
            return _refusal(400, "Content-Length is not a number.")
        if float(length) > largest:
            return _refusal(413, f"This request may be {in_words(largest)} at most.")
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return _refusal(400, NOT_TEXT)
        if any(isinstance(it, int) and it >= LARGEST_ID for it in kwargs.values()):
            return _refusal(404, "Nothing has so large an id.")
        return None


def _refusal(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)
