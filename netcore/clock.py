"""Tick timing and estimates of a peer's clock. Time is always an argument."""

import math
from collections import deque


class TickClock:
    """A fixed step that does not drift: step n is due at start + n / hz, however late n-1 was."""

    def __init__(self, tick_hz: float, start_s: float, *, catch_up_steps: int = 4) -> None:
        self._tick_hz = tick_hz
        self._start_s = start_s
        self._catch_up_steps = catch_up_steps
        self._next = 0
        self.skipped = 0

    @property
    def due_at_s(self) -> float:
        return self._start_s + self._next / self._tick_hz

    def _count_due(self, now_s: float) -> int:
        # The small term keeps rounding from hiding a step that is due at exactly `now_s`.
        return max(0, math.floor((now_s - self._start_s) * self._tick_hz + 1e-6) + 1 - self._next)

    def pass_over(self, now_s: float, most: float) -> int:
        """Take up to `most` of the steps that are due, however many, as not worth running."""
        passed = int(min(self._count_due(now_s), most))
        self._next += passed
        return passed

    def take_due(self, now_s: float, *, catches_up: bool = True) -> int:
        """How many steps to run now. Those past the catch-up limit are given up, and counted."""
        due = self._count_due(now_s)
        self._next += due
        steps = min(due, 1 + self._catch_up_steps * catches_up)
        self.skipped += due - steps
        return steps


def stagger(index: int) -> float:
    """The fraction of a tick by which to delay clock `index`, evenly spread for any count."""
    return index * (math.sqrt(5) - 1) / 2 % 1


class RoundTrip:
    """A smoothed round-trip time, with the gain that TCP uses."""

    def __init__(self) -> None:
        self.seconds: float | None = None

    def add(self, sample_s: float) -> None:
        if self.seconds is None:
            self.seconds = sample_s
        else:
            self.seconds += (sample_s - self.seconds) / 8


class PeerClock:
    """The round trip to a peer, and how far its clock is ahead of this one."""

    def __init__(self) -> None:
        self.round_trip = RoundTrip()
        self._samples: deque[tuple[float, float]] = deque(maxlen=8)

    def add(self, sent_s: float, peer_s: float, received_s: float) -> None:
        trip_s = received_s - sent_s
        if trip_s >= 0 and math.isfinite(trip_s + peer_s):
            self.round_trip.add(trip_s)
            self._samples.append((trip_s, peer_s - (sent_s + received_s) / 2))

    @property
    def offset_s(self) -> float | None:
        # The quickest recent trip waited least in queues, so its two halves are the most alike.
        return min(self._samples.copy())[1] if self._samples else None
