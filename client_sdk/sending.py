"""What a client sends, and when: by the tick, only on a change during a sleep, or once a step."""

import math
from collections import deque
from collections.abc import Callable, Mapping

from client_sdk.controls import Controls
from client_sdk.lifeline import WATCH_EVERY_S, Lifeline
from client_sdk.outgoing import Outgoing
from netcore.handshake import Hello
from netcore.messages import Kind
from replication.netobjects.wire import ACK, INPUT_HEAD

MOST_TIMED_INPUTS = 1024
_MOST_RESENT_INPUTS = 32  # as many as a server queues
_MOST_UNACKED, _MOST_UNACKED_BYTES = 4, 16_384  # in lockstep, where the next input can be far off
_INPUT = int(Kind.INPUT)


class Sending(Lifeline):
    """Its owner calls `tick` at the game's rate, or less often while it `is_quiet`."""

    controls: Controls

    def __init__(self, url: str, hello: Hello, now_s: Callable[[], float]) -> None:
        super().__init__(url, hello, now_s)
        self.commands = Outgoing()
        self.snapshots = self.server_tick = self.inputs_applied = 0
        self.is_lockstep = False
        self.acts_by_itself = True  # in lockstep, on each snapshot
        self.asleep_since_s: float | None = None
        self.input_latencies_s: list[float] | None = None  # set a list to have them recorded
        self.on_input: Callable[[int, Mapping[str, object]], None] | None = None  # once it is sent
        self.on_tick: Callable[[], None] | None = None  # in each tick while the link is up
        self.on_stir: Callable[[], None] | None = None  # when it may no longer be quiet
        self._is_ahead = False
        self._earlier_snapshots = self._inputs_sent = 0
        self.inputs_shown = 0  # applied, over all links and worlds
        self._acked = self._unacked_bytes = 0
        self._sent_at_s: deque[float] = deque(maxlen=MOST_TIMED_INPUTS)
        self._recent_inputs: deque[bytes] = deque(maxlen=_MOST_RESENT_INPUTS)
        self._watch_at_s = self._slept_s = 0.0

    @property
    def is_quiet(self) -> bool:
        """Whether `tick` has nothing to do but watch the link."""
        is_resting = self.asleep_since_s is not None and not self.controls.has_news
        return self.is_up and (self.is_lockstep or is_resting) and not self.commands.backlog

    @property
    def is_awaited(self) -> bool:
        """In lockstep, whether the server waits for this client's input."""
        is_player = self.welcome is not None and not self.welcome.is_spectator
        return is_player and self.is_synced and self._inputs_sent == self.inputs_applied

    @property
    def unsent_commands(self) -> int:
        return len(self.commands.backlog)

    def slept_s(self, now_s: float) -> float:
        """For how long, in all, its world has been asleep."""
        return self._slept_s + (0 if self.asleep_since_s is None else now_s - self.asleep_since_s)

    def tick_at(self, now_s: float) -> int:
        """The server's tick, with those that a sleeping world has not told of."""
        if self.asleep_since_s is None or self.welcome is None:
            return self.server_tick
        return self.server_tick + int((now_s - self.asleep_since_s) * self.welcome.schema.tick_hz)

    def tick(self) -> None:
        """Send this tick's input, with the acknowledgement. With no link, work towards one."""
        if not self.is_up:
            self._seek_link()
            return
        now_s = self._now_s()
        if self._is_ahead:
            self._is_ahead = False
            self._send_ack()
            if self.on_tick is not None:
                self.on_tick()
        elif not self.is_lockstep and (self.asleep_since_s is None or self.controls.has_news):
            self._send_input(now_s)
        if now_s >= self._watch_at_s:
            self._watch(now_s)

    def acknowledge(self) -> None:
        """A tick with no input."""
        if not self.is_up:
            self._seek_link()
            return
        self._send_ack()
        if (now_s := self._now_s()) >= self._watch_at_s:
            self._watch(now_s)

    def act(self) -> None:
        """In lockstep, send the input for the next step, unless that is sent already."""
        if self.is_lockstep and self.is_awaited:
            self._send_input(self._now_s())

    def stir(self) -> None:
        if self.on_stir is not None:
            self.on_stir()

    def send(self, message: bytes) -> None:
        if self.is_up:
            self.link.send(message)

    def send_command(self, message: bytes) -> None:
        self.commands.add(message, self.link if self.is_up else None)

    def forget_commands(self, through: int) -> None:
        self.commands.forget(through)

    def _take_ack(self) -> int:
        self._acked, self._unacked_bytes = self.snapshots, 0
        return (self.snapshots - self._earlier_snapshots) & 0xFFFF

    def _send_ack(self) -> None:
        self.link.send(ACK.pack(_INPUT, self._take_ack()))

    def _send_input(self, now_s: float) -> None:
        self._inputs_sent += 1
        self._sent_at_s.append(now_s)
        packed, values = self.controls.take(now_s)
        head = INPUT_HEAD.pack(_INPUT, self._take_ack(), self._inputs_sent & 0xFFFF)
        self.link.send(head + packed)
        self._recent_inputs.append(packed)
        if self.on_input is not None:
            self.on_input(self._inputs_sent, values)
        if self.on_tick is not None:
            self.on_tick()

    def _send_again(self, count: int) -> None:
        """The latest inputs, which the shard before had not applied, as this link's first."""
        for packed in list(self._recent_inputs)[len(self._recent_inputs) - count :]:
            self._inputs_sent += 1
            self.link.send(INPUT_HEAD.pack(_INPUT, 0, self._inputs_sent) + packed)

    def _watch(self, now_s: float) -> None:
        self._watch_at_s = now_s + min(WATCH_EVERY_S, self.watch_every_s)
        self._watch_link(now_s, is_quiet=self.is_lockstep or self.asleep_since_s is not None)
        if self.commands.backlog and self.is_up:
            self.commands.send_some(self.link)
        if self.is_lockstep and self._acked != self.snapshots:
            self._send_ack()

    def _answer(self, size: int) -> None:
        self._unacked_bytes += size
        if self.acts_by_itself:
            self.act()
        is_behind = self.snapshots - self._acked >= _MOST_UNACKED
        if is_behind or self._unacked_bytes >= _MOST_UNACKED_BYTES:
            self._send_ack()

    def _end_sleep(self) -> None:
        self._slept_s, self.asleep_since_s = self.slept_s(self._now_s()), None

    def _time_inputs(self, count: int) -> None:
        now_s, sent_at_s, latencies_s = self._now_s(), self._sent_at_s, self.input_latencies_s
        for _ in range(min(count, len(sent_at_s))):
            sent_s = sent_at_s.popleft()
            if latencies_s is not None and not math.isnan(sent_s):
                latencies_s.append(now_s - sent_s)
