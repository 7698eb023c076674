"""Lineage that people listed in mapping documents and sheets, and the assets that go with them."""
