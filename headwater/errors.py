"""Every failure is JSON with a `detail`, also those that Django raises outside the API's views."""

from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.views import exception_handler

TOO_MANY = f"An upload holds at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files. Put them in a zip."
REFUSALS: dict[type[Exception], str] = {
    DisallowedHost: "Headwater does not answer to this host name. Set HEADWATER_URL to its address.",
    RequestDataTooBig: "The request is too large.",
    TooManyFieldsSent: TOO_MANY,
    TooManyFilesSent: TOO_MANY,
}


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    refusal = REFUSALS.get(type(error))
    return exception_handler(ParseError(refusal) if refusal else error, context)


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse({"detail": REFUSALS.get(type(exception), "Bad request.")}, status=400)


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such endpoint. /api/schema lists them."}, status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "Something went wrong. The server's log has the cause."}, status=500)
