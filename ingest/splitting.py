"""Stores a file's documents, masked, as items of an import. Nothing here is visible in the catalog yet."""

from __future__ import annotations

import hashlib
import hmac
import logging
from collections.abc import Callable
from dataclasses import replace
from io import BufferedReader
from typing import cast

from django.conf import settings
from django.db.models import Max

from catalog import bulk
from catalog.models import Content, Document, DocumentVersion, Source
from ingest.analysing import digest, storable, to_json
from ingest.documents import Piece, Reader, Refused
from ingest.files import Found, InputFile, read_file
from ingest.models import GlossaryUpload, Import, Item, Outcome
from ingest.sources.glossary.reading import GlossaryFile

log = logging.getLogger(__name__)
BATCH_BYTES = 4 * 2**20
BATCH_PIECES = 500


class Splitter:
    def __init__(self, request: Import) -> None:
        self._request = request
        self._sources: dict[str, Source] = {}

    def split(self, file: InputFile, on_progress: Callable[[int], None]) -> None:
        try:
            stream = file.open()
        except OSError as error:
            self._store([Found(file.name, None, Refused(f"The file cannot be opened: {error.strerror}."))])
            return
        with stream:
            sha256 = hashlib.file_digest(cast(BufferedReader, stream), "sha256").hexdigest()
            delivery = {"name": storable(file.name), "sha256": sha256}
            stream.seek(0)
            batch, size = [], 0
            for found in read_file(file, stream):
                if isinstance(found.piece, GlossaryFile):
                    name, content = storable(found.file), found.piece.raw
                    GlossaryUpload.objects.create(parent=self._request, name=name, content=content)
                    continue
                batch.append(found)
                size += len(found.piece.raw) if isinstance(found.piece, Piece) else 0
                if size >= BATCH_BYTES or len(batch) >= BATCH_PIECES:
                    self._store(batch, delivery)
                    batch, size = [], 0
                    on_progress(stream.tell())
            self._store(batch, delivery)

    def _store(self, batch: list[Found], delivery: dict[str, str] | None = None) -> None:
        items = [Item(parent=self._request, file=storable(found.file), delivery=delivery) for found in batch]
        pieces, earlier = [], self._earlier_options(batch)
        for item, found in zip(items, batch, strict=True):
            if isinstance(found.piece, Refused):
                _refuse(item, found.piece)
            elif found.reader and isinstance(found.piece, Piece):
                piece = self._with_options(found.reader, self._in_source(found.piece), earlier)
                item.name, item.line = storable(piece.name[-1]), piece.first_line
                item.modified, item.content_id = piece.modified, _content_digest(found.reader, piece)
                pieces.append((item, found.reader, piece))

        # Masking is the costly part, and a nightly export is mostly yesterday's.
        digests = [item.content_id for item, _, _ in pieces]
        stored = set(Content.objects.filter(digest__among=digests).values_list("digest", flat=True))
        contents = {}
        for item, reader, piece in pieces:
            if item.content_id not in stored and (content := _masked(item, reader, piece)):
                contents[content.digest] = content

        with bulk.short_transaction(len(items)):
            Content.objects.bulk_create(contents.values())
            self._identify([each for each in pieces if each[0].content_id])
            Item.objects.bulk_create(items)

    def _in_source(self, piece: Piece) -> Piece:
        return replace(piece, source=self._request.source or piece.source)

    def _earlier_options(self, batch: list[Found]) -> dict[str, dict[str, str]]:
        keys = [
            _document_key(it.reader, self._in_source(it.piece))
            for it in batch
            if it.reader and it.reader.options and isinstance(it.piece, Piece)
        ]
        versions = DocumentVersion.objects.filter(document__key__among=keys)
        latest = versions.values("document").annotate(last=Max("id")).values("last")
        return (
            dict(versions.filter(id__in=latest).values_list("document__key", "content__meta")) if keys else {}
        )

    def _with_options(self, reader: Reader, piece: Piece, earlier: dict[str, dict[str, str]]) -> Piece:
        """What was chosen now comes first, then what this document had, then its source's last choice."""
        if not reader.options:
            return piece
        before = earlier.get(_document_key(reader, piece))
        chosen = (
            self._source(storable(piece.source)).options if before is None else before
        ) | self._request.options
        return replace(
            piece, meta={**piece.meta, **{it: chosen[it] for it in reader.options if it in chosen}}
        )

    def _identify(self, pieces: list[tuple[Item, Reader, Piece]]) -> None:
        documents = [
            Document(
                key=_document_key(reader, piece),
                source=self._source(storable(piece.source)),
                reader=reader.name,
                kind=piece.kind,
                language=reader.language,
                name=[storable(part) for part in piece.name],
            )
            for _, reader, piece in pieces
        ]
        Document.objects.bulk_create(documents, ignore_conflicts=True)
        keys = [document.key for document in documents]
        # A document that was never published takes its spelling from this import, not from a dry run.
        names = {document.key: document.name for document in documents}
        for unseen in Document.objects.filter(key__among=keys, documentversion=None):
            if unseen.name != names[unseen.key]:
                Document.objects.filter(id=unseen.id).update(name=names[unseen.key])
        ids = dict(Document.objects.filter(key__among=keys).values_list("key", "id"))
        for (item, _, _), key in zip(pieces, keys, strict=True):
            item.document_id = ids[key]

    def _source(self, name: str) -> Source:
        key = source_key(name)
        if key not in self._sources:
            if not DocumentVersion.objects.filter(document__source__key=key).exists():
                Source.objects.filter(key=key).update(name=name)
            self._sources[key], _ = Source.objects.get_or_create(key=key, defaults={"name": name})
        return self._sources[key]


def source_key(name: str) -> str:
    return digest(name.casefold())


def _document_key(reader: Reader, piece: Piece) -> str:
    return digest("\0".join([piece.source, reader.name, piece.kind, *piece.name]).casefold())


def _content_digest(reader: Reader, piece: Piece) -> str:
    about = to_json([reader.name, reader.version, piece.kind, dict(piece.meta)])
    signature = hmac.new(settings.SECRET_KEY.encode(), about.encode(), "sha256")
    signature.update(piece.raw)
    return signature.hexdigest()


def _masked(item: Item, reader: Reader, piece: Piece) -> Content | None:
    try:
        text = reader.mask(piece)
    except Refused as refusal:
        _refuse(item, refusal)
        return None
    except Exception as error:
        # The error's own words might quote a password.
        log.error("Could not read %s in %s: %s", item.name, item.file, type(error).__name__)
        _refuse(item, Refused(f"Headwater failed while reading it ({type(error).__name__})."))
        return None
    return Content(digest=str(item.content_id), compressed=Content.compress(text), meta=dict(piece.meta))


def _refuse(item: Item, refusal: Refused) -> None:
    item.outcome, item.message, item.content_id = Outcome.REFUSED, storable(refusal.message), None
    item.line, item.name = refusal.line or item.line, storable(refusal.name) or item.name
