"""Measuring one world while a page has it open. It takes itself away when the page stops asking."""

from collections import Counter, defaultdict, deque
from typing import Any

import numpy as np

from gameplay.engine.session import Session
from gameplay.engine.stages import Phase
from overworld.inspector.traffic import Part, count_frame
from overworld.server.hosted_world import HostedWorld
from overworld.server.onlooker import Onlooker
from replication.netobjects.frames import Frames

LINGER_S = 3.0
WINDOW_S = 1.0
SAMPLED_BYTES_PER_TICK = 1000
_KEPT_TICKS = 120
_LARGEST_SAMPLE_BYTES = 65_536
_NETWORK = ("receive", "find changes", "scope", "encode", "write", "audits")


class Watch(Onlooker):
    """Its figures are those of the last whole window."""

    def __init__(self, world: HostedWorld) -> None:
        self.world, self._host = world, world.host
        self.asked_s = self._opened_s = self._host.now_s()
        self._ticks_ms: deque[float] = deque(maxlen=_KEPT_TICKS)
        self._before: dict[str, float] = {}
        self._credit_bytes = self._turn = 0
        self._open_window()
        self._figures = self._summary(WINDOW_S)
        self._rates: dict[int, float] = {}  # by seat

    def _open_window(self) -> None:
        self._runs = 0
        self._parts_s: defaultdict[str, float] = defaultdict(float)
        self._sampled: Counter[Part] = Counter()
        self._bytes = 0
        self._sent_before = self.world.engine.seats.records["sent_bytes"].copy()

    def before_run(self, world: HostedWorld) -> None:
        if self._host.now_s() - self.asked_s > LINGER_S or self.world.has_stopped:
            self._host.onlookers = [each for each in self._host.onlookers if each is not self]
        elif world is self.world:
            self._before = dict(self._host.stopwatch.seconds)

    def note_frames(self, world: HostedWorld, frames: Frames) -> None:
        if world is not self.world or not frames:
            return
        self._bytes += frames.total_bytes
        self._credit_bytes = min(self._credit_bytes, 0) + SAMPLED_BYTES_PER_TICK
        seats = list(frames)
        for _ in seats:
            if self._credit_bytes <= 0:
                break
            self._turn += 1
            seat = seats[self._turn % len(seats)]
            if len(frame := frames[seat]) <= _LARGEST_SAMPLE_BYTES:
                count_frame(world.engine, seat, frame, self._sampled)
                self._credit_bytes -= len(frame) + 50  # for what even an empty one costs
        self._host.stopwatch.lap("inspector")

    def after_run(self, world: HostedWorld, steps: int, seconds: float) -> None:
        if world is self.world and steps and self._before:
            self._runs += 1
            self._ticks_ms.append(round(seconds * 1000, 3))
            for part, total_s in self._host.stopwatch.seconds.items():
                if spent_s := total_s - self._before.get(part, 0):
                    self._parts_s[part] += spent_s

    def figures(self) -> dict[str, Any]:
        now_s = self._host.now_s()
        if (seconds := now_s - self._opened_s) >= WINDOW_S:
            sent = self.world.engine.seats.records["sent_bytes"]
            before = np.pad(self._sent_before, (0, len(sent) - len(self._sent_before)))
            fresh = np.where(sent < before, sent, sent - before)  # a new link counts from nothing
            self._rates = dict(enumerate((fresh / seconds).tolist()))
            self._figures, self._opened_s = self._summary(seconds), now_s
            self._open_window()
        return {"ticks_ms": list(self._ticks_ms), **self._figures}

    def rate_of(self, session: Session) -> float:
        return self._rates.get(session._seat, 0.0)

    def _summary(self, seconds: float) -> dict[str, Any]:
        sampled, parts_s = self._sampled.total(), self._parts_s
        # Systems in their order, and with those that are not due in every window
        systems = dict.fromkeys((system.label for system in self.world.engine.systems), 0.0)
        parts = []
        for label, spent_s in (systems | parts_s).items():
            phase, _, name = label.partition(": ")
            if phase not in Phase.__members__:
                phase, name = "replication" if label in _NETWORK else "engine", label
            parts.append({"phase": phase, "name": name, "ms": spent_s * 1000 / max(self._runs, 1)})
        return {
            "parts": parts,
            "bytes_per_s": self._bytes / seconds,
            "sampled_share": sampled / self._bytes if self._bytes else 1,
            "traffic": [
                {"type": kind, "node": node, "bytes_per_s": size / sampled * self._bytes / seconds}
                for (kind, node), size in self._sampled.most_common()
            ],
        }
