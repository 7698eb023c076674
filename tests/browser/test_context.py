"""Suggestions, a label followed downstream, bulk edits and the context graph, on the sample estate."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

# Whether any two boxes or labels of the graph overlap, or one is cut.
UNTIDY = """graph => {
  const parts = [...graph.querySelectorAll('.context-node, .context-edge > span, .context-centre')];
  const boxes = parts.map(it => it.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return parts.filter((it, at) => it.scrollWidth > it.clientWidth + 1
    || boxes.slice(0, at).some(box => meet(box, boxes[at]))).map(it => it.textContent);
}"""


@pytest.fixture
def page(new_page, server, admin_cookies):
    return new_page(server, storage_state=admin_cookies)


def send(page, action):
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name=re.compile(f"^({action}|Publish now)$")).click()
    expect(dialog).to_be_hidden()


def test_suggestions_are_accepted_dismissed_and_taken_back(page, address, check_accessible):
    page.goto("/glossary/suggestions")
    offers = page.get_by_role("checkbox", name="Select Risk Rating for")
    expect(page.get_by_role("row").filter(has_text="An exact copy of").first).to_be_visible()
    check_accessible(page)
    count = offers.count()
    offers.first.check()
    page.get_by_role("button", name="Dismiss").click()
    send(page, "Dismiss")
    expect(offers).to_have_count(count - 1)
    page.get_by_text("Dismissed", exact=True).click()
    expect(page).to_have_url(re.compile("show=dismissed"))
    expect(page.get_by_text("1 suggestion", exact=True)).to_be_visible()
    offers.check()
    page.get_by_role("button", name="Take back").click()
    send(page, "Take back")
    expect(page.get_by_text("Nothing has been dismissed")).to_be_visible()

    page.goto(address(page, "Risk Rating", "term"))
    suggested = page.get_by_role("region", name="Suggested assets")
    suggested.get_by_role("checkbox", name="Select all").check()
    suggested.get_by_role("button", name="Accept").click()
    send(page, "Accept")
    assigned = page.get_by_role("region", name="Assigned assets")
    expect(assigned.locator("tbody tr")).to_have_count(count + 1)


def test_a_label_is_followed_and_given_to_all_that_lack_it(page, address, check_accessible):
    page.goto(address(page, "Personal data", "label"))
    reached = page.get_by_role("region", name="Where its values end up")
    expect(reached).to_contain_text(re.compile("lacks? the label"))
    check_accessible(page)
    reached.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="CSV").click()
    lacking = download.value.path().read_text().count("Lacks the label")
    reached.get_by_role("button", name=f"Label these {lacking}").click()
    send(page, "Label")
    expect(reached).to_contain_text("None is left to label")
    reached.get_by_role("link", name="See the picture").click()
    expect(page.locator("svg").get_by_text("LEGAL_NAME").first).to_be_visible()


def test_columns_are_edited_in_bulk(page, address, check_accessible):
    page.goto(address(page, "FACT_BRANCH_PROFIT", "table"))
    columns = page.get_by_role("region", name="Columns")
    names = ("ACTUAL_PROFIT_USD", "TOTAL_INCOME_USD")

    def begin(what):
        for name in names:
            columns.get_by_role("checkbox", name=f"Select {name}", exact=True).check()
        page.get_by_role("region", name="Selection").get_by_role("button", name=what).click()
        return page.get_by_role("dialog")

    for verb, count in (("Add", 2), ("Remove", 0)):
        dialog = begin("Terms")
        dialog.locator("label").get_by_text(verb).click()
        dialog.get_by_placeholder("Search by name").fill("Bonus")
        page.get_by_role("option", name="Bonus Pool").click()
        send(page, verb)
        expect(columns.get_by_role("link", name="Bonus Pool")).to_have_count(count)
    expect(columns.get_by_role("link", name="Actual Profit", exact=True)).to_be_visible()
    for text in ("In dollars.", "In US dollars."):
        begin("Description").get_by_label("Description").fill(text)
        send(page, "Save")
        expect(columns.get_by_text(text, exact=True)).to_have_count(2)
    begin("Comment").get_by_role("textbox").fill("Checked against the ledger.")
    send(page, "Post comment")
    check_accessible(page)
    notes = page.request.get(
        f"/api/v1{columns.get_by_role('link', name=names[1], exact=True).get_attribute('href')}/notes/"
    )
    assert [it["text"] for it in notes.json()["comments"]] == ["Checked against the ledger."]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_context_graph_is_explored_by_keyboard(
    new_page, server, admin_cookies, address, check_accessible, scheme
):
    page = new_page(server, storage_state=admin_cookies, color_scheme=scheme)
    page.goto(address(page, "FACT_BRANCH_PROFIT", "table"))
    graph = page.get_by_role("region", name="Context")
    expect(graph.get_by_role("list", name="Stewards, inherited")).to_be_visible()
    graph.get_by_role("list", name="Holds").get_by_role("button", name="more").press("Enter")
    column = graph.get_by_role("button", name="QUARTERLY_PROFIT_VARIANCE")
    expect(column).to_be_visible()
    assert graph.evaluate(UNTIDY) == []
    check_accessible(page)
    column.press("Enter")
    expect(graph.locator(".context-centre")).to_be_focused()
    graph.get_by_role("list", name="Terms").get_by_role("button").press("Enter")
    expect(graph.get_by_role("list", name="Assigned assets")).to_be_visible()
    page.reload()
    expect(graph.locator(".context-centre")).to_contain_text("Quarterly Profit Variance")
    assert graph.evaluate(UNTIDY) == []
    graph.get_by_role("link", name="Open its page").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Quarterly Profit Variance")
