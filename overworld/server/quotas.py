"""How many rooms the clients at one address may create."""

from collections import Counter, deque
from collections.abc import Callable

from gameplay.engine.errors import JoinRefused
from netcore.closing import CloseCode
from netcore.limits import Limits
from overworld.access.addresses import household_of, parse_address

_MINUTE_S = 60.0


def _network_of(address: str) -> str:
    return str(household_of(parse_address(address)))


class Quotas:
    def __init__(self, limits: Limits, now_s: Callable[[], float]) -> None:
        self._limits = limits
        self._now_s = now_s
        self._creators: dict[object, str] = {}  # by room
        self._open: Counter[str] = Counter()
        self._recent: Counter[str] = Counter()
        self._attempts: deque[tuple[float, str]] = deque()

    def charge(self, address: str) -> None:
        """Count one attempt to create a room, or refuse it."""
        network, limits, now_s = _network_of(address), self._limits, self._now_s()
        while self._attempts and self._attempts[0][0] <= now_s - _MINUTE_S:
            _count_down(self._recent, self._attempts.popleft()[1])
        if self._open[network] >= limits.rooms_per_address:
            reason = f"this address has {limits.rooms_per_address} rooms open, which is the limit"
            raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, reason)
        if self._recent[network] >= limits.rooms_per_minute:
            reason = f"this address may create {limits.rooms_per_minute} rooms a minute"
            raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, reason)
        self._recent[network] += 1
        self._attempts.append((now_s, network))

    def note_opened(self, room: object, address: str) -> None:
        network = self._creators[room] = _network_of(address)
        self._open[network] += 1

    def note_closed(self, room: object) -> None:
        if (network := self._creators.pop(room, None)) is not None:
            _count_down(self._open, network)


def _count_down(counts: Counter[str], key: str) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]
