"""A bad network, put between a client and its transport. Time and chance are passed in."""

import asyncio
import math
import numbers
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any, cast

_END_OF_STREAM = b""
_ROUNDING_S = 1e-9


@dataclass(kw_only=True, slots=True, eq=False)
class Link:
    """The network between a client and its server. Any setting can be changed mid-run.

    Each applies to both ways separately. A message takes `latency_ms`, plus up to `jitter_ms`, plus
    its turn at `bytes_per_s`. About `stalls_per_s` times a second one is held for `stall_ms`, and
    those behind it then arrive in a burst, which is how loss looks over TCP. Order is always kept.
    """

    latency_ms: float = 0.0
    jitter_ms: float = 0.0
    bytes_per_s: float = math.inf
    stalls_per_s: float = 0.0
    stall_ms: float = 200.0
    _is_cut: bool = field(default=False, init=False, repr=False)

    def __setattr__(self, name: str, value: Any) -> None:
        is_number = isinstance(value, numbers.Real)
        if name == "bytes_per_s":
            if not (is_number and value > 0):
                raise ValueError(f"bytes_per_s must be a number above 0, not {value!r}")
        elif name in self.__slots__ and not (is_number and 0 <= value < math.inf):
            raise ValueError(f"{name} must be a number, 0 or more, not {value!r}")
        object.__setattr__(self, name, value)

    @property
    def is_cut(self) -> bool:
        """Whether it is between `cut` and `restore`."""
        return self._is_cut

    def cut(self) -> None:
        """Let nothing through, and tell neither end. New connections get no answer."""
        self._is_cut = True

    def restore(self) -> None:
        """End a cut. A connection that outlasted it gets what was held up."""
        self._is_cut = False


class _Way:
    """What is travelling in one direction."""

    def __init__(self, link: Link, random: Random, now_s: float) -> None:
        self.queue: deque[tuple[float, bytes]] = deque()
        self._link = link
        self._random = random
        self._free_at_s = self._used_at_s = now_s

    def put(self, data: bytes, now_s: float) -> None:
        link, random = self._link, self._random.random
        self._free_at_s = max(self._free_at_s, now_s) + len(data) / link.bytes_per_s
        delay_ms = link.latency_ms + (link.jitter_ms and link.jitter_ms * random())
        idle_s, self._used_at_s = now_s - self._used_at_s, now_s
        if link.stalls_per_s and random() > math.exp(-link.stalls_per_s * idle_s):
            delay_ms += link.stall_ms
        self.queue.append((self._free_at_s + delay_ms / 1000, data))

    def has_due(self, now_s: float) -> bool:
        queue = self.queue
        return bool(queue) and queue[0][0] <= now_s + _ROUNDING_S and not self._link.is_cut


class FaultyConnection(asyncio.Protocol, asyncio.Transport):
    """The protocol of a real transport, and the transport of a real protocol.

    Its owner calls `pump` as time passes; `on_waiting` says when something is left for that.
    """

    def __init__(
        self, protocol: asyncio.Protocol, link: Link, random: Random, now_s: Callable[[], float]
    ) -> None:
        asyncio.Transport.__init__(self)
        self.on_waiting: Callable[[], None] | None = None
        self._protocol = protocol
        self._now_s = now_s
        self._up, self._down = _Way(link, random, now_s()), _Way(link, random, now_s())
        self._is_closing = self._is_gone = self._is_pumping = self._is_severed = False

    @property
    def due_at_s(self) -> float | None:
        """When the next thing arrives, if anything is on its way."""
        return min((way.queue[0][0] for way in (self._up, self._down) if way.queue), default=None)

    @property
    def is_spent(self) -> bool:
        return self._is_gone and not self._up.queue

    def pump(self) -> None:
        """Pass on what is due."""
        if self._is_pumping:  # a protocol is never re-entered; the outer call will get to it
            return
        now_s, down = self._now_s(), self._down
        self._is_pumping = True
        try:
            while down.has_due(now_s):
                if data := down.queue.popleft()[1]:
                    self._protocol.data_received(data)
                else:
                    self.close()
            if self._is_closing and not self._is_gone:
                self._is_gone = True
                self._protocol.connection_lost(None)
        finally:
            self._is_pumping = False
        self._send_due()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._protocol.connection_made(self)

    def data_received(self, data: bytes) -> None:
        if not self._is_closing:
            self._down.put(data, self._now_s())
            self.pump()

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_severed = True
        self.data_received(_END_OF_STREAM)

    def write(self, data: Any) -> None:
        if data and not self._is_closing:
            self._up.put(bytes(data), self._now_s())
            self._send_due()

    def _send_due(self) -> None:
        # Not `pump`: whoever writes must not be handed a message in the middle of that.
        up, now_s = self._up, self._now_s()
        while up.has_due(now_s):
            if not (data := up.queue.popleft()[1]):
                self._transport.close()
            elif not (self._is_severed or self._transport.is_closing()):
                self._transport.write(data)
        if self.on_waiting is not None and (up.queue or self._down.queue):
            self.on_waiting()

    def can_write_eof(self) -> bool:
        return False

    def close(self) -> None:
        if not self._is_closing:
            self._is_closing = True
            self._down.queue.clear()
            self._up.put(_END_OF_STREAM, self._now_s())
            self._send_due()

    def abort(self) -> None:
        self.close()

    def is_closing(self) -> bool:
        return self._is_closing

    def pause_reading(self) -> None:
        self._transport.pause_reading()

    def resume_reading(self) -> None:
        self._transport.resume_reading()
