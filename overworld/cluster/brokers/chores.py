"""Work that waits for the broker or for time, with no event loop.

A chore is a generator. It yields an answer to get its result, or a number of seconds to sleep.
"""

import heapq
import itertools
from collections.abc import Callable, Generator
from typing import Any, TypeAlias, TypeVar

from overworld.cluster.brokers.broker import Answer, Unavailable

T = TypeVar("T")
Chore: TypeAlias = Generator[Answer[Any] | float, Any, T]

RETRY_S = 0.1


def patiently(ask: Callable[[], Answer[T]]) -> Chore[T]:
    """Ask until the broker answers."""
    while True:
        try:
            result: T = yield ask()
        except Unavailable:
            yield RETRY_S
        else:
            return result


class Chores:
    """`on_error` gets whatever a chore raises."""

    def __init__(self, now_s: Callable[[], float], on_error: Callable[[Exception], None]) -> None:
        self._now_s = now_s
        self._on_error = on_error
        self._asleep: list[tuple[float, int, Chore[Any]]] = []
        self._serials = itertools.count()
        self._has_stopped = False

    def start(self, chore: Chore[Any]) -> None:
        self._resume(chore, None)

    def stop(self) -> None:
        self._has_stopped = True
        self._asleep.clear()

    def poll(self) -> None:
        now_s = self._now_s()
        while self._asleep and self._asleep[0][0] <= now_s:
            self._resume(heapq.heappop(self._asleep)[2], None)

    def _resume(self, chore: Chore[Any], answer: Answer[Any] | None) -> None:
        result, failure = None, None
        try:
            result = None if answer is None else answer.result()
        except Exception as error:
            failure = error
        if self._has_stopped:
            return
        try:
            wanted = chore.send(result) if failure is None else chore.throw(failure)
        except StopIteration:
            return
        except Exception as error:
            self._on_error(error)
            return
        if isinstance(wanted, float | int):
            heapq.heappush(self._asleep, (self._now_s() + wanted, next(self._serials), chore))
        else:
            wanted.add_done_callback(lambda done: self._resume(chore, done))
