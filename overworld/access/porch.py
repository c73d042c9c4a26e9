"""What is settled before a link has said hello: its address, that address's caps, and its page."""

from collections.abc import Callable
from dataclasses import dataclass

from websockets.datastructures import Headers

from netcore.closing import CloseCode, PeerFault
from netcore.limits import Limits
from overworld.access.addresses import (
    Address,
    Network,
    behind,
    household_of,
    is_among,
    parse_address,
    parse_network,
)
from overworld.access.counting import AddressCounts
from overworld.access.origins import Origins
from overworld.access.policy import Access

_PROXY_HEADERS = ("X-Forwarded-For", "Forwarded", "X-Real-IP")


@dataclass(slots=True)
class Caller:
    """One connection. In memory it has no address."""

    address: Address | None = None
    is_forwarded: bool = False
    counted_under: Network | None = None
    rank: int = 0  # how many connections its address had, with this one


class Porch:
    def __init__(
        self, access: Access, limits: Limits, now_s: Callable[[], float], *, is_private: bool
    ) -> None:
        self._limits = limits
        self._origins = Origins(access.origins, is_private=is_private)
        self._proxies = [parse_network(each) for each in access.trusted_proxies]
        self._uncapped = [parse_network(each) for each in access.uncapped]
        self._counts = AddressCounts(now_s)

    def is_shared(self, address: Address) -> bool:
        """Whether it is known to stand for many clients."""
        return is_among(address, self._uncapped) or is_among(address, self._proxies)

    def arrive(self, caller: Caller, peer_host: str) -> bool:
        """False for one so far over the cap that it is not worth an answer."""
        caller.address = parse_address(peer_host)
        self._count(caller)
        return caller.rank <= 2 * self._limits.links_per_address

    def _count(self, caller: Caller) -> None:
        if caller.address is not None and not self.is_shared(caller.address):
            caller.counted_under = household = household_of(caller.address)
            self._counts.note_opened(household)
            caller.rank = self._counts.open_at(household)

    def depart(self, caller: Caller) -> None:
        if caller.counted_under is not None:
            self._counts.note_closed(caller.counted_under)
            caller.counted_under = None

    def screen(self, caller: Caller, headers: Headers) -> None:
        """Raise PeerFault unless this HTTP request may be answered."""
        caller.is_forwarded = any(name in headers for name in _PROXY_HEADERS)
        if caller.address is not None and is_among(caller.address, self._proxies):
            hops = headers.get_all("X-Forwarded-For")
            try:
                caller.address = behind(caller.address, hops, self._proxies)
            except ValueError:
                reason = "the proxy's X-Forwarded-For does not end in an address"
                raise PeerFault(reason, CloseCode.BAD_HANDSHAKE) from None
            self._count(caller)
        if caller.rank > (most := self._limits.links_per_address):
            reason = f"this address has {most} connections open, which is the limit"
            raise PeerFault(reason, CloseCode.ADDRESS_CAPPED)
        if "Upgrade" in headers:
            self._check_origin(headers)
            if caller.counted_under is not None:
                self._charge(caller.counted_under)

    def _check_origin(self, headers: Headers) -> None:
        for origin in headers.get_all("Origin"):
            if not self._origins.allow(origin, ",".join(headers.get_all("Host"))):
                reason = f"pages from {origin[:100]!r} may not join; --origins lists those that may"
                raise PeerFault(reason, CloseCode.BAD_ORIGIN)

    def _charge(self, household: Network) -> None:
        most = self._limits.joins_per_minute
        if not self._counts.admit_attempt(household, most):
            reason = f"this address may try to join {most} times a minute"
            raise PeerFault(reason, CloseCode.ADDRESS_CAPPED)
