import pytest
from rest_framework.test import APIClient

from headwater.accounts.models import User

PASSWORD = "river under stone"


class Browser(APIClient):
    """Sends the CSRF cookie back as a header, as the UI does."""

    def __init__(self):
        super().__init__(enforce_csrf_checks=True)
        self.get("/api/v1/session/")

    def request(self, **request):
        if cookie := self.cookies.get("csrftoken"):
            request["HTTP_X_CSRFTOKEN"] = cookie.value
        return super().request(**request)

    def sign_in(self, username, password=PASSWORD):
        return self.post("/api/v1/session/", {"username": username, "password": password})

    def follow(self, link):
        return self.post("/api/v1/session/link/", {"token": link.partition("#")[2]})

    def set_password(self, password, **current):
        return self.post("/api/v1/session/password/", {"password": password, **current})

    @property
    def username(self):
        user = self.get("/api/v1/session/").json()["user"]
        return user and user["username"]


@pytest.fixture
def password():
    return PASSWORD


@pytest.fixture
def make_user(db):
    def make(username, role="viewer"):
        user = User(username=username, role=role)
        user.set_password(PASSWORD)
        user.save()
        return user

    return make


@pytest.fixture
def visit(db):
    """Opens a new browser, signed in if a username is given."""

    def visit(username=None):
        browser = Browser()
        if username:
            assert browser.sign_in(username).status_code == 200
        return browser

    return visit
