from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from rest_framework.test import APIClient

from headwater.accounts.models import Token, User

pytestmark = pytest.mark.django_db


def token(*args):
    printed = StringIO()
    call_command("token", *args, stdout=printed)
    return printed.getvalue().strip()


def admin_page_status(secret):
    return APIClient().get("/api/v1/users/", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_works_and_is_not_stored():
    secret = token("robot", "--role", "admin")
    assert admin_page_status(secret) == 200
    assert admin_page_status(secret + "x") == 401
    assert secret not in str(Token.objects.values())


@pytest.mark.parametrize(("user_role", "token_role"), [("admin", "viewer"), ("viewer", "admin")])
def test_the_lower_role_counts_and_the_user_keeps_theirs(make_user, user_role, token_role):
    make_user("robot", user_role)
    assert admin_page_status(token("ROBOT", "--role", token_role)) == 403
    assert User.objects.get().role == user_role


def test_revoking_ends_that_users_tokens_only():
    revoked, kept = token("robot", "--role", "admin"), token("other", "--role", "admin")
    token("robot", "--revoke")
    assert (admin_page_status(revoked), admin_page_status(kept)) == (401, 200)


def test_deactivating_ends_tokens():
    secret = token("robot", "--role", "admin")
    User.objects.update(is_active=False)
    assert admin_page_status(secret) == 401


def bearing(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def make(client, **given):
    return client.post("/api/v1/tokens/", {"name": "nightly", "role": "viewer", **given})


def owners(client, **query):
    return [row["username"] for row in client.get("/api/v1/tokens/", query).json()["results"]]


@pytest.mark.parametrize(("args", "days"), [((), 90), (("--days", "7"), 7)])
def test_a_token_expires(monkeypatch, args, days):
    client, now = bearing(token("robot", "--role", "viewer", *args)), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days, -60))
    assert client.get("/api/v1/tokens/").status_code == 200
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days))
    assert client.get("/api/v1/tokens/").json()["detail"].startswith("This token expired on")


@pytest.mark.parametrize("days", [0, 731, 10**20])
def test_a_lifetime_has_bounds(client_as, days):
    assert make(client_as("viewer"), days=days).status_code == 400
    with pytest.raises(CommandError, match="from 1 to 730"):
        token("robot", "--role", "viewer", "--days", str(days))


def test_owners_make_list_and_revoke_their_own(client_as):
    owner, other = client_as("viewer"), client_as("steward")
    secret = make(owner).json()["secret"]
    [unused] = owner.get("/api/v1/tokens/").json()["results"]
    [used] = bearing(secret).get("/api/v1/tokens/").json()["results"]
    assert (unused["last_used"], bool(used["last_used"]), secret in str(used)) == (None, True, False)
    address = f"/api/v1/tokens/{used['id']}/"
    assert (owners(other, everyone="true"), other.delete(address).status_code) == ([], 404)
    assert (owner.delete(address).status_code, admin_page_status(secret)) == (204, 401)


def test_admins_manage_everyones(client_as):
    viewer, admin = client_as("viewer"), client_as("admin")
    assert make(viewer, username="admin").status_code == 403
    assert make(viewer, role="steward").status_code == make(admin, username="nobody").status_code == 400
    assert make(admin, username="Viewer").status_code == 201
    assert (owners(admin), owners(admin, everyone="true")) == ([], ["viewer"])
    assert admin.delete(f"/api/v1/tokens/{Token.objects.get().id}/").status_code == 204


def test_a_token_neither_makes_others_nor_borrows_its_users_role():
    strong, weak = (bearing(token("root", "--role", role)) for role in ("admin", "viewer"))
    token("robot", "--role", "viewer")
    assert make(strong).status_code == 403
    assert owners(weak, everyone="true") == ["root", "root"]
    ids = list(Token.objects.order_by("-id").values_list("id", flat=True))
    assert [weak.delete(f"/api/v1/tokens/{id}/").status_code for id in (ids[0], ids[2], ids[1])] == [
        404,
        403,
        204,
    ]
