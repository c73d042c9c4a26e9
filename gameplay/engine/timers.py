"""Timers. Each is an event and a tick number, with no closure, so that it can be saved."""

import heapq
import math
from collections.abc import Iterator

from gameplay.engine.errors import LimitExceeded
from replication.synctree.records import Event


class Timers:
    def __init__(self, most: int) -> None:
        self._most = most
        self._last_id = 0
        self._set: dict[int, tuple[Event, int]] = {}  # the event, and its period or 0
        self._due: list[tuple[int, int]] = []  # a heap of (tick, id), cancelled ones included

    def add(self, event: Event, tick: int, period: int) -> int:
        if len(self._set) >= self._most:
            raise LimitExceeded._of("timers", self._most)
        self._last_id += 1
        self.put(self._last_id, event, tick, period)
        return self._last_id

    def put(self, timer_id: int, event: Event, tick: int, period: int) -> None:
        self._set[timer_id] = event, period
        heapq.heappush(self._due, (tick, timer_id))

    def cancel(self, timer_id: int) -> bool:
        was_set = self._set.pop(timer_id, None) is not None
        if len(self._due) > 2 * len(self._set) + 64:
            self._due = sorted(entry for entry in self._due if entry[1] in self._set)
        return was_set

    @property
    def next_tick(self) -> float:
        while self._due and self._due[0][1] not in self._set:
            heapq.heappop(self._due)
        return self._due[0][0] if self._due else math.inf

    def take_due(self, tick: int) -> Iterator[Event]:
        while self._due and self._due[0][0] <= tick:
            due, timer_id = heapq.heappop(self._due)
            if timer_id in self._set:
                event, period = self._set[timer_id]
                if period:
                    heapq.heappush(self._due, (due + period, timer_id))
                else:
                    del self._set[timer_id]
                yield event
