"""The least that a player must do: join, send inputs, acknowledge snapshots and keep time."""

import functools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from client_sdk.controls import Controls
from gameplay.engine.tasks.lanes import KIND
from gameplay.engine.tasks.node import Tasks
from netcore.client_link import ClientLink
from netcore.clock import PeerClock
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Hello
from netcore.messages import PING, PONG, Kind, pack, unpack, unpack_fixed
from replication.netobjects.schema import Schema
from replication.netobjects.wire import ACK, INPUT_HEAD, SNAPSHOT_HEAD, SYNCED
from replication.synctree.fields import DeclarationError

SILENCE_S = 10.0
_PING_EVERY_S = 4.0
_FIRST_PINGS = 4  # these go out quickly, so that the clock is known soon after joining
_FIRST_PINGS_EVERY_S = 0.25
_MOST_TIMED_INPUTS = 1024
_INPUT, _SNAPSHOT = int(Kind.INPUT), int(Kind.SNAPSHOT)


@functools.lru_cache(maxsize=16)
def _schema_from(packed: bytes) -> Schema:
    return Schema.from_description(unpack(packed, "the schema"), {KIND: Tasks})


@dataclass(frozen=True)
class Welcome:
    session_id: int
    world: str
    game: str
    is_audited: bool
    schema: Schema

    @classmethod
    def unpack(cls, body: bytes) -> "Welcome":
        welcome = unpack(body, "the welcome")
        try:
            schema = _schema_from(pack(welcome["schema"]))
            return cls(
                welcome["session"], welcome["world"], welcome["game"], welcome["audit"], schema
            )
        except (LookupError, TypeError, ValueError, AttributeError, DeclarationError) as error:
            raise PeerFault(f"the welcome is malformed: {error!r}") from None


class Uplink:
    """A session's client side, with no mirror. Whoever owns it calls `tick` at the game's rate."""

    controls: Controls

    def __init__(self, url: str, hello: Hello, now_s: Callable[[], float]) -> None:
        self.link = ClientLink(url, self, hello.pack())
        self.welcome: Welcome | None = None
        self.is_synced = False
        self.snapshots = 0
        self.server_tick = 0
        self.clock = PeerClock()
        self.input_latencies_s: list[float] | None = None  # set a list to have them recorded
        # What a client with a mirror does with these messages
        self.on_welcome: Callable[[Welcome], None] | None = None
        self.on_snapshot: Callable[[bytes], None] | None = None
        self.on_audit: Callable[[bytes], None] | None = None
        self.on_closed: Callable[[Closure], None] | None = None
        self.on_tick: Callable[[], None] | None = None
        self._now_s = now_s
        self._inputs_sent = self._inputs_applied = 0
        self._sent_at_s: deque[float] = deque(maxlen=_MOST_TIMED_INPUTS)
        self._pings = 0
        self._ping_at_s = 0.0
        self._heard_s = now_s()
        self._bytes_heard = 0

    def tick(self) -> None:
        """Send this tick's input, with the acknowledgement."""
        if self.welcome is None or self.link.closure is not None:
            return
        now_s = self._now_s()
        self._inputs_sent += 1
        self._sent_at_s.append(now_s)
        head = INPUT_HEAD.pack(_INPUT, self.snapshots & 0xFFFF, self._inputs_sent & 0xFFFF)
        self.link.send(head + self.controls.packed)
        if self.on_tick is not None:
            self.on_tick()
        if now_s >= self._ping_at_s:
            self._keep_alive(now_s)

    def acknowledge(self) -> None:
        """Send the acknowledgement alone."""
        if self.welcome is not None:
            self.link.send(ACK.pack(_INPUT, self.snapshots & 0xFFFF))

    def _keep_alive(self, now_s: float) -> None:
        if self.link.bytes_received != self._bytes_heard:
            self._bytes_heard, self._heard_s = self.link.bytes_received, now_s
        elif now_s - self._heard_s > SILENCE_S:
            self.link.close(CloseCode.SILENT, f"the server sent nothing for {SILENCE_S:g} s")
            self.link.abort()
            return
        self._pings += 1
        every_s = _FIRST_PINGS_EVERY_S if self._pings < _FIRST_PINGS else _PING_EVERY_S
        self._ping_at_s = now_s + every_s
        self.link.send(PING.pack(Kind.PING, now_s))

    def on_message(self, message: bytes) -> None:
        kind = message[0] if message else None
        if kind == _SNAPSHOT and self.welcome is not None:
            self._on_snapshot(message)
        elif kind == Kind.WELCOME and self.welcome is None:
            self.welcome = Welcome.unpack(message[1:])
            self.controls = Controls(self.welcome.schema.input)
            if self.on_welcome is not None:
                self.on_welcome(self.welcome)
        elif kind == Kind.PONG:
            sent_s, server_s = unpack_fixed(PONG, message, "a pong")
            self.clock.add(sent_s, server_s, self._now_s())
        elif kind == Kind.AUDIT and self.on_audit is not None and self.is_synced:
            self.on_audit(message[1:])
        else:
            raise PeerFault(f"the server sent an unexpected message of kind {kind}")

    def _on_snapshot(self, message: bytes) -> None:
        if len(message) < SNAPSHOT_HEAD.size:
            raise PeerFault("a snapshot is cut short")
        _, flags, number, tick, applied = SNAPSHOT_HEAD.unpack_from(message)
        self.snapshots += 1
        if number != self.snapshots & 0xFFFF:
            raise PeerFault(f"snapshot {number} is out of order")
        self.server_tick += (tick - self.server_tick) & 0xFFFFFFFF
        if flags & SYNCED:
            self.is_synced = True
        if newly_applied := (applied - self._inputs_applied) & 0xFFFF:
            self._inputs_applied += newly_applied
            self._time_inputs(newly_applied)
        if self.on_snapshot is not None:
            self.on_snapshot(message)

    def _time_inputs(self, count: int) -> None:
        now_s, sent_at_s, latencies_s = self._now_s(), self._sent_at_s, self.input_latencies_s
        for _ in range(min(count, len(sent_at_s))):
            sent_s = sent_at_s.popleft()
            if latencies_s is not None:
                latencies_s.append(now_s - sent_s)

    def on_close(self, closure: Closure) -> None:
        if self.on_closed is not None:
            self.on_closed(closure)
