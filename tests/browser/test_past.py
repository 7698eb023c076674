"""Looking at the past, and watching for changes, on a catalog of one script."""

import hashlib
import json
import re
import socketserver
import threading

import pytest

from tests.support.server import headwater, running_server, wait_for

expect = pytest.importorskip("playwright.sync_api").expect

SCRIPT = "CREATE TABLE mart.sales (net INT); INSERT INTO mart.sales (net) SELECT {0} FROM ods.{0}_orders;"
FIRST = SCRIPT.format("shop")


class Postbox(socketserver.StreamRequestHandler):
    """Just enough of SMTP."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.mails.append(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
            self.wfile.write(b"250 ok\r\n")


@pytest.fixture(scope="module")
def postbox():
    with socketserver.TCPServer(("127.0.0.1", 0), Postbox) as postbox:
        postbox.mails = []
        threading.Thread(target=postbox.serve_forever, daemon=True).start()
        yield postbox
        postbox.shutdown()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def load(home, script):
    (file := home / "load_sales.sql").write_text(script)
    done = headwater(home, "ingest", file, "--source", "dw", "--dialect", "oracle")
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def server(browser, home, postbox):
    load(home, FIRST)
    load(home, SCRIPT.format("web"))
    mail = {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": postbox.server_address[1], "SMTP_SECURITY": "none"}
    env = {f"HEADWATER_{name}": str(it) for name, it in (mail | {"MAIL_FROM": "catalog@example.com"}).items()}
    with running_server(home, env=env) as server:
        yield server


@pytest.fixture
def page(new_page, server, admin_cookies):
    return new_page(server, refusals=[400, 404], storage_state=admin_cookies)


def test_the_past_is_kept_across_pages_until_it_is_left(page, address, check_accessible):
    later, banner = address(page, "web_orders", "table"), page.get_by_role("region", name="The past")
    page.goto(f"{address(page, 'sales.net', 'column')}/lineage")
    expect(page.get_by_role("main")).to_contain_text("web_orders")
    page.get_by_role("button", name="Look at the past").click()
    page.get_by_label("A revision").fill("9")
    page.keyboard.press("Enter")
    expect(page.get_by_text("no revision as of 9")).to_be_visible()
    page.get_by_label("A revision").fill("1")
    page.keyboard.press("Enter")
    expect(banner).to_contain_text("revision 1 (published")

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    expect(page.get_by_role("main")).to_contain_text("shop_orders")
    page.get_by_role("link", name="sales", exact=True).first.click()
    expect(page.get_by_role("button", name="History of edits")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("^(Watch|Add|Edit|Comment)"))).to_have_count(0)
    check_accessible(page)
    links = page.locator("a[href^='/']").evaluate_all("links => links.map(it => [it.innerText, it.href])")
    assert [text for text, href in links if "as_of=1" not in href] == ["Back to the present"]
    page.get_by_role("link", name="Where did this come from?").click()
    expect(page.get_by_role("main")).to_contain_text("shop_orders")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("menuitem", name="Audit export").hover()
    with page.expect_download() as download:
        page.locator("a[href*='/audit/json/']").click()
    (file,) = json.loads(download.value.path().read_text())["files"]
    assert file["sha256"] == hashlib.sha256(FIRST.encode()).hexdigest()
    page.get_by_role("button", name="Admin", exact=True).click()
    page.get_by_role("menuitem", name="Users").click()
    expect(page.get_by_role("heading", name="This page has no past")).to_be_visible()
    assert [url for url in asked if "/api/" in url and "as_of=" not in url] == []

    page.goto(f"{later}?as_of=1")
    expect(page.get_by_role("heading", name="This did not exist then")).to_be_visible()
    banner.get_by_role("link", name="Back to the present").click()
    expect(page.get_by_role("heading", name="web_orders")).to_be_visible()
    expect(banner).to_have_count(0)
    page.go_back()
    expect(banner).to_be_visible()


def test_a_watcher_hears_of_an_import_from_the_command_line(page, address, home, postbox, check_accessible):
    page.goto(address(page, "mart.sales", "table"))
    page.get_by_role("button", name="Watch", exact=True).click()
    expect(page.get_by_role("button", name="Watching")).to_be_visible()
    token = next(it["value"] for it in page.context.cookies() if it["name"] == "csrftoken")
    page.request.patch("/api/v1/users/1/", data={"email": "risk@example.com"}, headers={"X-CSRFToken": token})
    load(home, SCRIPT.format("phone"))
    (mail,) = wait_for(lambda: postbox.mails, "the mail", 60)
    assert "Subject: [Headwater] Revision 3 changed the lineage of sales" in mail

    page.reload()
    page.get_by_role("link", name="Notices, 1 unread").click()
    expect(page.get_by_role("article")).to_contain_text("load_sales.sql was changed")
    check_accessible(page)
    page.get_by_role("link", name="See the change").click()
    expect(page.get_by_role("main")).to_contain_text("phone_orders")
    page.get_by_role("link", name="Notices", exact=True).click()
    page.get_by_role("button", name="Stop watching sales").click()
    expect(page.get_by_text("You watch nothing yet")).to_be_visible()

    page.goto("/audit-log")
    page.get_by_label("Action").select_option("Import")
    expect(page.locator("tbody tr")).to_contain_text([f"published revision {it}" for it in (3, 2, 1)])
    check_accessible(page)
