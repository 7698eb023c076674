"""Opens what an admin hands over: files, folders and zips of them."""

from __future__ import annotations

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ingest.documents import Piece, Reader, Refused
from ingest.sources import READERS
from ingest.sources.glossary import reading as glossary

HEAD_BYTES = 16_384
MOST_ZIP_MEMBERS = 100_000
MOST_ZIP_BYTES = 20 * 2**30
# An export that is a zip itself, such as an ISX, may stand in a zip. These bound what the two unpack to.
LARGEST_INNER_ZIP = 2 * 2**30
MOST_INNER_EXPANSION = 200
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_EMPTY = "The file is empty."
_FOREIGN = "This is not a kind of file that Headwater reads."
_NOTHING = "The file holds nothing that Headwater reads."
# How the refusals start that leave no lineage out.
NOTHING_LOST = (_EMPTY, _FOREIGN, _NOTHING)
_NESTED = "This is a zip inside a zip. Unpack the outer one first."


@dataclass(frozen=True)
class InputFile:
    # The path below the folder or zip given, or a lone file's name.
    name: str
    size: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Found:
    file: str
    reader: Reader | None
    piece: Piece | Refused | glossary.GlossaryFile


def files_at(paths: Iterable[Path]) -> Iterator[InputFile]:
    for path in paths:
        below = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if _counts(file)}
        for name, file in sorted(below.items()) if path.is_dir() else [(path.name, path)]:
            if not (path.is_dir() and is_clutter(name)):
                yield InputFile(
                    name, os.path.getsize(file) if os.path.isfile(file) else 0, partial(_open, file)
                )


def _counts(path: Path) -> bool:
    """A locked folder or a broken link is refused, so that a full import does not take it for empty."""
    if os.path.isdir(path):
        return not os.access(path, os.R_OK | os.X_OK)
    return os.path.isfile(path) or not os.path.exists(path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def is_clutter(name: str) -> bool:
    """What desktops and version control leave in folders."""
    return any(
        (part.startswith((".", "~$")) and part != "..") or part.casefold() in CLUTTER
        for part in PurePosixPath(name).parts
    )


def read_file(file: InputFile, stream: IO[bytes], depth: int = 0) -> Iterator[Found]:
    """Every document in the file, and a refusal for whatever cannot be read. `depth` counts outer zips."""
    try:
        yield from _read(file, stream, depth)
    except Refused as refusal:
        yield Found(file.name, None, refusal)
    except ZIP_FAULTS as fault:
        yield _damaged(file, fault)


def _damaged(file: InputFile, fault: Exception) -> Found:
    return Found(file.name, None, Refused(f"The zip is cut short or damaged: {fault}."))


def _read(file: InputFile, stream: IO[bytes], depth: int) -> Iterator[Found]:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    if not head.strip():
        raise Refused(_EMPTY, line=1)
    reader = next((reader for reader in READERS.values() if reader.recognises(head, file.name)), None)
    if glossary.recognises(head, file.name, surely=reader is not None):
        yield Found(file.name, None, glossary.GlossaryFile.read(stream))
    elif reader:
        yield from _something(Found(file.name, reader, piece) for piece in reader.split(stream, file.name))
    elif not head.startswith(b"PK"):
        known = "; ".join([*(reader.label for reader in READERS.values() if reader.label), glossary.LABEL])
        raise Refused(f"{_FOREIGN} It reads {known}.", line=1)
    elif depth == 0:
        yield from _read_zip(file, stream, depth)
    elif depth == 1 and file.size <= LARGEST_INNER_ZIP:
        # Each step back in a zip's member would unpack it again from its start.
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield from _read_zip(file, copy, depth)
    else:
        raise Refused(_NESTED)


def _something(found: Iterator[Found]) -> Iterator[Found]:
    first = next(found, None)
    if first is None:
        raise Refused(_NOTHING, line=1)
    yield first
    yield from found


def _read_zip(file: InputFile, stream: IO[bytes], depth: int) -> Iterator[Found]:
    with zipfile.ZipFile(stream) as archive:
        members = [
            InputFile(name, info.file_size, partial(archive.open, info))
            for info in sorted(archive.infolist(), key=lambda info: info.filename)
            if not info.is_dir() and not is_clutter(name := info.filename.replace("\\", "/"))
        ]
        size = sum(member.size for member in members)
        if len(members) > MOST_ZIP_MEMBERS or size > MOST_ZIP_BYTES:
            raise Refused(
                f"A zip may hold {MOST_ZIP_MEMBERS:,} files and {MOST_ZIP_BYTES >> 30} GiB at most."
            )
        if any(info.flag_bits & 1 for info in archive.infolist()):
            raise Refused("The zip needs a password. Unpack it first.")
        names = [member.name for member in members]
        chosen = (reader.archive_members(names) for reader in READERS.values())
        export = next((each for each in chosen if each is not None), None)
        if depth and (export is None or size > file.size * MOST_INNER_EXPANSION):
            raise Refused(_NESTED)
        if export is None:
            yield from _something(_read_members(members, depth))
        else:
            wanted = (replace(it, name=f"{file.name}/{it.name}") for it in members if it.name in export)
            yield from _read_members(wanted, depth)


def _read_members(members: Iterable[InputFile], depth: int) -> Iterator[Found]:
    for member in members:
        try:
            with member.open() as stream:
                yield from read_file(member, stream, depth + 1)
        except ZIP_FAULTS as fault:
            yield _damaged(member, fault)
