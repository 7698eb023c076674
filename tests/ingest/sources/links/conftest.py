import pytest

from tests.support.glossary_files import IN_DW, refusals
from tests.support.links import DDL


@pytest.fixture
def link(catalog):
    """Imports files together with the warehouse's DDL, and gives the direct edges."""

    def ingest(files, **options):
        assert refusals(catalog.ingest({"dw.sql": DDL} | files, **IN_DW, **options)) == {}
        return catalog.pairs()

    return ingest


@pytest.fixture
def faults(catalog):
    return lambda: sorted(place["message"] for gap in catalog.gaps() for place in gap["places"])
