"""Every kind of source: one folder, and one line here."""

from ingest.documents import Reader
from ingest.sources.datastage.reader import DataStageReader

READERS: dict[str, Reader] = {reader.name: reader for reader in (DataStageReader(),)}
