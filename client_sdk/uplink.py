"""The least that a player must do: join, send inputs, acknowledge snapshots and keep time."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from random import Random

from client_sdk.controls import Controls
from client_sdk.reconnect import Outage, Reconnect
from client_sdk.welcome import Welcome
from netcore.client_link import ClientLink
from netcore.clock import PeerClock
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Hello
from netcore.messages import PING, PONG, Kind, unpack_fixed
from replication.netobjects.wire import ACK, AHEAD, INPUT_HEAD, SNAPSHOT_HEAD, SYNCED

_WATCH_EVERY_S = 0.25
_STALL_S = 1.0  # a longer gap between two watches means that the client itself stood still
# Commands that waited for a link go out well within a server's default allowances.
_BACKLOG_MESSAGES_PER_WATCH, _BACKLOG_BYTES_PER_WATCH = 40, 24_000
# What a proxy or a busy server can do to an attempt, and may not do to the next
_SETBACKS = (CloseCode.BAD_HANDSHAKE, CloseCode.HANDSHAKE_TIMEOUT, CloseCode.SERVER_FULL)
_PING_EVERY_S = 4.0
_FIRST_PINGS = 4  # these go out quickly, so that the clock is known soon after joining
_FIRST_PINGS_EVERY_S = 0.25
_MOST_TIMED_INPUTS = 1024
_INPUT, _SNAPSHOT = int(Kind.INPUT), int(Kind.SNAPSHOT)


class Uplink:
    """A session's client side, with no mirror. Whoever owns it calls `tick` at the game's rate.

    It outlives a lost link: it makes another, and hands that to `redial` to be connected. After a
    server's restart it joins afresh in the same way, and `on_welcome` is called again.
    """

    controls: Controls

    def __init__(self, url: str, hello: Hello, now_s: Callable[[], float]) -> None:
        self.link = ClientLink(url, self, hello.pack())  # always the latest
        self.is_up = False  # the link has been welcomed, and has not ended
        self.closure: Closure | None = None  # why the session ended, once it has
        self.reconnect = Reconnect()
        self.random: Random | None = None  # for the backoff; set one to have it repeat
        self.redial: Callable[[ClientLink], None] | None = None
        self.resumes = 0
        self.losses: list[Closure] | None = None  # set a list to have lost links recorded
        self.backlog: deque[bytes] = deque()  # commands that wait for a link, or for their turn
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
        self.on_resumed: Callable[[Welcome], None] | None = None
        self.on_input: Callable[[int, Mapping[str, object]], None] | None = None  # once it is sent
        self.on_tick: Callable[[], None] | None = None  # in each `tick` while the link is up
        self.on_link_lost: Callable[[], None] | None = None  # whenever a link ends, and however
        self._url, self.hello = url, hello
        self._outage: Outage | None = None
        self._loss: Closure | None = None
        self._is_resuming = False  # as opposed to joining afresh
        self._is_ahead = False
        self._earlier_snapshots = self._earlier_bytes = 0  # on the links before this one
        self._now_s = now_s
        self._inputs_sent = self.inputs_applied = 0
        self._sent_at_s: deque[float] = deque(maxlen=_MOST_TIMED_INPUTS)
        self._pings = 0
        self._ping_at_s = 0.0
        self._watched_s = self._watch_at_s = self._silent_s = 0.0
        self._bytes_heard = 0

    @property
    def bytes_received(self) -> int:
        return self._earlier_bytes + self.link.bytes_received

    def tick(self) -> None:
        """Send this tick's input, with the acknowledgement. With no link, work towards one."""
        if not self.is_up:
            self._seek_link()
            return
        now_s = self._now_s()
        ack = (self.snapshots - self._earlier_snapshots) & 0xFFFF
        if self._is_ahead:
            self._is_ahead = False
            self.link.send(ACK.pack(_INPUT, ack))
        else:
            self._inputs_sent += 1
            self._sent_at_s.append(now_s)
            packed, values = self.controls.take(now_s)
            self.link.send(INPUT_HEAD.pack(_INPUT, ack, self._inputs_sent & 0xFFFF) + packed)
            if self.on_input is not None:
                self.on_input(self._inputs_sent, values)
        if self.on_tick is not None:
            self.on_tick()
        if now_s >= self._watch_at_s:
            self._watch(now_s)

    def acknowledge(self) -> None:
        """A tick with no input."""
        if not self.is_up:
            self._seek_link()
            return
        self.link.send(ACK.pack(_INPUT, (self.snapshots - self._earlier_snapshots) & 0xFFFF))
        if (now_s := self._now_s()) >= self._watch_at_s:
            self._watch(now_s)

    def send(self, message: bytes) -> None:
        self.link.send(message)

    def send_command(self, message: bytes) -> None:
        if self.is_up and not self.backlog:
            self.link.send(message)
        else:
            self.backlog.append(message)

    def leave(self) -> None:
        closure = Closure(CloseCode.NORMAL, "the client left")
        self.link.close(closure.code, closure.reason)
        self._finish(closure)

    def _watch(self, now_s: float) -> None:
        passed_s, self._watched_s = now_s - self._watched_s, now_s
        self._watch_at_s = now_s + _WATCH_EVERY_S
        if self.link.bytes_received != self._bytes_heard:
            self._bytes_heard, self._silent_s = self.link.bytes_received, 0.0
        else:
            self._silent_s += min(passed_s, _STALL_S)
            if self._silent_s >= (most_s := self.reconnect.silence_s):
                self.link.close(CloseCode.SILENT, f"the server sent nothing for {most_s:g} s")
                self.link.abort()
                return
        if self.backlog:
            self._send_backlog()
        if now_s >= self._ping_at_s:
            self._pings += 1
            every_s = _FIRST_PINGS_EVERY_S if self._pings < _FIRST_PINGS else _PING_EVERY_S
            self._ping_at_s = now_s + every_s
            self.link.send(PING.pack(Kind.PING, now_s))

    def _send_backlog(self) -> None:
        messages, size = _BACKLOG_MESSAGES_PER_WATCH, _BACKLOG_BYTES_PER_WATCH
        while self.backlog and messages and size > 0:
            message = self.backlog.popleft()
            messages, size = messages - 1, size - len(message)
            self.link.send(message)

    def _seek_link(self) -> None:
        if (outage := self._outage) is None:
            return
        assert self._loss is not None
        assert self.welcome is not None
        assert self.redial is not None
        now_s = self._now_s()
        if now_s >= outage.give_up_at_s:
            outcome = "no resume worked" if self._is_resuming else "it did not come back"
            self._finish(replace(self._loss, reason=f"{self._loss.reason}, and {outcome}"))
            self._drop_attempt()
        elif now_s < outage.due_at_s:
            return
        elif self.link.closure is None:
            self._drop_attempt()
        else:
            outage.begin_attempt(now_s)
            self.link.abort()
            self._earlier_bytes += self.link.bytes_received
            hello = replace(self.hello, resume=self.welcome.secret if self._is_resuming else b"")
            self.link = ClientLink(self._url, self, hello.pack())
            self.redial(self.link)

    def _drop_attempt(self) -> None:
        self.link.close(CloseCode.SILENT, "the server did not answer in time")
        self.link.abort()

    def _on_welcome(self, welcome: Welcome) -> None:
        before = self.controls if self.welcome else None
        self.welcome, self.is_up, self._outage, self._is_ahead = welcome, True, None, False
        self._watched_s, self._silent_s, self._bytes_heard = self._now_s(), 0.0, 0
        self._earlier_snapshots = self.snapshots
        self._inputs_sent = self.inputs_applied = 0
        self._sent_at_s.clear()
        if not self._is_resuming:
            self.controls = Controls(welcome.schema.input, before)
            self.server_tick, self.clock = 0, PeerClock()
            self.backlog.clear()
            if self.on_welcome is not None:
                self.on_welcome(welcome)
            return
        self.resumes += 1
        if self.on_resumed is not None:
            self.on_resumed(welcome)
        self._send_backlog()

    def on_message(self, message: bytes) -> None:
        kind = message[0] if message else None
        if kind == _SNAPSHOT and self.is_up:
            self._on_snapshot(message)
        elif kind == Kind.WELCOME and not self.is_up:
            self._on_welcome(Welcome.unpack(message[1:]))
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
        if number != (self.snapshots - self._earlier_snapshots) & 0xFFFF:
            raise PeerFault(f"snapshot {number} is out of order")
        self.server_tick += (tick - self.server_tick) & 0xFFFFFFFF
        if flags & (SYNCED | AHEAD):
            self.is_synced |= bool(flags & SYNCED)
            self._is_ahead |= bool(flags & AHEAD)
        if newly_applied := (applied - self.inputs_applied) & 0xFFFF:
            self.inputs_applied += newly_applied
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
        was_up, self.is_up, self.is_synced = self.is_up, False, False
        if self.on_link_lost is not None:
            self.on_link_lost()
        if was_up and closure.is_loss and self.losses is not None:
            self.losses.append(closure)
        is_restart = closure.code == CloseCode.RESTARTING
        may_pass = closure.is_loss or is_restart
        if self._outage is not None and (may_pass or closure.code in _SETBACKS):
            self._is_resuming &= not is_restart
            self._outage.back_off(self._now_s())
        elif was_up and may_pass and self.redial is not None and self.reconnect.give_up_s:
            assert self.welcome is not None
            self._is_resuming = not is_restart
            self._loss, self.random = closure, self.random or Random()
            self._outage = Outage(self.reconnect, self.random, self._now_s(), self.welcome.resume_s)
        else:
            self._finish(closure)

    def _finish(self, closure: Closure) -> None:
        if self.closure is None:
            self.closure, self._outage = closure, None
            self.backlog.clear()
            if self.on_closed is not None:
                self.on_closed(closure)
