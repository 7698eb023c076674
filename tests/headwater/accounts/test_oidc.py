from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from joserfc.jwk import RSAKey

from headwater.accounts.first_admin import nobody_can_administer
from headwater.accounts.models import Token, User
from headwater.accounts.provider import configured
from headwater.audit.models import Event
from tests.support.provider import running_provider

ANA = {
    "sub": "7",
    "preferred_username": "ana",
    "name": "Ana",
    "email": "ana@example.com",
    "groups": ["staff"],
}


@pytest.fixture
def provider(settings):
    with running_provider() as provider:
        settings.OIDC = configured(provider.env)
        yield provider


@pytest.fixture
def enter(provider, visit):
    """Gives the browser, and the page that it ends on or the code of its refusal."""

    def enter(next="/gaps", **claims):
        provider.claims = {name: value for name, value in (ANA | claims).items() if value is not None}
        browser = visit()
        return browser, outcome(browser.get(provider.approve(browser.get("/oidc/start", {"next": next}).url)))

    return enter


def outcome(reply):
    return parse_qs(urlsplit(reply.url).query).get("error", [reply.url])[0]


def logged():
    return list(Event.objects.order_by("id").values_list("action", "actor", "detail"))


@pytest.mark.parametrize(
    ("groups", "role"),
    [
        (["staff"], "viewer"),
        ("stewards", "steward"),
        (["staff", {"id": 1}, "platform", "stewards"], "admin"),
        (["CN=Data Readers,OU=Groups"], "viewer"),
    ],
)
def test_the_highest_group_gives_the_role(enter, groups, role):
    browser, page = enter(groups=groups)
    user = browser.get("/api/v1/session/").json()["user"]
    assert (page, user["role"], user["email"], user["external"]) == ("/gaps", role, "ana@example.com", True)
    assert browser.session.get_expiry_age() <= timedelta(hours=12).total_seconds()
    assert nobody_can_administer() == (role != "admin")


def test_the_role_follows_the_groups_and_the_user_follows_the_subject(enter):
    enter(groups=["platform"])
    enter(preferred_username="renamed", email_verified=False)
    assert list(User.objects.values_list("username", "role", "email")) == [("ana", "viewer", "")]
    assert logged() == [
        ("user", "identity provider", "Added with the role admin."),
        ("sign_in", "ana", "Through the provider."),
        ("role", "identity provider", "Role: admin → viewer."),
        ("sign_in", "ana", "Through the provider."),
    ]


@pytest.mark.parametrize("groups", [None, [], ["Staff", "staffers", ""], "OU=Groups"])
def test_no_group_is_no_access(enter, groups):
    browser, refusal = enter(groups=groups)
    assert (refusal, browser.username, User.objects.count()) == ("no-role", None, 0)
    assert [action for action, *_ in logged()] == ["failed_sign_in"]


def test_losing_every_group_ends_sessions_and_tokens(enter):
    earlier, _ = enter()
    Token.issue(User.objects.get(), "viewer")
    assert (enter(groups=[])[1], earlier.username, Token.objects.count()) == ("no-role", None, 0)


def test_the_deactivated_stay_out(enter):
    enter()
    User.objects.update(is_active=False)
    browser, refusal = enter(groups=["platform"])
    assert (refusal, browser.username, User.objects.get().role) == ("deactivated", None, "viewer")


def test_no_account_is_taken_over_by_name_or_address(enter, make_user):
    local = make_user("Ana", "admin")
    User.objects.update(email=ANA["email"])
    assert [enter(sub=sub)[0].username for sub in "787"] == ["ana-2", "ana-3", "ana-2"]
    local.refresh_from_db()
    assert (local.role, local.identity) == ("admin", None)


def test_claims_may_be_nested_or_come_from_userinfo(enter, provider, settings):
    settings.OIDC = configured(provider.env | {"HEADWATER_OIDC_GROUPS_CLAIM": "realm_access.roles"})
    provider.userinfo = {"realm_access": {"roles": ["stewards"]}, "preferred_username": "BANK\\ana m"}
    enter(preferred_username=None)
    assert list(User.objects.values_list("username", "role")) == [("BANK_ana_m", "steward")]


@pytest.mark.parametrize(
    "wrong", [{"aud": "other"}, {"iss": "other"}, {"nonce": "other"}, {"exp": 1}, {"sub": None}, {}]
)
def test_an_invalid_id_token_signs_nobody_in(enter, provider, wrong):
    if not wrong:
        provider.key = RSAKey.generate_key(2048)
    assert (enter(**wrong)[1], User.objects.count()) == ("provider", 0)


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider, visit):
    provider.claims, browser = ANA, visit()
    back = provider.approve(browser.get("/oidc/start").url)
    assert [outcome(it.get(back)) for it in (visit(), browser, browser)] == ["expired", "/", "expired"]


def test_failures_are_named_and_keep_the_secret(enter, provider, visit, settings, caplog, free_port):
    browser = visit()
    back = provider.approve(browser.get("/oidc/start").url).replace("code=", "error=access_denied&x=")
    assert outcome(browser.get(back)) == "denied"
    settings.OIDC = configured(provider.env | {"HEADWATER_OIDC_CLIENT_SECRET": "mistyped"})
    assert (enter()[1], "invalid_client" in caplog.text, "mistyped" in caplog.text) == (
        "provider",
        True,
        False,
    )
    settings.OIDC = configured(provider.env | {"HEADWATER_OIDC_ISSUER": f"http://127.0.0.1:{free_port}"})
    assert outcome(browser.get("/oidc/start")) == "provider"
    settings.OIDC = None
    assert [outcome(browser.get(it)) for it in ("/oidc/start", "/oidc/callback")] == ["off", "off"]


@pytest.mark.parametrize("next", ["//example.com", "/\\example.com", "https://example.com/", "gaps"])
def test_it_ends_on_our_own_site(enter, next):
    assert enter(next)[1] == "/"


def test_the_provider_is_its_users_only_way_in(enter, make_user, visit, password):
    browser, _ = enter()
    ana, admin = User.objects.get(), visit(make_user("root", "admin").username)
    assert browser.set_password(password).status_code == 400
    assert admin.post(f"/api/v1/users/{ana.id}/link/").status_code == 400
    assert admin.patch(f"/api/v1/users/{ana.id}/", {"role": "admin"}).status_code == 400
    with pytest.raises(CommandError, match="identity provider"):
        call_command("link", "ana")
    ana.set_password(password)
    ana.save()
    assert visit().sign_in("ana").status_code == 400


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"ISSUER": "http://id.example.com"}, "https://"),
        ({"ISSUER": "https://id.example.com"}, "CLIENT_ID"),
        ({"ISSUER": "https://id.example.com", "CLIENT_ID": "x", "ADMIN_GROUPS": " ; "}, "VIEWER_GROUPS"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, says):
    with pytest.raises(ImproperlyConfigured, match=says):
        configured({f"HEADWATER_OIDC_{name}": value for name, value in given.items()})
