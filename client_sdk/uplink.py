"""The least that a player must do: join, send inputs, acknowledge snapshots and keep time."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from client_sdk.controls import Controls
from client_sdk.outgoing import Outgoing
from client_sdk.routing import Route
from client_sdk.sending import MOST_TIMED_INPUTS, Sending
from client_sdk.welcome import Welcome
from netcore.clock import PeerClock
from netcore.closing import Closure, PeerFault
from netcore.handshake import Hello
from netcore.messages import PONG, Kind, unpack_fixed
from replication.netobjects.wire import AHEAD, ASLEEP, SNAPSHOT_HEAD, SYNCED

_SNAPSHOT = int(Kind.SNAPSHOT)


class Uplink(Sending):
    """A session's client side, with no mirror. It outlives a lost link.

    After a move or a server's restart it has a new session, and `on_welcome` is called again.
    """

    def __init__(self, url: str, hello: Hello, now_s: Callable[[], float]) -> None:
        super().__init__(url, hello, now_s)
        self.resumes = self.crossings = 0
        # What a client with a mirror does with these messages
        self.on_welcome: Callable[[Welcome], None] | None = None
        self.on_snapshot: Callable[[bytes], None] | None = None
        self.on_audit: Callable[[bytes], None] | None = None
        self.on_piece: Callable[[bytes], None] | None = None
        self.on_resumed: Callable[[Welcome], None] | None = None

    @property
    def is_steady(self) -> bool:
        """Whether all that its next ticks would do is to send the last input again."""
        is_paced = self.is_lockstep or self._is_ahead or self.asleep_since_s is not None
        has_work = self.controls.has_news or self.on_snapshot or self._next
        return self.is_up and self.is_synced and not (is_paced or has_work)

    @property
    def numbers(self) -> tuple[int, int]:
        """Those of the last snapshot and the last input, as the wire has them."""
        return (self.snapshots - self._earlier_snapshots) & 0xFFFF, self._inputs_sent & 0xFFFF

    def count_in(self, snapshots: int, inputs: int) -> None:
        """While it was steady, another took these snapshots and sent these inputs for it."""
        self.snapshots += snapshots
        self._inputs_sent += inputs
        self._recent_inputs.extend([self.controls.packed] * inputs)

    def on_message(self, message: bytes) -> None:
        kind = message[0] if message else None
        if kind == _SNAPSHOT and self.is_up:
            self._on_snapshot(message)
        elif kind == Kind.WELCOME:
            self._on_welcome(Welcome.unpack(message[1:], self.welcome))
        elif kind == Kind.ROUTE:
            self._on_route(Route.unpack(message[1:], self.link))
        elif kind == Kind.PONG:
            sent_s, server_s = unpack_fixed(PONG, message, "a pong")
            self.clock.add(sent_s, server_s, self._now_s())
        elif kind == Kind.AUDIT and self.on_audit is not None and self.is_synced:
            self.on_audit(message[1:])
        elif kind == Kind.PIECE and self.on_piece is not None:
            self.on_piece(message)
        else:
            raise PeerFault(f"the server sent an unexpected message of kind {kind}")

    def _on_welcome(self, welcome: Welcome) -> None:
        before, is_same_server = self.welcome, self.is_up or self._is_resuming
        if before is not None and self.is_up:
            if welcome.moves <= before.moves:
                raise PeerFault("the server sent a second welcome to the same session")
            self.link.send(bytes([Kind.MOVED]))
        is_resumed = before is not None and is_same_server and welcome.moves == before.moves
        unapplied, applied = 0, welcome.inputs_applied
        if applied is not None:
            unapplied = self._inputs_sent - applied
            if is_resumed and self._has_crossed and 0 <= unapplied <= len(self._recent_inputs):
                self.inputs_shown += applied - self.inputs_applied
            else:
                unapplied, welcome = 0, replace(welcome, inputs_applied=None)
        self._note_welcome(welcome)
        self._end_sleep()
        self.is_lockstep, self._is_ahead = welcome.is_lockstep, False
        self._earlier_snapshots = self._acked = self.snapshots
        self._inputs_sent = self.inputs_applied = 0
        while len(self._sent_at_s) > unapplied:
            self._sent_at_s.popleft()
        if is_resumed:
            self._send_again(unapplied)
            self.crossings += welcome.inputs_applied is not None
            self.resumes += welcome.inputs_applied is None
            self.controls.note_unsent()
            self.commands.start_again(welcome.commands_received)
            if self.on_resumed is not None:
                self.on_resumed(welcome)
            self.commands.send_some(self.link)
        else:
            if before is None or self.controls.input_class is not welcome.schema.input:
                self.controls = Controls(welcome.schema.input, self.controls if before else None)
            self.controls.note_unsent()
            self.server_tick, self.commands = welcome.tick, Outgoing()
            self.clock = self.clock if is_same_server else PeerClock()
            if self.on_welcome is not None:
                self.on_welcome(welcome)
        self.stir()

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
            self._is_ahead |= bool(flags & AHEAD) and not self.is_lockstep
        if newly_applied := (applied - self.inputs_applied) & 0xFFFF:
            self.inputs_applied += newly_applied
            self.inputs_shown += newly_applied
            self._time_inputs(newly_applied)
        if self.asleep_since_s is not None:
            self._end_sleep()
            self.stir()
        if flags & ASLEEP:
            self.asleep_since_s = self._now_s()
            # Nothing answers those in flight until it wakes, and that wait is no latency.
            self._sent_at_s = deque([math.nan] * len(self._sent_at_s), MOST_TIMED_INPUTS)
            self._send_ack()
        if self.on_snapshot is not None:
            self.on_snapshot(message)
        if self.is_lockstep:
            self._answer(len(message))

    def on_close(self, closure: Closure) -> None:
        self._end_sleep()
        super().on_close(closure)
        self.stir()
