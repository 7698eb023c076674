"""A session whose records can be held back, to be sifted before they count."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from lineage.sql.script_results import Catalog, ScriptLineage
from lineage.sql.statements.recorder import Record, Recorder
from lineage.sql.statements.session import Session
from lineage.sql.statements.tables import Tables


class Journal(Recorder):
    def __init__(self, lineage: ScriptLineage) -> None:
        super().__init__(lineage)
        self._held: dict[Record, None] | None = None

    def add(self, record: Record) -> None:
        if self._held is None:
            super().add(record)
        else:
            self._held[record] = None

    def publish(self, record: Record) -> None:
        """Add a record even while others are held back."""
        super().add(record)

    @contextmanager
    def holding(self) -> Iterator[dict[Record, None]]:
        before = self._held
        held: dict[Record, None] = {}
        self._held = held
        try:
            yield held
        finally:
            self._held = before


class JournalledSession(Session):
    def __init__(self, dialect: str, catalog: Catalog, placeholder: re.Pattern[str]) -> None:
        super().__init__(dialect, catalog, placeholder, ScriptLineage())
        self.recorder = self.journal = Journal(self.lineage)
        self.tables = Tables(dialect, catalog, self.journal)
