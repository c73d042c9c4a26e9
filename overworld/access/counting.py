"""What each address has open, and what it has tried in the last minute."""

from collections import Counter, deque
from collections.abc import Callable

from overworld.access.addresses import Network

_MINUTE_S = 60.0


class AddressCounts:
    """An address with nothing open and no recent attempt takes no memory."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self._now_s = now_s
        self._open: Counter[Network] = Counter()
        self._recent: Counter[Network] = Counter()
        self._attempts: deque[tuple[float, Network]] = deque()

    def open_at(self, household: Network) -> int:
        return self._open[household]

    def note_opened(self, household: Network) -> None:
        self._open[household] += 1

    def note_closed(self, household: Network) -> None:
        _count_down(self._open, household)

    def admit_attempt(self, household: Network, most_per_minute: int) -> bool:
        """Count one more, unless it would be over the limit."""
        now_s = self._now_s()
        while self._attempts and self._attempts[0][0] <= now_s - _MINUTE_S:
            _count_down(self._recent, self._attempts.popleft()[1])
        if self._recent[household] >= most_per_minute:
            return False
        self._recent[household] += 1
        self._attempts.append((now_s, household))
        return True


def _count_down(counts: Counter[Network], household: Network) -> None:
    counts[household] -= 1
    if not counts[household]:
        del counts[household]
