"""One import, from its files to a published revision. The caller holds the writer's lock."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from catalog import bulk
from catalog.carrying import carry_notes
from catalog.glossary.editing import Editor
from catalog.models import Content, DocumentVersion, Revision, Source
from catalog.versioning import NEVER, Moment
from ingest import revisions
from ingest.analysing import to_json
from ingest.building import Build
from ingest.files import InputFile
from ingest.glossary import importing
from ingest.glossary.awaiting import link_awaited
from ingest.models import Import, Item, Outcome, Status
from ingest.progress import Progress, Watcher
from ingest.refusals import note_refusals
from ingest.sources import READERS
from ingest.sources.glossary.rows import Row
from ingest.splitting import Splitter
from ingest.uploads import discard_uploads
from ingest.versions import Choice, choose_versions
from ingest.writing import RevisionWriter, remove
from lineage.models import Gap

log = logging.getLogger(__name__)
MOST_GAPS_IN_AN_ITEM = 20


def run_import(request: Import, files: Sequence[InputFile], watcher: Watcher | None = None) -> None:
    """Ends with the import done or failed. With no files, it goes on from the items already split."""
    request.status, request.attempts = Status.RUNNING, request.attempts + 1
    request.save()
    progress = Progress(request, watcher)
    try:
        revisions.undo_unpublished()
        if files:
            _split(request, files, progress)
        discard_uploads(request)
        _apply(request, progress)
    except KeyboardInterrupt:
        fail(request, "It was interrupted.")
        raise
    except Exception as error:
        log.exception("Import %s failed", request.id)
        fail(request, f"{type(error).__name__}: {error}")


def fail(request: Import, reason: str) -> None:
    discard_uploads(request)
    request.glossaries.all().delete()
    revisions.undo_unpublished()
    request.refresh_from_db()
    if request.status == Status.DONE:
        return
    request.items.exclude(outcome=Outcome.REFUSED).delete()
    request.status, request.finished = Status.FAILED, timezone.now()
    request.error = f"{reason} The catalog is as it was."
    request.save()
    _drop_unused_contents()


def _split(request: Import, files: Sequence[InputFile], progress: Progress) -> None:
    request.items.all().delete()
    request.glossaries.all().delete()
    splitter, total, done = Splitter(request), sum(file.size for file in files), 0

    def report(before: int, position: int) -> None:
        progress.report("Reading files", before + position, total)

    for file in files:
        report(done, 0)
        splitter.split(file, partial(report, done))
        done += file.size


def _apply(request: Import, progress: Progress) -> None:
    current = Revision.current()
    choice = choose_versions(request, current.id)
    outdated = DocumentVersion.objects.at(current.id).filter(
        document__reader__in=revisions.outdated_readers()
    )
    changed = choice.documents | set(outdated.values_list("document_id", flat=True))
    revision = None
    if changed or revisions.outdated_readers():
        revision = revisions.begin()
        _build(revision, choice, changed, progress)
    progress.report("Publishing")
    _note_gaps(choice.items, (revision or current).id)
    rows = [
        row for it in request.glossaries.iterator(1) for row in importing.rows_of(bytes(it.content), it.name)
    ]

    with bulk.one_editor():
        request.items.exclude(outcome=Outcome.REFUSED).delete()
        for item in choice.items:
            item.content_id = None
        Item.objects.bulk_create(choice.items)
        if revision and not request.dry_run:
            carry_notes(revision.id)
            link_awaited(revision.id)
        if rows:
            _import_glossary(request, rows, (revision or current).id)
            revision = revision or (revisions.begin() if request.edit else None)
        if revision and not request.dry_run:
            revisions.publish(revision)
            request.revision = revision.id
        if not request.dry_run:
            note_refusals(request, (revision and revision.published) or timezone.now())
        if request.options and not request.dry_run:
            _remember_options(request)
        request.status, request.phase, request.progress = Status.DONE, "", 1
        request.finished = timezone.now()
        request.save()
    revisions.undo_unpublished()
    if request.dry_run or any(item.outcome == Outcome.SUPERSEDED for item in choice.items):
        _drop_unused_contents()


def _import_glossary(request: Import, rows: list[Row], revision: int) -> None:
    editor, moment = Editor(request.author, is_admin=True, publishes=True), Moment(revision, timezone.now())
    first, *others = sorted(request.glossaries.values_list("name", flat=True))
    if request.dry_run:
        batch = importing.preview(rows, editor, moment)
    else:
        more = f" and {len(others)} more" * bool(others)
        batch = importing.submit(rows, editor, moment, f"Imported {first}{more}")
    batch.report(request)
    request.edit = batch.submitted.edit
    request.glossaries.all().delete()


def _build(revision: Revision, choice: Choice, changed: set[int], progress: Progress) -> None:
    progress.report("Tracing lineage")
    remove(DocumentVersion, (version.id for version in choice.replaced), revision.id)
    bulk.insert(
        DocumentVersion,
        ("document_id", "content_id", "file", "first_line", "modified", "added", "delivery"),
        (
            (it.document_id, it.content_id, it.file, it.line, it.modified, revision.id, to_json(it.delivery))
            for it in choice.winners
        ),
    )
    writer = RevisionWriter(revision.id, revision.asset_counts)
    build = Build(writer, partial(progress.report, "Tracing lineage"))
    build.run(changed)

    # A new version that cannot be analysed is refused, and the stored one stays.
    failed = [item for item in choice.winners if item.document_id in build.failures]
    for item in failed:
        item.outcome, item.message = Outcome.REFUSED, build.failures[item.document_id or 0]
    if failed:
        documents = {item.document_id for item in failed if item.document_id}
        versions = DocumentVersion.objects.filter(document_id__among=documents)
        with transaction.atomic():
            versions.filter(added=revision.id).delete()
            versions.filter(removed=revision.id).update(removed=NEVER)
        build.run(documents)
    revision.asset_counts = dict(+writer.asset_counts)


def _remember_options(request: Import) -> None:
    taking_options = [name for name, reader in READERS.items() if reader.options]
    items = request.items.filter(document__reader__in=taking_options)
    for source in Source.objects.filter(id__in=items.values("document__source")):
        source.options |= request.options
        source.save()


def _note_gaps(items: list[Item], revision: int) -> None:
    standing = [item for item in items if item.outcome in (Outcome.ADDED, Outcome.CHANGED, Outcome.UNCHANGED)]
    gaps = Gap.objects.at(revision).filter(document_id__among={item.document_id for item in standing})
    messages = defaultdict(list)
    for document, message in gaps.order_by("-blocks", "number").values_list("document_id", "message"):
        messages[document].append(message)
    for item in standing:
        its = messages.pop(item.document_id or 0, [])
        more = len(its) - MOST_GAPS_IN_AN_ITEM
        item.gaps = its[:MOST_GAPS_IN_AN_ITEM] + [f"… and {more} more."] * (more > 0)


def _drop_unused_contents() -> None:
    users = (model.objects.filter(content=OuterRef("pk")) for model in (DocumentVersion, Item))
    Content.objects.filter(*(~Exists(user) for user in users)).only("pk").delete()
