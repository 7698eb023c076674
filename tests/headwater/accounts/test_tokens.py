from io import StringIO

import pytest
from django.core.management import call_command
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
