"""Keeps uploaded files until a worker has split them."""

from collections.abc import Iterable
from functools import partial
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from ingest.analysing import storable
from ingest.files import InputFile
from ingest.models import Import, Upload


def queue_upload(request: Import, files: Iterable[tuple[str, File]]) -> Import:  # type: ignore[type-arg]
    uploads: list[Upload] = []
    try:
        # Copying can take long, so it stays outside the transaction.
        for name, file in files:
            stored = default_storage.save(uuid4().hex, file)
            uploads.append(Upload(name=storable(name), size=file.size, file=stored))
        request.file_names = [upload.name for upload in uploads]
        with transaction.atomic():
            request.save()
            for upload in uploads:
                upload.parent = request
            Upload.objects.bulk_create(uploads)
    except BaseException:
        _delete_files(uploads)
        raise
    return request


def waiting_files(request: Import) -> list[InputFile]:
    return [
        InputFile(upload.name, upload.size, partial(default_storage.open, upload.file))
        for upload in request.uploads.filter(is_split=False).order_by("id")
    ]


def discard_uploads(request: Import) -> None:
    # In this order, a crash at any point neither loses a file's documents nor forgets the file.
    request.uploads.update(is_split=True)
    _delete_files(request.uploads.all())
    request.uploads.all().delete()


def _delete_files(uploads: Iterable[Upload]) -> None:
    for upload in uploads:
        default_storage.delete(upload.file)
