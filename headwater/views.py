import secrets

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from headwater.middleware import CONTENT_SECURITY_POLICY


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "database unreachable"}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    """The UI's one page. It holds no data, and routes in the browser."""
    try:
        html = (settings.UI_ROOT / "index.html").read_text(encoding="utf-8")
    except FileNotFoundError:
        message = "The UI is not built. `./run serve` builds it."
        return HttpResponse(message, content_type="text/plain", status=503)
    # The component library writes style sheets of its own, and marks them with this.
    nonce = secrets.token_urlsafe()
    headers = {"Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; style-src 'self' 'nonce-{nonce}'"}
    return HttpResponse(html.replace("STYLE_NONCE", nonce), headers=headers)
