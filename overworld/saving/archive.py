"""The format of saves in a store, and reading them. docs/saves.md describes it."""

import hashlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

import zstandard

from gameplay.engine.errors import SaveError
from gameplay.engine.saving.shapes import COUNT, ID, Damaged, MapOf, check_shape, reading
from netcore.messages import pack, unpack
from overworld.saving.sqlite_store import SqliteStore
from overworld.saving.store import SaveStore

FORMAT = 1
SAVES, CHUNKS, IDS = "save/", "chunk/", "ids"
PROFILE_BUCKETS = 1024

_DIGEST_BYTES = 16
_IDS_PAST_DAMAGE = 1 << 40
_MOST_CHUNK_BYTES = 1 << 31
_MOST_WINDOW_BYTES = 8 << 20  # many times what the writer uses
_WORLD = {"code": str, "is_open": bool, "is_room": bool, "tick": COUNT, "chunks": [bytes]}
_MANIFEST = {
    "number": COUNT,
    "game": str,
    "migrations": [str],
    "saved_at_s": float,
    "next_id": ID,
    "worlds": MapOf(str, _WORLD | {"tunables": MapOf(str, object)}),
    "profiles": MapOf(range(PROFILE_BUCKETS), bytes),
}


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


def _decompressed(stored: bytes) -> bytes:
    """As a stream, since `zstandard.decompress` allocates whatever size a frame claims."""
    if not 0 <= zstandard.frame_content_size(stored) <= _MOST_CHUNK_BYTES:
        raise ValueError("its size is out of range")
    inflater = zstandard.ZstdDecompressor(max_window_size=_MOST_WINDOW_BYTES).decompressobj()
    return inflater.decompress(stored)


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

    def _unsealed(self, key: str, what: str, shape: object) -> Any:
        data = self._get(key, what)
        digest, body = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if digest != digest_of(body):
            raise Damaged(f"it is damaged: {what} fails its checksum")
        if (version := int.from_bytes(body[:2])) > FORMAT:
            raise SaveError(
                f"it was written by a newer Overworld, in format {version}, and this one reads up "
                f"to {FORMAT}"
            )
        with reading(what):
            check_shape(value := unpack(_decompressed(body[2:]), what), shape, "it")
        return value

    def manifest(self, number: int) -> Manifest:
        with reading(what := "its list of chunks"):
            manifest = Manifest(**self._unsealed(save_key(number), what, _MANIFEST))
            codes = {world["code"] for world in manifest.worlds.values()}
            if not (manifest.when and len(codes) == len(manifest.worlds)):
                raise ValueError("two worlds have one code")
        return manifest

    def stored_chunk(self, digest: bytes, what: str) -> bytes:
        data = self._get(chunk_key(digest), f"a chunk of {what}")
        if digest_of(data) != digest:
            raise Damaged(f"it is damaged: a chunk of {what} fails its checksum")
        return data

    def chunk(self, digest: bytes, what: str) -> bytes:
        with reading(f"a chunk of {what}"):
            return _decompressed(self.stored_chunk(digest, what))

    def bucket(self, manifest: Manifest, number: int) -> dict[str, bytes]:
        """Packed profiles, by account."""
        if (digest := manifest.profiles.get(number)) is None:
            return {}
        with reading(what := "the profiles"):
            check_shape(bucket := unpack(self.chunk(digest, what), what), MapOf(str, bytes), "it")
        return dict(bucket)

    def verified(self, number: int) -> Manifest:
        manifest = self.manifest(number)
        for what, digest in manifest.chunks():
            self.stored_chunk(digest, what)
        return manifest

    def free_id(self, manifest: Manifest) -> int:
        """The lowest from which no id has been handed out."""
        try:
            return max(int(self._unsealed(IDS, "the record of ids", ID)), manifest.next_id)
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
