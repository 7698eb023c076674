"""Opens what an admin hands over: files, folders and zips of them."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ingest.documents import Piece, Reader, Refused
from ingest.sources import READERS

HEAD_BYTES = 16_384
MOST_ZIP_MEMBERS = 100_000
MOST_ZIP_BYTES = 20 * 2**30
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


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
    piece: Piece | Refused


def files_at(paths: Iterable[Path]) -> Iterator[InputFile]:
    for path in paths:
        below = {file.relative_to(path).as_posix(): file for file in path.rglob("*") if file.is_file()}
        for name, file in sorted(below.items()) if path.is_dir() else [(path.name, path)]:
            if not (path.is_dir() and is_clutter(name)):
                yield InputFile(name, file.stat().st_size, partial(_open, file))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def is_clutter(name: str) -> bool:
    """What desktops and version control leave in folders."""
    return any(
        (part.startswith(".") and part != "..") or part.casefold() in CLUTTER
        for part in PurePosixPath(name).parts
    )


def read_file(file: InputFile, stream: IO[bytes], in_zip: bool = False) -> Iterator[Found]:
    """Every document in the file, and a refusal for whatever cannot be read."""
    found = 0
    try:
        for each in _read(file, stream, in_zip):
            found += 1
            yield each
    except Refused as refusal:
        yield Found(file.name, None, refusal)
    except ZIP_FAULTS as fault:
        yield Found(file.name, None, Refused(f"The zip is cut short or damaged: {fault}."))
    else:
        if not found:
            yield Found(file.name, None, Refused("The file holds nothing that Headwater reads.", line=1))


def _read(file: InputFile, stream: IO[bytes], in_zip: bool) -> Iterator[Found]:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    if not head.strip():
        raise Refused("The file is empty.", line=1)
    reader = next((reader for reader in READERS.values() if reader.recognises(head, file.name)), None)
    if reader:
        yield from (Found(file.name, reader, piece) for piece in reader.split(stream, file.name))
    elif not head.startswith(b"PK"):
        known = "; ".join(reader.label for reader in READERS.values() if reader.label)
        raise Refused(f"This is not a kind of file that Headwater reads. It reads {known}.", line=1)
    elif in_zip:
        raise Refused("This is a zip inside a zip. Unpack the outer one first.")
    else:
        yield from _read_zip(stream)


def _read_zip(stream: IO[bytes]) -> Iterator[Found]:
    with zipfile.ZipFile(stream) as archive:
        members = [info for info in archive.infolist() if not info.is_dir() and not is_clutter(info.filename)]
        if len(members) > MOST_ZIP_MEMBERS or sum(info.file_size for info in members) > MOST_ZIP_BYTES:
            raise Refused(
                f"A zip may hold {MOST_ZIP_MEMBERS:,} files and {MOST_ZIP_BYTES >> 30} GiB at most."
            )
        if any(info.flag_bits & 1 for info in members):
            raise Refused("The zip needs a password. Unpack it first.")
        for info in sorted(members, key=lambda info: info.filename):
            member = InputFile(info.filename.replace("\\", "/"), info.file_size, partial(archive.open, info))
            with member.open() as member_stream:
                yield from read_file(member, member_stream, in_zip=True)
