from playwright.sync_api import expect

from tests.support.api import call
from tests.support.provider import running_provider
from tests.support.server import running_server


def test_signing_in_through_a_provider_and_managing_tokens(new_page, check_accessible, tmp_path):
    with running_provider() as provider, running_server(tmp_path, env=provider.env) as server:
        page = new_page(server)

        def sign_in(*groups):
            provider.claims = {"sub": "7", "preferred_username": "ana", "groups": groups}
            page.get_by_role("link", name="Continue with Bank ID").click()
            page.get_by_role("link", name="Allow").click()

        page.goto("/account")
        sign_in("visitors")
        expect(page.get_by_role("alert")).to_contain_text("None of your groups has access")
        check_accessible(page)
        sign_in("platform")
        expect(page.get_by_role("heading", name="Account")).to_be_visible()
        expect(page.get_by_role("heading", name="Password")).to_have_count(0)

        page.get_by_role("button", name="New token").click()
        page.get_by_role("textbox", name="Name").fill("Nightly <b>export</b>")
        page.get_by_label("Expires after").select_option("7")
        page.get_by_role("button", name="Make the token").click()
        secret = page.get_by_role("textbox", name="Token", exact=True).input_value()
        assert call(f"{server.url}/api/v1/assets/", secret)[0] == 200

        page.goto("/users")
        expect(page.get_by_role("row", name="Single sign-on").get_by_role("cell").nth(2)).to_have_text(
            "Admin"
        )
        row = page.get_by_role("row", name="Nightly <b>export</b> ana Viewer")
        expect(row).not_to_contain_text("Never")
        check_accessible(page)
        row.get_by_role("button", name="Revoke").click()
        page.get_by_role("button", name="Revoke it").click()
        expect(page.get_by_role("heading", name="No tokens")).to_be_visible()
        assert call(f"{server.url}/api/v1/assets/", secret)[0] == 401
