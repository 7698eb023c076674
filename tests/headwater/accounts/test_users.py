import pytest

from headwater.accounts.first_admin import first_admin, nobody_can_administer
from headwater.accounts.models import User


@pytest.fixture
def chief(make_user, visit):
    make_user("chief", "admin")
    return visit("chief")


def url_of(username):
    return f"/api/v1/users/{User.objects.get(username=username).pk}/"


def test_a_new_user_comes_in_by_link(chief, visit):
    new = chief.post("/api/v1/users/", {"username": "Analyst", "role": "steward"})
    assert (new.status_code, new.json()["active"], new.json()["has_password"]) == (201, True, False)
    link = chief.post(url_of("Analyst") + "link/").json()["url"]
    assert link.startswith("http://testserver/welcome#")
    assert visit().follow(link).json()["user"]["role"] == "steward"
    assert [user["username"] for user in chief.get("/api/v1/users/").json()["results"]] == [
        "Analyst",
        "chief",
    ]


def test_links_use_the_public_address(chief, settings):
    settings.PUBLIC_URL = "https://catalog.example.com"
    assert chief.post(url_of("chief") + "link/").json()["url"].startswith(f"{settings.PUBLIC_URL}/welcome#")


@pytest.mark.parametrize("username", ["CHIEF", "ｃｈｉｅｆ", "", "two words", "x" * 151])
def test_a_taken_or_odd_username_is_refused(chief, username):
    assert list(chief.post("/api/v1/users/", {"username": username}).json()) == ["username"]


@pytest.mark.parametrize("change", [{"role": "steward"}, {"active": False}])
def test_the_last_active_admin_stays(chief, make_user, change):
    make_user("deputy", "admin")
    assert chief.patch(url_of("deputy"), {"active": False}).status_code == 200
    assert chief.patch(url_of("chief"), change).status_code == 400
    assert chief.patch(url_of("deputy"), {"active": True}).status_code == 200
    assert chief.patch(url_of("chief"), change).json().items() >= change.items()


def test_deactivating_signs_a_user_out(chief, make_user, visit):
    make_user("reader")
    reader = visit("reader")
    chief.patch(url_of("reader"), {"active": False})
    assert reader.username is None
    assert reader.sign_in("reader").status_code == 400
    assert chief.post(url_of("reader") + "link/").status_code == 400


def test_paging_far_past_the_end_is_empty(chief):
    assert chief.get(f"/api/v1/users/?offset={10**30}").json()["results"] == []


def test_the_first_admin_is_never_a_promoted_namesake(make_user):
    make_user("Admin", "viewer")
    assert nobody_can_administer()
    assert first_admin() == first_admin() == User.objects.admins().get(username="admin2")
    assert nobody_can_administer()
    make_user("chief", "admin")
    assert not nobody_can_administer()
