"""Documents that look up the assets of others."""

from itertools import permutations

import pytest

from catalog.asset_types import ASSET_TYPES, Part, type_of_class
from catalog.refs import Ref
from ingest.analysis import Analysis, Scope
from ingest.documents import LINKING, Reader, whole_file
from ingest.sources import READERS
from tests.support.toy import toy

pytestmark = pytest.mark.usefixtures("toy_reader")
BY_NAME, BY_SOURCE = {"a.link": "link name"}, {"a.link": "link source"}


class Linker(Reader):
    """Links each column x to each column y."""

    name, label, version, tiers = "linker", "", 1, {"links": LINKING}
    analyses = 0

    def recognises(self, head, file_name):
        return head.startswith(b"link ")

    def split(self, stream, file_name):
        yield whole_file("links", stream, file_name)

    def mask(self, piece):
        return piece.raw.decode()

    def analyse(self, document, context):
        self.analyses += 1
        if document.text.endswith("name"):
            found = context.assets_named(["X", "y"])
            sources, targets = found["X"], found["y"]
        else:
            columns = [it.ref for it in context.assets_in("DEFAULT", ["Column"])]
            sources, targets = ([it for it in columns if it.name == name] for name in "xy")
        analysis = Analysis()
        scope = Scope(analysis.define(Ref("script", "linker"), 1))
        for source in sources:
            for target in targets:
                analysis.direct(source, target, scope, 1)
        return analysis


@pytest.fixture(autouse=True)
def linker(monkeypatch):
    monkeypatch.setitem(READERS, "linker", reader := Linker())
    return reader


@pytest.mark.parametrize("links", [BY_NAME, BY_SOURCE])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_links_are_made_in_any_order_and_go_with_their_ends(catalog, links, order):
    files = [toy(one="columns a x"), toy(two="columns b y"), links]
    for place in order:
        catalog.ingest(files[place])
    assert catalog.pairs() == {"a.x > b.y"}

    catalog.ingest(toy(two="columns c z"))
    assert catalog.pairs() == set()
    assert {it["path"][-1] for it in catalog.assets() if it["type"] in ("table", "column")} == set("axcz")


def test_an_unrelated_change_does_not_link_again(catalog, linker):
    catalog.ingest(toy(one="columns a x", two="columns b y"), BY_NAME)
    assert (catalog.pairs(), linker.analyses) == ({"a.x > b.y"}, 1)
    catalog.ingest(toy(three="columns c z"))
    assert linker.analyses == 1


def test_a_class_is_a_built_in_type_only_if_it_plays_the_same_part():
    assert type_of_class("TABLE", Part.STORE) == "table"
    custom = ASSET_TYPES[type_of_class("Ledger  entry", Part.STORE)]
    assert (custom.label, custom.plural, custom.part) == ("Ledger entry", "Ledger entries", Part.STORE)
    assert ASSET_TYPES[type_of_class("Table", Part.GROUP)].part == Part.GROUP
    assert Ref(custom.name, "a") == Ref(type_of_class("LEDGER ENTRY", Part.STORE), "A")
