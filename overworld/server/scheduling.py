"""The event loop's timers: one for each world that has something due, and one for the watch."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Callable

from gameplay.engine.whereabouts import within
from overworld.server.host import WATCH_EVERY_S, Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.pace import AT_ONCE

log = logging.getLogger("overworld")

# Of a tick's time, that follows it however late the next is: renewing a lease takes many turns.
_SHARDS_REST = 0.2


class Scheduler:
    """`after_run` is given the steps that a world ran, and the seconds that they took."""

    def __init__(self, host: Host, after_run: Callable[[int, float], None]) -> None:
        self._host = host
        self._after_run = after_run
        self._loop = asyncio.get_running_loop()
        self._timers: dict[HostedWorld | None, asyncio.Handle] = {}
        self.running: HostedWorld | None = None
        self._has_stopped = False
        host.reschedule, host.from_any_thread = self._schedule, self._from_any_thread
        self._watch()

    def stop(self) -> None:
        self._has_stopped = True
        while self._timers:
            self._timers.popitem()[1].cancel()

    def _from_any_thread(self, call: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # a job can outlast the loop
            self._loop.call_soon_threadsafe(call)

    def _schedule(self, world: HostedWorld, rest_s: float = 0) -> None:
        if world is self.running or self._has_stopped:
            return
        if (timer := self._timers.pop(world, None)) is not None:
            timer.cancel()
        if (due_at_s := world.pace.due_at_s) == AT_ONCE:
            self._timers[world] = self._loop.call_soon(self._run, world)
        elif due_at_s < math.inf:
            # uvloop's timers count whole milliseconds, and one that fired early would be wasted.
            # The wait is never nothing, so that the sockets are read even when every tick is late.
            wait_ms = max(1, math.ceil(max(due_at_s - time.perf_counter(), rest_s) * 1000))
            self._timers[world] = self._loop.call_later(wait_ms / 1000, self._run, world)

    def _run(self, world: HostedWorld) -> None:
        host, self.running, steps = self._host, world, 0
        del self._timers[world]
        for onlooker in host.onlookers:
            onlooker.before_run(world)
        started_s = host.stopwatch.start()
        with within(world.engine):
            try:
                steps = world.pace.run(started_s)
            except Exception as error:  # the game's errors are caught closer in, so this is ours
                host.counters["server_errors"] += 1
                if (more := host.throttle.passes(type(error))) is not None:
                    log.exception("A tick of world %r failed%s", world.engine.world.name, more)
                    host.on_crash(world.engine, "the server's tick", error)
        self.running = None
        seconds = time.perf_counter() - started_s
        self._schedule(world, seconds * _SHARDS_REST * host.is_shard)
        for onlooker in host.onlookers:
            onlooker.after_run(world, steps, seconds)
        self._after_run(steps, seconds)

    def _watch(self) -> None:
        self._timers[None] = self._loop.call_later(WATCH_EVERY_S, self._watch)
        self._host.watch()
