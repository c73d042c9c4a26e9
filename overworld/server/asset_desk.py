"""Handing out a game's assets: in pieces over links, and whole over HTTP."""

import logging
from collections import deque
from collections.abc import Hashable
from http import HTTPStatus
from typing import TYPE_CHECKING

from gameplay.engine.assets import HASH, AssetCache
from netcore.closing import CloseCode, PeerFault
from netcore.messages import Kind, unpack_fixed
from netcore.pieces import FETCH, MOST_UNANSWERED, NO_SUCH_ASSET, PIECE_BYTES, PIECE_HEAD
from netcore.plain_http import Page
from overworld.server.folder import NOT_FOUND

if TYPE_CHECKING:
    from overworld.server.host import Host
    from overworld.server.player_link import PlayerLink

log = logging.getLogger("overworld")

ASSET_PATH = "/overworld/assets/"
_IDLE_S = 10
_MOST_FAULTS = 4096
_MOST_UNSENT_BYTES = 8 * PIECE_BYTES  # they stand in front of the next snapshot
_SERVERS_BURST_S = 0.25  # which bounds what one turn of the event loop spends on assets
_IMMUTABLE = {
    "Cache-Control": "private, max-age=31536000, immutable",
    "Access-Control-Allow-Origin": "*",
}
_SLOW_DOWN = Page.saying(
    HTTPStatus.TOO_MANY_REQUESTS,
    "Assets are being fetched faster than the server's limit.",
    Retry_After="1",
    Access_Control_Allow_Origin="*",
)


class AssetDesk:
    """What a fetcher is sent is a debt that time pays off. One too deep in debt has to wait."""

    def __init__(self, host: "Host") -> None:
        self._host, self._limits = host, host.limits
        self._offers = host.game._offers
        self._waiting: dict[PlayerLink, deque[tuple[bytes, int]]] = {}
        self._paid_at_s: dict[Hashable, float] = {}  # by link or address
        self._all_paid_at_s = 0.0
        self._cache = AssetCache(_IDLE_S)
        self._faulty: set[str] = set()

    def receive(self, link: "PlayerLink", message: bytes) -> None:
        asked = self._waiting.setdefault(link, deque())
        if len(asked) >= MOST_UNANSWERED:
            reason = f"the client asked for over {MOST_UNANSWERED} pieces of assets at a time"
            raise PeerFault(reason, CloseCode.FLOOD)
        asked.append(unpack_fixed(FETCH, message, "a fetch"))
        while self._answer(link):
            pass

    def watch(self) -> None:
        """Answer those who had to wait, a piece each in turn."""
        turns = deque(self._waiting)
        while turns:
            if self._answer(link := turns.popleft()):
                turns.append(link)
        now_s = self._host.now_s()
        self._paid_at_s = {who: at_s for who, at_s in self._paid_at_s.items() if at_s > now_s}

    def _answer(self, link: "PlayerLink") -> bool:
        asked = self._waiting[link]
        if not asked or link.closure is not None:
            del self._waiting[link]
            return False
        if link.transport.get_write_buffer_size() > _MOST_UNSENT_BYTES or not self._may_fetch(link):
            return False
        self._waiting[link] = self._waiting.pop(link)  # to the back of the queue
        digest, offset = asked.popleft()
        blob = self._read(digest.hex(), link)
        piece = b"" if blob is None else blob[offset : offset + PIECE_BYTES]
        size = NO_SUCH_ASSET if blob is None else len(blob)
        link.send(PIECE_HEAD.pack(Kind.PIECE, digest, offset, size) + piece)
        link.allow_a_message()  # a fetch is limited by what it brings
        self._charge(link, PIECE_BYTES)
        self._host.counters["asset_bytes"] += len(piece)
        return True

    def page_for(self, path: str, who: Hashable) -> Page:
        """`who` is None for an address that stands for many."""
        self._host.counters["http_requests"] += 1
        if not HASH.fullmatch(name := path.removeprefix(ASSET_PATH)):
            return NOT_FOUND
        if not self._may_fetch(who):
            self._host.counters["asset_requests_refused"] += 1
            return _SLOW_DOWN
        if (blob := self._read(name, who)) is None:
            return NOT_FOUND
        self._charge(who, max(len(blob), PIECE_BYTES))
        self._host.counters["asset_bytes"] += len(blob)
        return Page(HTTPStatus.OK, blob, "application/octet-stream", _IMMUTABLE)

    def _may_fetch(self, who: Hashable) -> bool:
        now_s = self._host.now_s()
        return (
            self._paid_at_s.get(who, now_s) < now_s + self._limits.burst_s
            and self._all_paid_at_s < now_s + _SERVERS_BURST_S
        )

    def _charge(self, who: Hashable, size: int) -> None:
        now_s, limits = self._host.now_s(), self._limits
        paid_at_s = max(self._all_paid_at_s, now_s)
        self._all_paid_at_s = paid_at_s + size / limits.all_asset_bytes_per_s
        if who is not None:
            paid_at_s = max(self._paid_at_s.get(who, now_s), now_s)
            self._paid_at_s[who] = paid_at_s + size / limits.asset_bytes_per_s

    def _read(self, name: str, who: Hashable) -> bytes | None:
        if (blob := self._cache.get(name, self._host.now_s())) is not None:
            return blob
        if name in self._faulty:
            return None
        try:
            blob = self._offers.get(name)
        except LookupError:
            return None
        except Exception as error:  # the game's own mapping may raise anything
            if len(self._faulty) < _MOST_FAULTS:
                self._faulty.add(name)
                log.warning("The asset %s cannot be sent: %s", name, error)
            return None
        # Or else one piece of each of many large assets would cost far more than it is charged.
        self._charge(who, len(blob) // 16)
        self._cache.add(name, blob, self._host.now_s())
        return blob
