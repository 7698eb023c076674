"""The place in the tree of a document that is a file: its source, then its folders."""

from pathlib import PurePosixPath
from typing import Any

from catalog.refs import Ref
from ingest.analysis import Analysis
from ingest.documents import Document


def define_file_document(document: Document, type: str, analysis: Analysis, **attributes: Any) -> Ref:
    *folders, name = PurePosixPath(document.name[-1]).parts
    holder = analysis.define(Ref("collection", document.source), 1)
    for folder in folders:
        holder = analysis.define(holder.child("folder", folder), 1)
    analysis.subject = analysis.define(holder.child(type, name), 1, **attributes)
    return analysis.subject
