"""The ticks of a light bot in which nothing is new, at a fraction of an Uplink's cost."""

import asyncio
import math
import struct

from client_sdk.uplink import Uplink
from netcore import framing
from netcore.messages import Kind
from replication.netobjects.wire import (
    HAS_EXACT,
    HAS_MAIL,
    HELD_BACK,
    INPUT_HEAD,
    SNAPSHOT_HEAD,
    SYNCED,
)

_SNAPSHOT = int(Kind.SNAPSHOT)
_UNUSUAL = ~(SYNCED | HAS_MAIL | HAS_EXACT | HELD_BACK)
_HEAD_BYTES = SNAPSHOT_HEAD.size
_COUNTS_AT = framing.SMALL_MASKED_HEADER + 1  # an input's acknowledgement and number
_COUNTS = struct.Struct("<I")
_MOST_S = 1.0  # the uplink has a tick of its own this often, to watch its link


class Routine(asyncio.Protocol):
    """Stands between one link and its transport. While it is on, it sends the same input again and
    counts whole snapshots. Anything else turns it off, and goes to the uplink, which is first told
    what it has missed. The server gets the same messages either way.
    """

    __slots__ = (
        *("_after", "_before", "_bytes", "_heard", "_input", "_key", "_latest", "_sent"),
        *("_snapshot", "_until_s", "_uplink", "_write", "link"),
    )

    def __init__(self, uplink: Uplink) -> None:
        self.link, self._uplink = uplink.link, uplink
        self._write = self.link.transport.write
        self._until_s = -math.inf  # while it is off
        self._heard = self._sent = self._bytes = 0
        self.link.transport.set_protocol(self)

    def turn_on(self, now_s: float, until_s: float) -> None:
        """If it can. Call this after a tick of the uplink's own."""
        uplink, fields = self._uplink, self._uplink.controls.packed
        is_small = INPUT_HEAD.size + len(fields) <= framing.MAX_SMALL_PAYLOAD
        if uplink.is_steady and self.link.is_between_frames and is_small:
            frame = framing.client_frame(INPUT_HEAD.pack(Kind.INPUT, 0, 0) + fields)
            self._before, self._after = frame[:_COUNTS_AT], frame[_COUNTS_AT + _COUNTS.size :]
            self._key: int = _COUNTS.unpack_from(frame, _COUNTS_AT)[0]  # the mask, over zeros
            self._snapshot, self._input = uplink.numbers
            self._until_s = min(until_s, now_s + _MOST_S)

    def tick(self, now_s: float) -> bool:
        """False if this tick is for the uplink."""
        if now_s >= self._until_s:
            self._turn_off()
            return False
        self._sent += 1
        self._input = number = self._input + 1 & 0xFFFF
        counts = _COUNTS.pack((self._snapshot | number << 16) ^ self._key)
        self._write(self._before + counts + self._after)
        return True

    def data_received(self, data: bytes) -> None:
        size = len(data)
        if self._until_s > -math.inf and size >= 2 + _HEAD_BYTES:
            at, length = (4, data[2] << 8 | data[3]) if data[1] == 126 else (2, data[1])
            if (
                data[0] == framing.WHOLE_BINARY
                and data[1] <= 126
                and _HEAD_BYTES <= length == size - at
                and data[at] == _SNAPSHOT
                and not data[at + 1] & _UNUSUAL
                and (number := data[at + 2] | data[at + 3] << 8) == self._snapshot + 1 & 0xFFFF
            ):
                self._snapshot, self._latest = number, data[at : at + _HEAD_BYTES]
                self._heard += 1
                self._bytes += size
                return
        self._turn_off()
        self.link.data_received(data)

    def report(self) -> None:
        """Bring the uplink's counts up to date."""
        if (self._heard or self._sent) and self._uplink.is_up:
            self.link.bytes_received += self._bytes
            self._uplink.count_in(max(self._heard - 1, 0), self._sent)
            if self._heard:
                self._uplink.on_message(self._latest)
        self._heard = self._sent = self._bytes = 0

    def _turn_off(self) -> None:
        self._until_s = -math.inf
        self.report()

    def eof_received(self) -> None:
        self._turn_off()
        self.link.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._turn_off()
        self.link.connection_lost(exc)
