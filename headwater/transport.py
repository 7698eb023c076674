"""A Celery transport through a folder.

Kombu's own filesystem transport can read a half-written message, or routing table, and crash the worker.
Here a message is renamed into place, and routes stay in memory.
"""

import time
import uuid
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    @cached_property
    def folder(self) -> Path:
        folder = Path(self.connection.client.transport_options["folder"])  # type: ignore[index, union-attr]
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        draft = self.folder / f"{time.time_ns()}_{uuid.uuid4()}.draft"
        try:
            draft.write_text(dumps(message))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in sorted(self.folder.glob(f"*.{queue}.msg")):
            try:
                text = message.read_text()
                message.unlink()
            except FileNotFoundError:  # Another worker took it.
                continue
            return loads(text)
        raise Empty


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"
