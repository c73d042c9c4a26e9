"""Fetching assets over the link, checking them, and keeping the latest."""

import logging
import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from client_sdk.upstream import Upstream
from gameplay.engine.assets import HASH, MAX_ASSET_BYTES, AssetCache, hash_of
from netcore.closing import PeerFault
from netcore.messages import Kind
from netcore.pieces import FETCH, NO_SUCH_ASSET, PIECE_BYTES, PIECE_HEAD

log = logging.getLogger("overworld.client")

_IDLE_S = 60
MOST_WANTED = 16
_MOST_FAILURES = 4096
_MOST_IN_FLIGHT = 16
_QUEUEING_S = 0.1  # the most that pieces should delay a snapshot


@dataclass
class _Download:
    to_ask: deque[int] = field(default_factory=lambda: deque([0]))  # offsets
    size: int | None = None
    pieces: dict[int, bytes] = field(default_factory=dict)


class Fetcher:
    """It has fewer pieces in flight when they come late, so that they never fill a slow link."""

    def __init__(self, uplink: Upstream, now_s: Callable[[], float]) -> None:
        self.indexes: Mapping[str, str] = {}
        self._uplink, self._now_s = uplink, now_s
        self._cache = AssetCache(_IDLE_S)
        self._failures: dict[str, str] = {}
        self._wanted: dict[str, _Download] = {}
        self._asked_at_s: dict[tuple[str, int], float] = {}
        self._window, self._quickest_s = 2.0, math.inf

    def get(self, name: str) -> bytes | None:
        if (blob := self._cache.get(name, self._now_s())) is not None:
            return blob
        if name in self._failures or not HASH.fullmatch(name):
            raise LookupError(self._failures.get(name, f"{name!r} is not an asset's hash"))
        if name not in self._wanted and len(self._wanted) < MOST_WANTED:
            self._wanted[name] = _Download()
            self._ask()
        return None

    def start_link(self, indexes: Mapping[str, str]) -> None:
        """What was asked before this welcome may never be answered."""
        self.indexes = indexes
        for name, offset in self._asked_at_s:
            if name in self._wanted:
                self._wanted[name].to_ask.appendleft(offset)
        self._asked_at_s.clear()
        self._failures.clear()
        self._window, self._quickest_s = 2.0, math.inf
        self._ask()

    def take(self, message: bytes, arrived_s: float) -> bool:
        """Whether this piece ended a download."""
        if len(message) < PIECE_HEAD.size:
            raise PeerFault("a piece of an asset is cut short")
        _, digest, offset, size = PIECE_HEAD.unpack_from(message)
        if (asked_at_s := self._asked_at_s.pop((name := digest.hex(), offset), None)) is None:
            return False
        took_s = arrived_s - asked_at_s
        self._quickest_s = min(self._quickest_s, took_s)
        is_late = took_s > self._quickest_s + _QUEUEING_S
        window = self._window / 2 if is_late else self._window + 0.5
        self._window = min(max(window, 1), _MOST_IN_FLIGHT)
        has_ended = name in self._wanted and self._add(name, offset, size, message)
        if has_ended:
            del self._wanted[name]
        self._ask()
        return has_ended

    def _add(self, name: str, offset: int, size: int, message: bytes) -> bool:
        download = self._wanted[name]
        if size == NO_SUCH_ASSET:
            return self._fail(name, f"the server has no asset {name}")
        if download.size is None and size <= MAX_ASSET_BYTES:
            download.size = size
            download.to_ask.extend(range(PIECE_BYTES, size, PIECE_BYTES))
        piece = download.pieces[offset] = message[PIECE_HEAD.size :]
        if size != download.size or len(piece) != min(size - offset, PIECE_BYTES):
            raise PeerFault(f"a piece of the asset {name} has the wrong size")
        if len(download.pieces) * PIECE_BYTES < size:
            return False
        blob = b"".join(download.pieces[at] for at in sorted(download.pieces))
        if hash_of(blob) != name:
            log.warning("The asset %s does not match its hash", name)
            return self._fail(name, f"the asset {name} does not match its hash")
        self._cache.add(name, blob, self._now_s())
        return True

    def _fail(self, name: str, cause: str) -> bool:
        if len(self._failures) >= _MOST_FAILURES:
            del self._failures[next(iter(self._failures))]
        self._failures[name] = cause
        return True

    def _ask(self) -> None:
        for name, download in self._wanted.items():
            while download.to_ask and len(self._asked_at_s) + 1 <= self._window:
                offset = download.to_ask.popleft()
                self._asked_at_s[name, offset] = self._now_s()
                self._uplink.send(FETCH.pack(Kind.FETCH, bytes.fromhex(name), offset))
