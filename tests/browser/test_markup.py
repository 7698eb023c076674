"""A catalog in which every name and description is HTML. `new_page` fails on any breach of the policy."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest

from headwater.sample.dsx_writer import Job, Parameter
from tests.support.datastage import export
from tests.support.server import headwater, running_server
from tests.support.specimens import unzipped

expect = pytest.importorskip("playwright.sync_api").expect

NAME = "=<u id=planted>Odd</u><img src=x onerror=alert(1)>"
PROSE = f"{NAME}<script>alert(1)</script></title></style>]]>[link](javascript:alert(1))"
SQL = f"""CREATE TABLE s."{NAME}" ("{NAME}" INT);
COMMENT ON TABLE s."{NAME}" IS '{PROSE}';
CREATE VIEW s.v AS SELECT "{NAME}" || '{PROSE}' AS "{NAME}" FROM s."{NAME}";
CREATE VIEW s.w AS SELECT "{NAME}" "{NAME}" "{NAME}" FROM;
"""
PLANTED = "#planted, [onerror], body script:not([src]), [href^='javascript']"
PAGES = ["/browse", "/gaps", "/history/diff?before=0&after=1", "/imports/1", "/audit-log", "/search?q=Odd"]


def files():
    job = Job(NAME, description=PROSE, folder=f"Jobs\\{NAME}", parameters=[Parameter("Dir", NAME)])
    stage = job.stage(NAME, PROSE)
    job.link(job.file("In", f"#Dir#/#Unknown#/{NAME}"), stage, "i", ["A"])
    job.link(stage, job.file("Out", f"/{NAME}"), "o", ["A"])
    terms = io.StringIO()
    csv.writer(terms).writerows([["Term", "Category", "Definition", "Labels"], [NAME, "A", PROSE, NAME]])
    named = "<img src=x onerror=alert(1)>"
    return {
        f"{named}.sql": SQL.encode(),
        "job.dsx": export(job),
        "terms.csv": terms.getvalue().encode(),
        named: b"?",
    }


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("files")
    for name, content in files().items():
        (folder / name).write_bytes(content)
    headwater(home, "ingest", folder, "--dialect", "oracle", "--source", NAME)
    with running_server(home) as server:
        yield server


@pytest.fixture(scope="module")
def admin_cookies(browser, server):
    page = browser.new_page()
    page.goto(server.link)
    page.get_by_role("link", name="Skip for now").click()
    yield page.context.storage_state()
    page.close()


@pytest.fixture
def page(new_page, server, admin_cookies):
    return new_page(server, storage_state=admin_cookies)


def asset(page, type):
    found = page.request.get("/api/v1/search/", params={"q": "planted", "type": type}).json()
    return f"/assets/{found[0]['id']}"


def test_pages_show_markup_as_text(page):
    assets = [asset(page, type) for type in ("table", "column", "job", "stage", "term")]
    documents = [f"/documents/{id}" for id in (1, 2)]
    reports = [f"{assets[1]}/lineage?direction=downstream"]
    for address in (*PAGES, *assets, *documents, *reports):
        page.goto(address)
        expect(page.locator("main"), address).to_contain_text(re.compile("<u id|<img src"))
        assert page.locator(PLANTED).count() == 0, address


def test_a_dialog_keeps_to_the_policy(page):
    page.goto("/users")
    page.get_by_role("button", name="Add user").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    # The style sheet that holds the page still behind it was let in.
    expect(page.locator("body")).to_have_css("overflow", "hidden")


def test_a_picture_is_saved_with_markup_as_text(page):
    page.goto(f"{asset(page, 'table')}/lineage?direction=downstream")
    expect(page.locator(".box").first).to_be_attached()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="SVG picture").click()
    elements = list(ElementTree.parse(download.value.path()).iter())
    assert any(NAME in (it.text or "") for it in elements)
    assert not {it.tag.rpartition("}")[2] for it in elements} & {"u", "img", "script", "foreignObject"}
    assert not [name for it in elements for name in it.attrib if name.startswith("on")]

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="PNG picture").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_files_and_their_names_hold_markup_as_text(page):
    report = f"/api/v1{asset(page, 'table')}/lineage/{{}}/?direction=downstream"
    for address in (report, "/api/v1/glossary/{}/"):
        as_csv, as_xlsx = (page.request.get(address.format(it)) for it in ("csv", "xlsx"))
        for reply in (as_csv, as_xlsx):
            assert re.fullmatch(r'attachment; filename="[\w-]+\.\w+"', reply.headers["content-disposition"])
            assert reply.headers["x-content-type-options"] == "nosniff"
        cells = [cell for row in csv.reader(io.StringIO(as_csv.text())) for cell in row]
        assert any(NAME in it for it in cells) and not any(it.startswith("=") for it in cells)
        parts = [ElementTree.fromstring(it) for it in unzipped(as_xlsx.body()).values()]
        assert any(NAME in (it.text or "") for part in parts for it in part.iter())
        assert not [it for part in parts for it in part.iterfind(".//{*}f")]


def test_the_policy_stops_a_script_or_style_that_got_in(browser, server):
    page = browser.new_page()
    page.goto(f"{server.url}/sign-in")
    page.evaluate(
        """() => {
            window.stopped = new Set();
            addEventListener("securitypolicyviolation", (it) => stopped.add(it.effectiveDirective));
            document.body.insertAdjacentHTML("beforeend", "<style>a{}</style><b onclick='window.ran = 1'>");
            document.querySelector("b[onclick]").click();
        }"""
    )
    page.wait_for_function("() => stopped.size > 1")
    assert page.evaluate("[window.ran, ...[...stopped].sort()]") == [
        None,
        "script-src-attr",
        "style-src-elem",
    ]
    page.close()
