"""Saves in one SQLite file."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from gameplay.engine.errors import SaveError
from overworld.saving.store import SaveStore

APPLICATION_ID = int.from_bytes(b"OWsv")
LAYOUT = 1  # of the file's table, as opposed to the format of what is in it

_NOT_A_SAVE = "it is not an Overworld save"
_WAIT_S = 2.0  # for a reader, such as a backup


def _connect(path: Path, mode: str, wait_s: float = _WAIT_S) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?mode={mode}"
    return sqlite3.connect(
        uri, timeout=wait_s, isolation_level=None, check_same_thread=False, uri=True
    )


class SqliteStore(SaveStore):
    """The file is open only for reading until the first write, so a refusal leaves it as it was.

    With `only_looks`, it claims nothing, and sees the file as it was when it was opened.
    """

    def __init__(self, path: str | os.PathLike[str], *, only_looks: bool = False) -> None:
        self._name = os.fspath(path)
        self._path = Path(path).expanduser().resolve()
        self._only_looks = only_looks
        self._reading = threading.Lock()
        self._claim: sqlite3.Connection | None = None
        self._reader: sqlite3.Connection | None = None
        self._writer: sqlite3.Connection | None = None
        self._inode: int | None = None

    def __str__(self) -> str:
        return self._name

    def open(self) -> None:
        if self._path.is_dir():
            raise SaveError("it is a folder, and a save is a file")
        if not self._path.parent.is_dir():
            raise SaveError(f"there is no folder {self._path.parent}")
        if not self._only_looks:
            self._take_claim()
        elif not self._path.exists():
            raise SaveError("there is no such file")
        if self._path.exists():
            self._open_reader()

    def _take_claim(self) -> None:
        """A lock on a file beside it, which ends with its process and keeps no reader out."""
        path = self._path.with_name(f"{self._path.name}-lock")
        try:
            self._claim = _connect(path, "rwc", wait_s=0)
            self._claim.execute("PRAGMA journal_mode = OFF")
            self._claim.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise SaveError("another server has it open") from None
            raise SaveError(f"cannot write {path}: {error}") from None

    def _open_reader(self) -> None:
        # Only a writer can undo the journal of a crash while the file was being created.
        is_torn = self._path.with_name(f"{self._path.name}-journal").exists()
        reader = self._reader = _connect(self._path, "rw" if is_torn else "ro")
        try:
            if self._only_looks:
                reader.execute("BEGIN")
            (tables,) = reader.execute("SELECT count(*) FROM sqlite_master").fetchone()
            (application,) = reader.execute("PRAGMA application_id").fetchone()
            (layout,) = reader.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise SaveError(f"{_NOT_A_SAVE}, or its start is damaged") from None
            if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
                raise SaveError("it is damaged or cut short; restore it from a backup") from None
            raise
        if not (tables or application):
            self._reader = None
            reader.close()
        elif application != APPLICATION_ID:
            raise SaveError(_NOT_A_SAVE)
        elif layout > LAYOUT:
            raise SaveError("it was written by a newer Overworld; upgrade to load it")

    def _select(self, query: str, *arguments: object) -> list[tuple[object, ...]]:
        with self._reading:
            return self._reader.execute(query, arguments).fetchall() if self._reader else []

    def keys(self, prefix: str) -> list[str]:
        query = "SELECT key FROM objects WHERE substr(key, 1, ?) = ?"
        return [str(key) for (key,) in self._select(query, len(prefix), prefix)]

    def get(self, key: str) -> bytes | None:
        rows = self._select("SELECT data FROM objects WHERE key = ?", key)
        return data if rows and isinstance(data := rows[0][0], bytes) else None

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """Inside a transaction, which any failure rolls back."""
        try:
            writer = self._writer or self._open_writer()
            if not writer.in_transaction:
                writer.execute("BEGIN IMMEDIATE")
            yield writer
        except BaseException:
            # The next write connects afresh, which is how a disk that came back is noticed.
            failed, self._writer = self._writer, None
            if failed is not None:
                failed.close()
            raise

    def _open_writer(self) -> sqlite3.Connection:
        self._check_still_there()
        with contextlib.suppress(FileExistsError):
            self._path.touch(0o600, exist_ok=False)  # it holds profiles, and all that is hidden
        writer = self._writer = _connect(self._path, "rwc")
        writer.execute("PRAGMA journal_mode = WAL")
        writer.execute("PRAGMA synchronous = FULL")
        writer.execute("PRAGMA fullfsync = ON")
        writer.execute("PRAGMA secure_delete = FAST")
        if self._reader is None:
            writer.executescript(
                f"BEGIN IMMEDIATE; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {LAYOUT};"
                "CREATE TABLE IF NOT EXISTS objects (key TEXT PRIMARY KEY, data BLOB NOT NULL);"
                "COMMIT;"
            )
            self._open_reader()
        self._inode = self._path.stat().st_ino
        return writer

    def _check_still_there(self) -> None:
        """SQLite would go on writing to a file that has been deleted."""
        if self._inode is not None and not (
            self._path.exists() and self._path.stat().st_ino == self._inode
        ):
            raise SaveError("the file has been moved, replaced or deleted")

    def put(self, key: str, data: bytes) -> None:
        with self._writing() as writer:
            writer.execute("INSERT OR REPLACE INTO objects VALUES (?, ?)", (key, data))

    def commit(self, key: str, data: bytes) -> None:
        self.put(key, data)
        self._end_transaction()

    def delete(self, keys: list[str]) -> None:
        with self._writing() as writer:
            writer.executemany("DELETE FROM objects WHERE key = ?", [(key,) for key in keys])
        self._end_transaction()

    def _end_transaction(self) -> None:
        with self._writing() as writer:
            self._check_still_there()
            writer.execute("COMMIT")
        # It is durable already. This moves it out of the log, so that the one file has it all.
        with contextlib.suppress(sqlite3.Error):
            writer.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        with self._reading:
            for connection in (self._reader, self._writer, self._claim):
                if connection is not None:
                    connection.close()
            self._reader = self._writer = self._claim = None
