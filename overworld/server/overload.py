"""Noticing that a server is past its capacity, and that it no longer is."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from netcore.closing import CloseCode, PeerFault

log = logging.getLogger("overworld")

_WINDOW_S, _WINDOW_TICKS = 1.0, 10  # a window is the longer of the two
# Shares of the ticks that were due. It takes less to stay behind than to fall behind, or a server
# that is just past its capacity would go back and forth.
_FALLS_BEHIND, _STAYS_BEHIND = 0.9, 0.975
_CALM_WINDOWS = 2
_WHOLE_CORE = 0.95


def time_without_a_core_s() -> float:
    """For how long, in all, other processes have kept this thread from running."""
    try:
        return int(Path("/proc/thread-self/schedstat").read_bytes().split()[1]) / 1e9
    except (OSError, LookupError, ValueError):
        return time.perf_counter() - time.thread_time()  # which errs towards blaming them


class Overload:
    """Only its own work counts. Turning players away is no cure for a busy neighbour."""

    def __init__(
        self, tick_hz: float, patience_s: float, counters: Counter[str], now_s: float
    ) -> None:
        self.without_a_core_s: Callable[[], float] = lambda: 0.0
        self.is_behind = False  # then a late world does not catch up
        self.is_refusing = False
        self._window_s = max(_WINDOW_S, _WINDOW_TICKS / tick_hz)
        self._patience_s = patience_s
        self._counters = counters
        self._behind_s, self._calm_windows, self._speed = 0.0, 0, 1.0
        self._begin_window(now_s, 0.0)

    def _begin_window(self, now_s: float, waited_s: float) -> None:
        self._began_s, self._waited_s = now_s, waited_s
        self._runs = self._steps = self._due = 0
        self._ticking_s = 0.0

    def note_run(self, steps: int, skipped: int, seconds: float) -> None:
        """A world took this long to run these steps and send one snapshot."""
        self._runs += 1
        self._steps += steps
        self._due += steps + skipped
        self._ticking_s += seconds

    def refuse_if_past_capacity(self) -> None:
        if self.is_refusing:
            self._counters["joins_refused_overloaded"] += 1
            reason = f"the server is overloaded, and runs at {self._speed:.0%}; try again later"
            raise PeerFault(reason, CloseCode.SERVER_FULL)

    def watch(self, now_s: float) -> None:
        if (passed_s := now_s - self._began_s) < self._window_s:
            return
        waited_s = self.without_a_core_s()
        if self._fell_short(passed_s, waited_s - self._waited_s):
            self.is_behind, self._calm_windows, self._speed = True, 0, self._runs / self._due
            self._behind_s += self._window_s  # no more, since one long stall is no overload
            if self._behind_s >= self._patience_s and not self.is_refusing:
                self.is_refusing = True
                self._counters["overloads"] += 1
                log.warning(
                    "The server is overloaded: it runs %.0f%% of its ticks, and refuses new joins.",
                    100 * self._speed,
                )
        elif self.is_behind:
            self._calm_windows += 1
            if self._calm_windows >= _CALM_WINDOWS:
                if self.is_refusing:
                    log.warning("The server keeps up again, and takes new joins.")
                self.is_behind, self.is_refusing, self._behind_s = False, False, 0.0
        self._begin_window(now_s, waited_s)

    def _fell_short(self, passed_s: float, waited_s: float) -> bool:
        if self._runs >= self._due * (_STAYS_BEHIND if self.is_behind else _FALLS_BEHIND):
            return False
        game_s = passed_s * self._steps / self._due
        needs_a_whole_core = passed_s - waited_s >= _WHOLE_CORE * game_s
        return needs_a_whole_core and self._ticking_s - waited_s >= game_s / 2
