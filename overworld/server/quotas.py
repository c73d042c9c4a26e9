"""How many rooms the clients at one address may create."""

from collections.abc import Callable

from gameplay.engine.errors import JoinRefused
from netcore.closing import CloseCode
from netcore.limits import Limits
from overworld.access.addresses import Network, household_of, parse_address
from overworld.access.counting import AddressCounts


class Quotas:
    def __init__(self, limits: Limits, now_s: Callable[[], float]) -> None:
        self._limits = limits
        self._creators: dict[object, Network] = {}  # by room
        self._counts = AddressCounts(now_s)

    def charge(self, address: str) -> None:
        """Count one attempt to create a room, or refuse it."""
        household, limits = household_of(parse_address(address)), self._limits
        if self._counts.open_at(household) >= limits.rooms_per_address:
            reason = f"this address has {limits.rooms_per_address} rooms open, which is the limit"
            raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, reason)
        if not self._counts.admit_attempt(household, limits.rooms_per_minute):
            reason = f"this address may create {limits.rooms_per_minute} rooms a minute"
            raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, reason)

    def note_opened(self, room: object, address: str) -> None:
        household = self._creators[room] = household_of(parse_address(address))
        self._counts.note_opened(household)

    def note_closed(self, room: object) -> None:
        if (household := self._creators.pop(room, None)) is not None:
            self._counts.note_closed(household)
