"""Blobs that a game offers to its clients, each named by its hash."""

import hashlib
import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from replication.naming import unknown

HASH_BYTES = 16
MAX_ASSET_BYTES = 16 * 1024 * 1024
CACHE_BYTES = 2 * MAX_ASSET_BYTES
HASH = re.compile(f"[0-9a-f]{{{2 * HASH_BYTES}}}")


def hash_of(blob: bytes) -> str:
    return hashlib.sha256(blob).hexdigest()[: 2 * HASH_BYTES]


class Assets:
    """An `index`, whose hash each client is told, and the `blobs` that it leads to.

    `blobs` is some bytes objects, or a mapping from hashes that may read each when it is wanted.
    """

    def __init__(self, index: bytes, blobs: Iterable[bytes] | Mapping[str, bytes] = ()) -> None:
        self._index, self._index_hash = _checked(index), hash_of(index)
        if not isinstance(blobs, Mapping):
            blobs = {hash_of(_checked(blob)): blob for blob in blobs}
        self._blobs = blobs

    @staticmethod
    def hash_of(blob: bytes) -> str:
        """A blob's name: the first 32 hexadecimal digits of its SHA-256."""
        return hash_of(blob)

    def _get(self, name: str) -> bytes | None:
        blob = self._index if name == self._index_hash else self._blobs.get(name)
        return None if blob is None else _checked(blob)


def _checked(blob: bytes) -> bytes:
    if not isinstance(blob, bytes):
        raise TypeError(f"an asset is bytes, not {type(blob).__name__}")
    if len(blob) > MAX_ASSET_BYTES:
        raise ValueError(f"an asset has {len(blob):,} bytes; the most is {MAX_ASSET_BYTES:,}")
    return blob


class AssetCache:
    """A new asset pushes out those that have been idle too long, and any that leave it no room."""

    def __init__(self, idle_s: float) -> None:
        self._idle_s = idle_s
        self._used: OrderedDict[str, tuple[bytes, float]] = OrderedDict()  # and when
        self._bytes = 0

    def get(self, name: str, now_s: float) -> bytes | None:
        if name not in self._used:
            return None
        blob, _ = self._used.pop(name)
        self._used[name] = blob, now_s
        return blob

    def add(self, name: str, blob: bytes, now_s: float) -> None:
        self._used[name] = blob, now_s
        self._bytes += len(blob)
        while (
            self._bytes > CACHE_BYTES or next(iter(self._used.values()))[1] < now_s - self._idle_s
        ):
            self._bytes -= len(self._used.popitem(last=False)[1][0])


class AssetSource(Protocol):
    """Where a world gets assets: the game's own offers, or on a client the server."""

    @property
    def indexes(self) -> Mapping[str, str]: ...

    def get(self, name: str) -> bytes | None:
        """None while it is on its way. Raises LookupError for one that cannot be had."""


def index_in(source: AssetSource, offer: str) -> str:
    if offer not in source.indexes:
        raise LookupError(unknown("the server", "offer of assets", offer, source.indexes))
    return source.indexes[offer]


class Offers:
    """A game's offers. Each is made when a server first needs it, so a client never makes one."""

    def __init__(self) -> None:
        self.makers: dict[str, Callable[[], Assets]] = {}
        self._made: dict[str, Assets] = {}

    def made(self) -> dict[str, Assets]:
        for offer in [offer for offer in self.makers if offer not in self._made]:
            if not isinstance(assets := self.makers[offer](), Assets):
                raise TypeError(f"the offer {offer!r} must return an ow.Assets, not {assets!r}")
            self._made[offer] = assets
        return self._made

    @property
    def indexes(self) -> dict[str, str]:
        return {offer: assets._index_hash for offer, assets in self.made().items()}

    def get(self, name: str) -> bytes:
        for assets in self.made().values() if HASH.fullmatch(name) else ():
            if (blob := assets._get(name)) is not None:
                return blob
        raise LookupError(f"the game offers no asset {name!r}")
