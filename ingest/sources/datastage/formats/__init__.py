"""The XML and ISX export formats, brought down to the records of DSX."""

from ingest.sources.datastage import dsx
from ingest.sources.datastage.formats import xml_records
from ingest.sources.datastage.records import Record


def parse(text: str) -> Record:
    """A stored document, which is XML or DSX."""
    return xml_records.parse(text) if text.startswith("<") else dsx.parse(text)
