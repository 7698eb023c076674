"""A small API client for tests against a running server."""

import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart


def call(url, token="", files=None, headers=None, fields=None):
    """Returns the status and the JSON body. With open `files` or with `fields`, it posts a form."""
    request = Request(url, headers=headers or {})
    if token:
        request.add_header("Authorization", f"Bearer {token}")
    if files or fields is not None:
        request.data = encode_multipart(BOUNDARY, {"files": files or [], **(fields or {})})
        request.add_header("Content-Type", MULTIPART_CONTENT)
    try:
        response = urlopen(request, timeout=60)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, json.load(response)
