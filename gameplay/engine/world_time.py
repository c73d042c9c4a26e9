"""The part of a world that keeps time: its tick and stage, timers and jobs."""

import contextlib
import math
import numbers
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from gameplay.engine.jobs import Job
from gameplay.engine.stages import Stage
from replication.netobjects.scene import Scene
from replication.synctree.fields import Text
from replication.synctree.records import Event

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine
    from gameplay.engine.world import World

_MARK = Text(256)


def check_instance(record: object, base: type, what: str) -> None:
    if not isinstance(record, base):
        raise TypeError(f"{what} takes an instance of an ow.{base.__name__}, not {record!r}")


class WorldTime(Scene):
    _engine: "Engine"

    @property
    def _awake(self) -> "Engine":
        """The engine, for a call that changes something and may come from outside a tick."""
        self._engine.venue.rouse()
        return self._engine

    @property
    def _current(self) -> "Engine":
        if self._engine.is_asleep:
            self._engine.venue.catch_up()
        return self._engine

    def wake(self) -> None:
        """Have a sleeping world tick. Call this after assigning to its entities from outside it."""
        self._engine.venue.rouse()

    @property
    def tick(self) -> int:
        """How many ticks have begun, in any stage. Those that it slept through count."""
        return self._current.tick

    @property
    def time_s(self) -> float:
        """Game time, which passes only while the world is running."""
        return self._current.running_ticks / self._store.schema.tick_hz

    @property
    def stage(self) -> Stage:
        """Which systems run. Assign it to pause, to resume, or to hold players while loading."""
        return self._engine.stage

    @stage.setter
    def stage(self, stage: Stage) -> None:
        self._engine.abroad.check_stage(stage)
        self._awake.set_stage(stage)

    def mark(self, text: str) -> None:
        """Put a marker at this tick of the world's recording. If it has none, nothing happens."""
        self._awake.venue.mark(_MARK.check(text, "world.mark"))

    @contextlib.contextmanager
    def timed(self, name: str, *, warn_ms: float) -> Iterator[None]:
        """Log a warning with this name if the `with` block takes over `warn_ms` of real time.

        The game is not told the time, so it cannot come to depend on it.
        """
        now_s = self._engine.around.stopwatch.now_s
        start_s = now_s()
        try:
            yield
        finally:
            if (took_ms := (now_s() - start_s) * 1000) > warn_ms:
                problem = f"it took {took_ms:.0f} ms of one tick, and should take under {warn_ms:g}"
                self._engine.guard.warn("slow_blocks", name, problem)

    def set_timer(
        self, event: Event, *, after_s: float | None = None, every_s: float | None = None
    ) -> int:
        """Give `event` to its `on_event` handlers after some game time, or again and again.

        Returns a number for `cancel_timer`.
        """
        check_instance(event, Event, "set_timer")
        self._engine.dispatch.require_listener(event, "on_event")
        if after_s is None and every_s is None:
            raise TypeError("set_timer needs after_s, every_s or both")
        period = 0 if every_s is None else self._ticks(every_s, "every_s")
        delay = period if after_s is None else self._ticks(after_s, "after_s")
        return self._awake.timers.add(event, self._engine.running_ticks + delay, period)

    def cancel_timer(self, timer: int) -> bool:
        """Stop a timer. False if it had fired or was cancelled already."""
        return self._engine.timers.cancel(timer)

    def _ticks(self, seconds: Any, name: str) -> int:
        if not isinstance(seconds, numbers.Real) or not 0 <= float(seconds) < math.inf:
            raise ValueError(f"{name} must be a number of seconds, 0 or more, not {seconds!r}")
        return max(1, round(float(seconds) * self.tick_hz))

    def submit(
        self,
        work: Callable[[], Any],
        *,
        then: Callable[["World", Job], None] | None = None,
        in_subprocess: bool = False,
    ) -> Job:
        """Run `work()` off the tick, and call `then(world, job)` in a later one.

        An async function runs on the server's loop and any other in a thread. Work that holds the
        GIL needs `in_subprocess=True`, which runs it in a subprocess. It must not touch the world.
        """
        job, venue = self._awake.jobs.add(work, then, in_subprocess, self.tick), self._engine.venue
        job._future.add_done_callback(lambda _: venue.rouse_from_any_thread())
        return job

    def save(self, *, then: Callable[["World", Job], None] | None = None) -> Job:
        """Have the server save after this tick, and call `then(world, job)` once that is durable.

        The job's result is the save's number, or None on a server that keeps no saves.
        """
        venue = self._awake.venue
        job = self._engine.jobs.follow("save", venue.save, then, self.tick)
        job._future.add_done_callback(lambda _: venue.rouse_from_any_thread())
        return job
