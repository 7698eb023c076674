from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from headwater.accounts.models import Attempt, Link, Token, User
from headwater.accounts.throttle import LIMITS, WINDOW

NEW_PASSWORD = "a wholly new phrase"


def link_for(user):
    return Link.issue(user, "http://testserver")[0]


def test_signing_in_and_out(make_user, visit):
    user, browser = make_user("Reader"), visit()
    assert browser.username is None
    reply = browser.sign_in(" rEADER ").json()["user"]
    assert reply.pop("last_login")
    assert reply == {
        "id": user.pk,
        "username": "Reader",
        "name": "",
        "email": "",
        "role": "viewer",
        "active": True,
        "has_password": True,
        "external": False,
    }
    assert browser.delete("/api/v1/session/").status_code == 204
    assert browser.username is None


def test_a_refusal_does_not_say_whether_the_user_exists(make_user, visit):
    make_user("reader")
    wrong, unknown = visit().sign_in("reader", "guess"), visit().sign_in("nobody")
    assert (wrong.status_code, wrong.json()) == (400, unknown.json())


@pytest.mark.parametrize("body", [{}, [], {"username": "a\0", "password": "b"}, {"username": {}}])
def test_a_malformed_sign_in_is_refused(visit, body):
    assert visit().post("/api/v1/session/", body).status_code == 400


def test_signing_in_needs_the_csrf_token(make_user, password):
    link = link_for(make_user("reader"))
    client = APIClient(enforce_csrf_checks=True)
    assert client.post("/api/v1/session/", {"username": "reader", "password": password}).status_code == 403
    assert client.post("/api/v1/session/link/", {"token": link.partition("#")[2]}).status_code == 403


def test_guessing_is_stopped_for_that_user_for_a_while(make_user, visit):
    make_user("reader"), make_user("other")
    for _ in range(LIMITS["username"]):
        assert visit().sign_in("READER", "guess").status_code == 400
    assert visit().sign_in("reader").status_code == 429
    assert visit().sign_in("other").status_code == 200
    Attempt.objects.update(time=timezone.now() - WINDOW)
    assert visit().sign_in("reader").status_code == 200


def test_guessing_across_users_is_stopped(visit):
    browser = visit()
    statuses = [browser.sign_in(f"user{number}").status_code for number in range(LIMITS["address"] + 1)]
    assert statuses == [400] * LIMITS["address"] + [429]


def test_a_link_works_once_and_is_not_stored(make_user, visit):
    link, browser = link_for(make_user("reader")), visit()
    assert link.partition("#")[2] not in str(Link.objects.values())
    assert browser.follow(link).status_code == 200
    assert browser.username == "reader"
    assert visit().follow(link).status_code == 400


@pytest.mark.parametrize(
    "spoil",
    [
        link_for,
        lambda user: Link.objects.update(expires=timezone.now() - timedelta(seconds=1)),
        lambda user: User.objects.update(is_active=False),
    ],
    ids=["replaced", "expired", "deactivated"],
)
def test_a_spoilt_link_is_refused(make_user, visit, spoil):
    user = make_user("reader")
    link = link_for(user)
    spoil(user)
    assert visit().follow(link).status_code == 400


def test_a_link_allows_one_password_change_without_the_old_one(make_user, visit):
    browser = visit()
    browser.follow(link_for(make_user("reader")))
    assert browser.set_password(NEW_PASSWORD).status_code == 200
    assert list(browser.set_password("yet another phrase").json()) == ["current"]
    assert visit().sign_in("reader", NEW_PASSWORD).status_code == 200


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(make_user, visit, password):
    make_user("reader")
    here, elsewhere = visit("reader"), visit("reader")
    assert list(here.set_password(NEW_PASSWORD, current="guess").json()) == ["current"]
    assert here.set_password(NEW_PASSWORD, current=password).status_code == 200
    assert (here.username, elsewhere.username) == ("reader", None)


@pytest.mark.parametrize("weak", ["short", "password123", "8417302965", "longusername"])
def test_a_weak_password_is_refused(make_user, visit, password, weak):
    make_user("longusername")
    assert list(visit("longusername").set_password(weak, current=password).json()) == ["password"]


def test_a_token_cannot_set_its_users_first_password(db):
    token = Token.issue(User.objects.create(username="robot", role="admin"), "viewer")
    client = APIClient(headers={"Authorization": f"Bearer {token}"})
    assert client.post("/api/v1/session/password/", {"password": NEW_PASSWORD}).status_code == 403
