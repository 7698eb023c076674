"""Spreads analysis over the machine's cores and other workers, when there is enough to pay for that."""

from __future__ import annotations

import multiprocessing
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Self

from django.db import connection
from django.db.models.functions import Length

from catalog.models import DocumentVersion
from ingest.analysing import Result, analyse_documents
from ingest.child import start_child
from ingest.sharing import Offer

# In compressed bytes: about a megabyte of text in a batch keeps memory flat and progress smooth.
BATCH_BYTES = 150_000
BATCH_DOCUMENTS = 100
FEWEST_BATCHES_TO_SPREAD = 8
MOST_PROCESSES = 4


class Analysts:
    def __init__(self, revision: int) -> None:
        self._revision = revision
        self._processes = min(os.cpu_count() or 1, MOST_PROCESSES)
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def analyse(self, documents: list[int]) -> Iterator[list[Result]]:
        batches = list(self._batches(documents))
        # Other processes could not see what an open transaction has written.
        if len(batches) < FEWEST_BATCHES_TO_SPREAD or self._processes < 2 or connection.in_atomic_block:
            yield from (analyse_documents(batch, self._revision) for batch in batches)
            return
        self._pool = self._pool or ProcessPoolExecutor(
            self._processes,
            multiprocessing.get_context("spawn"),
            initializer=start_child,
            initargs=(connection.settings_dict["NAME"],),
        )
        running: deque[Future[list[Result]]] = deque()
        with Offer(batches, self._revision) as offer:
            for batch in offer:
                running.append(self._pool.submit(analyse_documents, batch, self._revision))
                if len(running) > self._processes:
                    yield running.popleft().result()
                yield from offer.finished()
        while running:
            yield running.popleft().result()

    def _batches(self, documents: list[int]) -> Iterator[list[int]]:
        versions = DocumentVersion.objects.at(self._revision).filter(document_id__among=documents)
        sizes = dict(versions.values_list("document_id", Length("content__compressed")))
        batch, size = [], 0
        for document in documents:
            batch.append(document)
            size += sizes.get(document, 0)
            if size >= BATCH_BYTES or len(batch) >= BATCH_DOCUMENTS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch
