"""Turns a document's own line numbers into places in the files that were imported."""

from collections.abc import Iterable
from typing import Any

from catalog.models import DocumentVersion
from catalog.versioning import Moment


class Evidence:
    def __init__(self, documents: Iterable[int], moment: Moment) -> None:
        versions = DocumentVersion.objects.at(moment).filter(document_id__among=set(documents))
        self._places = {
            document: (file, first_line)
            for document, file, first_line in versions.values_list("document_id", "file", "first_line")
        }

    def place(self, document: int, line: int) -> tuple[str, int]:
        file, first_line = self._places[document]
        return file, first_line + line - 1

    def of(self, document: int, line: int) -> dict[str, Any]:
        file, line = self.place(document, line)
        return {"document": document, "file": file, "line": line}
