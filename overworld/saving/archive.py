"""The format of saves in a store, and reading them. docs/saves.md describes it."""

import hashlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

import msgpack
import zstandard

from gameplay.engine.errors import SaveError
from netcore.messages import pack
from overworld.saving.sqlite_store import SqliteStore
from overworld.saving.store import SaveStore

FORMAT = 1
SAVES, CHUNKS, IDS = "save/", "chunk/", "ids"
PROFILE_BUCKETS = 1024

_DIGEST_BYTES = 16
_IDS_PAST_DAMAGE = 1 << 40


class Damaged(SaveError):
    """Bytes that are not those that were written."""


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_DIGEST_BYTES]


def chunk_key(digest: bytes) -> str:
    return CHUNKS + digest.hex()


def save_key(number: int) -> str:
    return f"{SAVES}{number:012}"


def bucket_of(account: str) -> int:
    return int.from_bytes(digest_of(account.encode())[:4]) % PROFILE_BUCKETS


def sealed(value: object) -> bytes:
    """What is under a key that is not a chunk's: a digest, the format, and the value."""
    body = FORMAT.to_bytes(2) + zstandard.compress(pack(value), 1)
    return digest_of(body) + body


@dataclass(frozen=True)
class Manifest:
    """One save. A world has `code`, `is_open`, `is_room`, `tunables`, `tick` and `chunks`, and
    `is_ended` if it has stopped.
    """

    number: int = 0
    game: str = ""
    declarations: str = ""  # a digest, which changes with the game's fields and migrations
    migrations: list[str] = field(default_factory=list)
    saved_at_s: float = 0.0
    next_id: int = 1
    worlds: dict[str, dict[str, Any]] = field(default_factory=dict)
    profiles: dict[int, bytes] = field(default_factory=dict)  # a chunk for each bucket

    def to_plain(self) -> dict[str, Any]:
        return vars(self)

    def chunks(self) -> Iterator[tuple[str, bytes]]:
        """Each with what it is part of."""
        for name, world in self.worlds.items():
            yield from ((f"world {name!r}", digest) for digest in world["chunks"])
        yield from (("the profiles", digest) for digest in self.profiles.values())

    def digests(self) -> set[bytes]:
        return set(self.profiles.values()).union(*(w["chunks"] for w in self.worlds.values()))

    @property
    def when(self) -> str:
        return datetime.fromtimestamp(self.saved_at_s, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


class Archive:
    def __init__(self, store: SaveStore) -> None:
        self.store = store
        self.numbers: list[int] = []  # of the saves that were there when it was opened, rising

    def open(self) -> Self:
        try:
            self.store.open()
        except Exception as error:
            self.store.close()
            raise SaveError(f"cannot use {self.store}: {error}") from None
        try:
            self.numbers = sorted(int(key.removeprefix(SAVES)) for key in self.store.keys(SAVES))
        except Exception as error:
            self.store.close()
            raise SaveError(f"cannot use {self.store}: it is damaged: {error}") from None
        return self

    def _get(self, key: str, what: str) -> bytes:
        try:
            data = self.store.get(key)
        except Exception as error:
            raise Damaged(f"it is damaged: {what} cannot be read: {error}") from None
        if data is None:
            raise Damaged(f"it is damaged: {what} is missing")
        return data

    def _unsealed(self, key: str, what: str) -> Any:
        data = self._get(key, what)
        digest, body = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if digest != digest_of(body):
            raise Damaged(f"it is damaged: {what} fails its checksum")
        if (version := int.from_bytes(body[:2])) > FORMAT:
            raise SaveError(
                f"it was written by a newer Overworld, in format {version}, and this one reads up "
                f"to {FORMAT}"
            )
        return msgpack.unpackb(zstandard.decompress(body[2:]), strict_map_key=False)

    def manifest(self, number: int) -> Manifest:
        return Manifest(**self._unsealed(save_key(number), "its list of chunks"))

    def stored_chunk(self, digest: bytes, what: str) -> bytes:
        data = self._get(chunk_key(digest), f"a chunk of {what}")
        if digest_of(data) != digest:
            raise Damaged(f"it is damaged: a chunk of {what} fails its checksum")
        return data

    def chunk(self, digest: bytes, what: str) -> bytes:
        return zstandard.decompress(self.stored_chunk(digest, what))

    def bucket(self, manifest: Manifest, number: int) -> dict[str, bytes]:
        """Packed profiles, by account."""
        if (digest := manifest.profiles.get(number)) is None:
            return {}
        return dict(msgpack.unpackb(self.chunk(digest, "the profiles")))

    def verified(self, number: int) -> Manifest:
        manifest = self.manifest(number)
        for what, digest in manifest.chunks():
            self.stored_chunk(digest, what)
        return manifest

    def free_id(self, manifest: Manifest) -> int:
        """The lowest from which no id has been handed out."""
        try:
            return max(int(self._unsealed(IDS, "the record of ids")), manifest.next_id)
        except Damaged:
            return manifest.next_id + (_IDS_PAST_DAMAGE if manifest.number else 0)

    def how_to_use(self, older: Manifest) -> str:
        said = f"Save {older.number}, of {older.when}, is good."
        if not isinstance(self.store, SqliteStore):
            return f"{said} To use it, delete the later keys under {SAVES!r} from the store."
        name = str(self.store)
        copy = f"{name}.{older.number}"
        command = ["overworld", "saves", name, "--number", str(older.number), "--copy-to", copy]
        return f"{said} To use it, run `{shlex.join(command)}` and serve with that file."
