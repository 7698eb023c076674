import json

import pytest
from django.db import transaction

from tests.support.skips import CORPUS

pytestmark = pytest.mark.corpus


def test_the_tables_that_the_sql_joins_are_those_of_the_parent_map(catalog):
    manifest = json.loads((CORPUS / "dbt/pinterest/manifest.json").read_bytes())
    tables = {
        id: (it["database"], it["schema"], it.get("identifier") or it["alias"])
        for id, it in (manifest["nodes"] | manifest["sources"]).items()
        if it["resource_type"] != "test"
    }
    expected = {(tables[parent], tables[id]) for id in tables for parent in manifest["parent_map"][id]}
    catalog.ingest(CORPUS / "dbt/pinterest")
    edges = catalog.edges()
    assert {(tuple(it["source"]["path"][:3]), tuple(it["target"]["path"][:3])) for it in edges} == expected
    # So none of them was taken from the manifest's own dependencies.
    assert {it["certainty"] for it in edges} == {"exact"}
    assert catalog.gaps() == []


def test_a_catalog_after_its_manifest_gives_what_both_do_at_once(catalog):
    folder = CORPUS / "dbt/pinterest"
    with transaction.atomic():
        catalog.ingest(folder)
        together = catalog.snapshot()
        transaction.set_rollback(True)
    catalog.ingest(folder / "manifest.json")
    catalog.ingest(folder / "catalog.json")
    assert catalog.snapshot() == together
