"""The cheat guard's audit log: in memory, in the server's log, and in a file of JSON lines."""

import json
import logging
from collections import deque
from typing import Any

from overworld.access.policy import File

log = logging.getLogger("overworld.cheats")

MAX_ENTRIES = 1000
_FILE_BYTES, _OLDER_FILES = 10_000_000, 4


class CheatLog:
    def __init__(self, path: File | None) -> None:
        self.entries: deque[dict[str, Any]] = deque(maxlen=MAX_ENTRIES)
        self._file: logging.Handler | None = None
        if path is not None:
            from logging.handlers import RotatingFileHandler

            try:
                self._file = RotatingFileHandler(path, "a", _FILE_BYTES, _OLDER_FILES, "utf-8")
            except OSError as error:
                raise ValueError(f"cannot write the cheat log {path}: {error.strerror}") from None
            self._file.close()  # it opens again for its first entry

    def add(self, entry: dict[str, Any]) -> None:
        self.entries.append(entry)
        who = entry["account"] or entry["name"]
        log.warning(
            "The cheat guard %s %r, with the points %s", entry["event"], who, entry["points"]
        )
        if self._file is not None:
            self._file.handle(logging.makeLogRecord({"msg": json.dumps(entry)}))

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
