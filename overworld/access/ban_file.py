"""Bans on disk: one small JSON file, replaced whole, and never written during a tick."""

import json
import logging
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from overworld.access.bans import MAX_BANS, Ban, ban_on, subjects_of
from overworld.access.policy import File, check_positive

log = logging.getLogger("overworld")

FORMAT, VERSION = "overworld-bans", 1
_MAX_FILE_BYTES = 64 << 20
_LATEST_UNTIL = 1e11


class BanFile:
    def __init__(self, path: File) -> None:
        self._path = Path(path).resolve()
        self._writer = ThreadPoolExecutor(1, "overworld-bans")
        self._writing: Future[None] | None = None
        self._unwritten: list[Ban] | None = None

    def read(self) -> list[Ban]:
        """A file that cannot be read stops the server, which would otherwise forget its bans."""
        path = self._path
        if not os.access(path.parent, os.W_OK):
            raise ValueError(f"cannot keep bans in {path}: its folder is missing or read-only")
        try:
            with path.open("rb") as file:
                raw = file.read(_MAX_FILE_BYTES)
            return _bans_in(json.loads(raw)) if raw.strip() else []
        except FileNotFoundError:
            return []
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"cannot read the bans in {path}: {error}") from None

    def write_soon(self, bans: list[Ban]) -> None:
        if self._writing is not None:
            self._writing.cancel()  # this list has all that it had
        self._writing = self._writer.submit(self._write, bans)

    def close(self) -> None:
        self._writer.shutdown()
        self._writer = ThreadPoolExecutor(1, "overworld-bans")  # for a ban after the stop
        if self._unwritten is not None:
            self._write(self._unwritten)

    def _write(self, bans: list[Ban]) -> None:
        lines = ",\n".join(json.dumps(vars(ban)) for ban in bans)
        text = f'{{"format": "{FORMAT}", "version": {VERSION}, "bans": [\n{lines}\n]}}\n'
        try:
            _replace(self._path, text.encode())
            self._unwritten = None
        except OSError as error:
            self._unwritten = bans
            log.error(
                "Cannot write %s: %s. The latest bans hold, but a restart may lose them.",
                *(self._path, error.strerror),
            )


def _bans_in(document: Any) -> list[Ban]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("it is not a file of Overworld's bans")
    if (version := document.get("version")) != VERSION:
        raise ValueError(f"it has version {version!r}, and this Overworld reads version {VERSION}")
    if not isinstance(entries := document.get("bans"), list) or len(entries) > MAX_BANS:
        raise ValueError(f"'bans' must be a list of at most {MAX_BANS:,}")
    bans = []
    for number, entry in enumerate(entries, 1):
        try:
            if not isinstance(entry, dict):
                raise ValueError("it must be an object")
            if (until := entry.get("until")) is not None:
                check_positive(until, "until", _LATEST_UNTIL)
            for subject in subjects_of(entry.get("account"), entry.get("address")):
                bans.append(ban_on(subject, entry.get("reason", ""), until))
        except ValueError as error:
            raise ValueError(f"ban {number}: {error}") from None
    return bans


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if sys.platform != "win32":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
