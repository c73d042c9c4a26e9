"""Slow work, done off the tick. Its result comes back at the start of a later one."""

import functools
import inspect
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, Protocol

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.systems import name_of


class Workers(Protocol):
    """Whoever runs jobs for a world."""

    delay_ticks: int  # the fewest ticks before a result is delivered

    def start(self, work: Callable[[], Any], *, in_subprocess: bool) -> Future[Any]: ...


class Job:
    """Work that was handed to `world.submit`. It changes only between ticks."""

    def __init__(
        self, name: str, future: Future[Any], then: Callable[..., None] | None, due_tick: int
    ) -> None:
        self._name = name
        self._future = future
        self._then = then
        self._due_tick = due_tick
        self._done = False

    @property
    def done(self) -> bool:
        """Whether its result has arrived."""
        return self._done

    def result(self) -> Any:
        """What the work returned. If it raised, this raises the same."""
        if not self._done:
            raise RuntimeError(f"the job {self._name} is not done; check job.done, or pass then=")
        if (error := self._error()) is not None:
            raise error
        return self._future.result()

    def _error(self) -> Exception | None:
        if self._future.cancelled():
            return RuntimeError(f"the job {self._name} was cancelled")
        error = self._future.exception()
        if error is None or isinstance(error, Exception):
            return error
        # A SystemExit, say, which would end the whole server if it were raised in the tick.
        return RuntimeError(f"the job {self._name} ended with {error!r}")


class Jobs:
    def __init__(self, workers: Workers, most: int) -> None:
        self._workers = workers
        self._most = most
        self._waiting: dict[Job, None] = {}

    def add(
        self,
        work: Callable[[], Any],
        then: Callable[..., None] | None,
        in_subprocess: bool,
        tick: int,
    ) -> Job:
        if not callable(work):
            raise TypeError(f"submit takes a function of no arguments, not {work!r}")
        start = functools.partial(self._workers.start, work, in_subprocess=in_subprocess)
        return self.follow(name_of(work), start, then, tick)

    def follow(
        self,
        name: str,
        start: Callable[[], Future[Any]],
        then: Callable[..., None] | None,
        tick: int,
    ) -> Job:
        if then is not None and (not callable(then) or inspect.iscoroutinefunction(then)):
            raise TypeError(f"then takes a plain function of (world, job), not {then!r}")
        if len(self._waiting) >= self._most:
            raise LimitExceeded._of("jobs", self._most)
        job = Job(name, start(), then, tick + self._workers.delay_ticks)
        self._waiting[job] = None
        return job

    @property
    def next_tick(self) -> float:
        """When the first of those that have ended can be delivered."""
        return min((j._due_tick for j in self._waiting if j._future.done()), default=math.inf)

    def take_done(self, tick: int) -> Iterator[Job]:
        for job in [j for j in self._waiting if j._due_tick <= tick and j._future.done()]:
            del self._waiting[job]
            job._done = True
            yield job
