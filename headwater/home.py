"""The data folder: where it is, and the private files that it starts with."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

CODE = Path(__file__).resolve().parent.parent


def locate() -> Path:
    if chosen := os.environ.get("HEADWATER_HOME"):
        return Path(chosen).expanduser().resolve()
    if (CODE / "manage.py").exists() and (CODE / "run").exists():
        return CODE / "data"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "headwater"


def prepare(home: Path) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things is the user's to set; our files in it are private anyway.
        if not any(home.iterdir()):
            with suppress(PermissionError):
                home.chmod(0o700)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {home} as the data folder: {error.strerror}.") from error
    if not os.access(home, os.W_OK):
        raise ImproperlyConfigured(f"Cannot use {home} as the data folder: it is not writable.")
    return home


def private_file(path: Path) -> Path:
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        from filelock import FileLock

        with FileLock(home / "setup.lock"):
            if not path.exists():
                draft = private_file(home / "secret-key.new")
                draft.write_text(secrets.token_urlsafe(48))
                draft.rename(path)
    return path.read_text().strip()


def key_written(home: Path) -> int | None:
    with suppress(OSError):
        return (home / "secret-key").stat().st_mtime_ns
    return None


@contextmanager
def replacing_secret_key(home: Path, key: str) -> Iterator[None]:
    """Only if the block succeeds. The key is written first, so that a full disk fails before it."""
    draft = private_file(home / "secret-key.restored")
    try:
        draft.write_text(key)
        yield
        draft.rename(home / "secret-key")
    finally:
        draft.unlink(missing_ok=True)
