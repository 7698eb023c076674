from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe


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
        return HttpResponse((settings.UI_ROOT / "index.html").read_bytes())
    except FileNotFoundError:
        message = "The UI is not built. `./run serve` builds it."
        return HttpResponse(message, content_type="text/plain", status=503)
