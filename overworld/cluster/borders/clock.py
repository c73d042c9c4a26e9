"""The one clock of a world that is split. No shard needs the time of day for it.

Each frame says how far its sender has got. A shard that is behind moves its own clock forward, so
all keep to the foremost, within the time that a message takes, and none ever goes back.
"""

import math
from typing import TYPE_CHECKING

from overworld.server.pace import Pace

if TYPE_CHECKING:
    from overworld.cluster.hosting.worlds import ShardWorld

_ROUNDING = 1e-6


class SharedClock(Pace):
    _world: "ShardWorld"

    def __init__(self, world: "ShardWorld") -> None:
        super().__init__(world)
        self._host, self._tick_hz = world.host, world.host.game.tick_hz
        self._origin_s = math.inf  # when tick 0 was due
        self._ran_s = -math.inf
        world.host.ticking[world] = None

    @property
    def time(self) -> float:
        """In ticks. It is -1 until it is known."""
        return max((self._host.now_s() - self._origin_s) * self._tick_hz, -1)

    def note_time(self, time: float) -> None:
        self._origin_s = min(self._origin_s, self._host.now_s() - time / self._tick_hz)

    def hold(self, seconds: float) -> None:
        """For a simulation, in which time can pass with the world held still."""
        self._origin_s += seconds

    @property
    def due_at_s(self) -> float:
        due_at_s = self._origin_s + (self._world.engine.tick + 1) / self._tick_hz
        again_s = self._ran_s + 1 / self._tick_hz
        return due_at_s if self._ran_s < due_at_s < math.inf else max(again_s, 0)

    def run(self, now_s: float) -> int:
        world, self._ran_s = self._world, now_s
        if not world.may_step:
            world.tick(0)
            return 0
        due = math.floor((now_s - self._origin_s) * self._tick_hz + _ROUNDING) - world.engine.tick
        if (steps := min(due, 1 + self._host.limits.catch_up_steps)) < 1:
            return 0
        if due > steps:
            world.engine.pass_over(due - steps)
            self._host.counters["ticks_skipped"] += due - steps
        world.tick(steps)
        return steps

    def before_snapshot(self) -> None:
        assert self._world.border is not None
        self._world.border.note_despawns()
