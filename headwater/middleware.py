from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "style-src 'self' 'unsafe-inline'",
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
