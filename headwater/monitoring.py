"""The probes that machines call, and a log line and a count for every other request."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from headwater import metrics, views
from headwater.accounts.models import User
from headwater.audit.log import client_address
from headwater.database import applied_migrations, shipped_migrations
from headwater.middleware import Handler

log = logging.getLogger("headwater.request")


@require_safe
def readiness(request: HttpRequest) -> JsonResponse:
    """Redis and the workers are left out: without them, imports wait and all else works."""
    checks = {"database": False, "migrations": False}
    with suppress(Error):
        checks = {"database": True, "migrations": shipped_migrations() == applied_migrations()}
    checks["data_folder"] = os.access(settings.HOME, os.W_OK)
    checks["ui"] = (settings.UI_ROOT / "index.html").exists()
    ready = all(checks.values())
    return JsonResponse({"status": "ok" if ready else "not ready", **checks}, status=200 if ready else 503)


@require_safe
def scrape(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return JsonResponse({"detail": "Metrics are off. Set HEADWATER_METRICS_TOKEN."}, status=404)
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        refusal = {"detail": "Send HEADWATER_METRICS_TOKEN as a bearer token."}
        return JsonResponse(refusal, status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(metrics.exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")


PROBES: dict[str, Callable[[HttpRequest], HttpResponse]] = {
    "/healthz": views.health,
    "/readyz": readiness,
    "/metrics": scrape,
}


def monitor(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        # Probes come over plain HTTP to a bare address, so they go before the checks of host and scheme.
        if probe := PROBES.get(request.path):
            return probe(request)
        started = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - started
        if settings.METRICS_TOKEN:
            route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
            metrics.count_request(request.method or "", route, response.status_code, seconds)
        if log.isEnabledFor(logging.INFO):
            _log(request, response.status_code, seconds)
        return response

    return middleware


def _log(request: HttpRequest, status: int, seconds: float) -> None:
    """No query, header or body: those hold sign-in codes, tokens and passwords."""
    # The API puts the real user in place of Django's lazy one, which would cost queries to resolve.
    user = getattr(request, "user", None)
    fields = {
        "method": request.method,
        "path": request.path,
        "status": status,
        "ms": round(seconds * 1000, 1),
        "user": user.get_username() if user is not None and type(user) is User else "",
        "address": client_address(request),
    }
    log.info("%s %r %s", request.method, request.path, status, extra={"fields": fields})
