"""A small OpenID Connect provider on a free local port, strict about what a client sends."""

import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "catalog", "client-s3cret"
KEY = RSAKey.generate_key(2048, {"kid": "one"})


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        # By another name than Headwater's, so that to a browser it is another site.
        self.url = f"http://localhost:{self.server_port}"
        self.claims, self.userinfo, self.key, self.grants = {}, {}, KEY, {}
        self.env = {
            f"HEADWATER_OIDC_{name}": value
            for name, value in {
                "ISSUER": self.url,
                "CLIENT_ID": CLIENT,
                "CLIENT_SECRET": SECRET,
                "NAME": "Bank ID",
                "VIEWER_GROUPS": "staff; CN=Data Readers,OU=Groups",
                "STEWARD_GROUPS": "stewards",
                "ADMIN_GROUPS": "platform",
            }.items()
        }

    def approve(self, url):
        """Where a browser goes once the person has signed in at this address."""
        asked, code = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex()
        assert (asked["client_id"], asked["response_type"]) == (CLIENT, "code")
        assert "openid" in asked["scope"].split()
        self.grants[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def redeem(self, form, authorization):
        asked = self.grants.pop(form["code"], {})
        challenge = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        if authorization != "Basic " + b64encode(f"{CLIENT}:{SECRET}".encode()).decode():
            return 401, {"error": "invalid_client"}
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (challenge, form["redirect_uri"]):
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        signed = jwt.encode({"alg": "RS256", "kid": "one"}, claims | self.claims, self.key)
        return 200, {"access_token": "access", "token_type": "Bearer", "id_token": signed}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, path = self.server, urlsplit(self.path).path
        if path == "/authorize":
            return self.reply(200, f'<a href="{escape(provider.approve(self.path))}">Allow</a>', "text/html")
        endpoints = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
        documents = {
            "/.well-known/openid-configuration": {
                "issuer": provider.url,
                "jwks_uri": f"{provider.url}/keys",
                **{f"{name}_endpoint": f"{provider.url}/{it}" for name, it in endpoints.items()},
            },
            "/keys": {"keys": [KEY.as_dict(private=False)]},
            "/userinfo": {"sub": provider.claims.get("sub"), **provider.userinfo},
        }
        return self.reply(200, json.dumps(documents.get(path)))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, answer = self.server.redeem(form, self.headers["Authorization"])
        self.reply(status, json.dumps(answer))

    def reply(self, status, body, type="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
