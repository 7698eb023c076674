"""Sign-in by OpenID Connect: the code flow, with PKCE. Authlib checks the state, nonce and ID token."""

import logging
from datetime import timedelta
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from headwater.accounts.admitting import Claims, NotAdmitted, admit, groups_in
from headwater.accounts.api.session import open_session
from headwater.accounts.provider import Provider
from headwater.address import origin_of
from headwater.audit.log import record
from headwater.audit.models import Deed

# Groups are read at sign-in, so this is how long someone who has left one keeps its role.
SESSION_LIFETIME = timedelta(hours=12)
SECONDS_TO_SIGN_IN = 900
NEXT = "oidc_next"
CALLBACK = "oidc/callback"
log = logging.getLogger(__name__)


@require_GET
def start(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        return _back("off")
    page = request.GET.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    try:
        away: HttpResponse = _client(settings.OIDC).authorize_redirect(
            request, f"{origin_of(request)}/{CALLBACK}"
        )
    except _failures() as error:
        log.error("Cannot start a sign-in at %s: %s", settings.OIDC.issuer, error)
        return _back("provider", page)
    request.session[NEXT] = page if is_ours else "/"
    if not request.user.is_authenticated:
        request.session.set_expiry(SECONDS_TO_SIGN_IN)
    return away


@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        return _back("off")
    page = request.session.get(NEXT, "/")
    if not _client(settings.OIDC).framework.get_state_data(request.session, request.GET.get("state")):
        return _back("expired", page)
    try:
        claims = _claims(request, settings.OIDC)
    except _failures() as error:
        log.error("A sign-in at %s failed: %r", settings.OIDC.issuer, str(error))
        return _back("denied" if request.GET.get("error") == "access_denied" else "provider", page)
    try:
        user = admit(claims, settings.OIDC)
    except NotAdmitted as refusal:
        record(Deed.FAILED_SIGN_IN, request, refusal.who, f"Through the provider. {refusal.detail}")
        return _back(refusal.code, page)
    open_session(request, user, "Through the provider.")
    request.session.set_expiry(SESSION_LIFETIME)
    return HttpResponseRedirect(page)


def _claims(request: HttpRequest, provider: Provider) -> Claims:
    client = _client(provider)
    token = client.authorize_access_token(request)
    claims: Claims | None = token.get("userinfo") if "id_token" in token else None
    if not claims:
        raise ValueError("The provider sent no ID token.")
    # Some providers keep the ID token small, and tell the rest only when asked.
    is_thin = groups_in(claims, provider) is None or provider.username_claim not in claims
    if is_thin and "userinfo_endpoint" in client.server_metadata:
        return {**client.userinfo(token=token), **claims}
    return claims


@cache
def _client(provider: Provider) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.client_secret or None,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": provider.scopes, "code_challenge_method": "S256", "default_timeout": 10},
    )


def _failures() -> tuple[type[Exception], ...]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    return AuthlibBaseError, JoseError, OSError, ValueError, RuntimeError


def _back(error: str, page: str = "/") -> HttpResponse:
    return HttpResponseRedirect(f"/sign-in?{urlencode({'error': error, 'next': page})}")
