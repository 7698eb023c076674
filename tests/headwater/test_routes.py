"""Generated from the URLconf, so that a new endpoint is held to the same rules."""

import re

import pytest
from django.core.management import call_command
from django.urls import URLResolver, get_resolver, resolve
from rest_framework.test import APIClient

from headwater import errors, views
from headwater.accounts import oidc
from headwater.accounts.models import Role, Token, User, rank

pytestmark = pytest.mark.django_db

HOLD_NO_DATA = {oidc.start, oidc.finish, views.page, errors.not_found}
OPEN = {"/api/v1/session/", "/api/v1/session/link/"}
ONLY_ASK = {f"/api/v1/can-drop/{file}" for file in ("", "csv/", "xlsx/", "json/")}
THEIR_OWN = {"/api/v1/tokens/", "/api/v1/tokens/1/", "/api/v1/watches/1/", "/api/v1/notices/unread/"}
VIEWERS_MAY_WRITE = (
    ONLY_ASK | THEIR_OWN | {"/api/v1/comments/", "/api/v1/comments/1/", "/api/v1/session/password/"}
)


def routes(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + re.sub(r"\(\?P<[^)]+\)|<[^>]+>", "1", str(pattern.pattern)).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, path)
        elif pattern.callback not in HOLD_NO_DATA and path not in OPEN:
            yield path, pattern.callback


def calls():
    for path, view in routes(get_resolver().url_patterns):
        assert resolve(path).func is view, f"{path} does not reach its view"
        for method in ("get", "post", "put", "patch", "delete"):
            if method in getattr(view, "actions", ()) or hasattr(view.cls, method):
                yield method, path


def least_role(method, path):
    view = resolve(path).func
    default = "viewer" if method == "get" else getattr(view.cls, "write_role", "admin")
    return view.initkwargs.get("role") or getattr(view.cls, "role", default)


def client_of(role, by_token):
    user = User.objects.create(username=role, role=role)
    if by_token:
        return APIClient(headers={"Authorization": f"Bearer {Token.issue(user, role)}"})
    client = APIClient()
    client.force_login(user)
    return client


@pytest.mark.parametrize(("method", "path"), list(calls()))
class TestEveryRoute:
    def test_refuses_the_signed_out(self, method, path):
        assert APIClient().generic(method, path).status_code == 401

    @pytest.mark.parametrize("by_token", [False, True])
    def test_refuses_exactly_the_roles_below_its_own(self, method, path, by_token):
        def refuses(role):
            reply = client_of(role, by_token).generic(method, path)
            return reply.status_code == 403 and reply.json()["detail"].startswith("This needs the")

        assert list(filter(refuses, Role.values)) == Role.values[: rank(least_role(method, path))]


def test_viewers_change_nothing_and_only_admins_see_users():
    assert {p for m, p in calls() if m != "get" and least_role(m, p) == "viewer"} == VIEWERS_MAY_WRITE
    assert {least_role(m, p) for m, p in calls() if p.startswith("/api/v1/users/")} == {"admin"}


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize("path", ["/api", "/api/v1/nothing/", "/api/v2/assets/"])
def test_an_unknown_endpoint_is_a_json_404(method, path):
    reply = APIClient(enforce_csrf_checks=True).generic(method, path)
    assert (reply.status_code, list(reply.json())) == (404, ["detail"])


@pytest.mark.parametrize("path", ["/", "/welcome", "/assets/12/lineage", "/apiary"])
def test_any_other_path_is_the_ui(settings, tmp_path, path):
    settings.UI_ROOT, settings.WHITENOISE_ROOT = tmp_path, None
    (tmp_path / "index.html").write_text("<title>UI</title>")
    reply = APIClient().get(path)
    assert reply.content == b"<title>UI</title>"
    assert "default-src 'self';" in reply["Content-Security-Policy"]


def test_the_schema_and_the_system_checks_raise_no_warning(tmp_path):
    call_command("check", fail_level="WARNING")
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/assets/" in (tmp_path / "schema.yaml").read_text()
