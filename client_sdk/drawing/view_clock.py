"""Which of the server's ticks to draw now."""

from collections import deque

MOST_EXTRAPOLATED_S = 0.1
MOST_JITTER_S = 0.2  # a snapshot that is later than this is not waited for
_WINDOW_S = 2.0
_SPARE_TICKS = 1.25  # one to have the next snapshot, and a little for the frame
_SETTLE_S = 0.25
_SLOWEST, _FASTEST = 0.75, 2.0
_SNAP_S = 1.0


class ViewClock:
    """It runs as far behind the snapshots as the latest of the recent ones needed, and it never
    goes backwards.
    """

    def __init__(self, tick_hz: float) -> None:
        self.tick = 0.0
        self.newest_tick = 0
        self._tick_hz = tick_hz
        self._arrivals: deque[tuple[float, float]] = deque()  # when, and its tick less that time
        self._offset = 0.0
        self._at_s = 0.0

    def note_snapshot(self, tick: int, now_s: float) -> None:
        self.advance(now_s)
        arrivals = self._arrivals
        if not arrivals:
            self.tick = tick
        arrivals.append((now_s, tick - now_s * self._tick_hz))
        while arrivals[0][0] < now_s - _WINDOW_S:
            arrivals.popleft()
        offsets = [offset for _, offset in arrivals]
        self._offset = max(min(offsets), max(offsets) - MOST_JITTER_S * self._tick_hz)
        self.newest_tick = tick
        self.advance(now_s)

    def skip_to(self, tick: int) -> None:
        self.tick = max(self.tick, tick + 1 - _SPARE_TICKS)

    def advance(self, now_s: float) -> None:
        passed_s, self._at_s = max(now_s - self._at_s, 0), max(now_s, self._at_s)
        if not self._arrivals:
            return
        tick_hz = self._tick_hz
        passed = passed_s * tick_hz
        wanted = now_s * tick_hz + self._offset - _SPARE_TICKS
        if (error := wanted - self.tick - passed) <= _SNAP_S * tick_hz:
            gained = passed + error * min(passed_s / _SETTLE_S, 1)
            wanted = self.tick + min(max(gained, _SLOWEST * passed), _FASTEST * passed)
        self.tick = max(self.tick, min(wanted, self.newest_tick + MOST_EXTRAPOLATED_S * tick_hz))


class SteppedClock(ViewClock):
    """In lockstep, ticks have no rate to follow, so the newest is drawn."""

    def note_snapshot(self, tick: int, now_s: float) -> None:
        self.tick = self.newest_tick = tick
