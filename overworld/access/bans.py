"""Who is banned, and until when."""

import ipaddress
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from gameplay.engine.login import check_account
from netcore.handshake import check_line
from overworld.access.addresses import Address, Network, household_of, parse_network

MAX_BANS = 10_000
MAX_REASON_CHARS = 200

Subject = str | Network  # an account, or addresses


@dataclass(frozen=True)
class Ban:
    """A ban on an `account` or on an `address`, which is a network such as `192.0.2.7/32`.

    `until` is a Unix time, or None for a ban that never ends.
    """

    account: str | None
    address: str | None
    reason: str
    until: float | None


def subjects_of(account: str | None, address: str | None) -> list[Subject]:
    subjects: list[Subject] = [] if account is None else [check_account(account)]
    if address is not None:
        network = parse_network(address)
        subjects.append(network if "/" in address else household_of(network.network_address))
    if not subjects:
        raise ValueError("a ban is on an account or an address; give one")
    return subjects


def ban_on(subject: Subject, reason: str, until: float | None) -> Ban:
    if not isinstance(reason, str):
        raise ValueError(f"a reason is text, not {reason!r}")
    check_line(reason, "a reason", 0, MAX_REASON_CHARS)
    if isinstance(subject, str):
        return Ban(subject, None, reason, until)
    return Ban(None, str(subject), reason, until)


def notice_of(ban: Ban) -> str:
    """What the banned player is told."""
    until = ban.until and f" until {datetime.fromtimestamp(ban.until, UTC):%Y-%m-%d %H:%M} UTC"
    return f"banned{until or ''}" + (ban.reason and f": {ban.reason}")


class Bans:
    """`on_change` is given the whole list each time that it changes."""

    def __init__(self, wall_s: Callable[[], float], bans: Iterable[Ban] = ()) -> None:
        self.on_change: Callable[[list[Ban]], None] = lambda _: None
        self._wall_s = wall_s
        self._bans: dict[Subject, Ban] = {}
        self._prefixes: set[tuple[int, int]] = set()  # IP version and length, to look each up
        for ban in bans:
            self._put(subjects_of(ban.account, ban.address)[0], ban)

    def current(self) -> list[Ban]:
        now_s = self._wall_s()
        for subject in [each for each, ban in self._bans.items() if _has_ended(ban, now_s)]:
            del self._bans[subject]
        return list(self._bans.values())

    def add(self, subjects: list[Subject], reason: str, seconds: float | None) -> None:
        until = None if seconds is None else self._wall_s() + seconds
        bans = {subject: ban_on(subject, reason, until) for subject in subjects}
        if len(self.current()) + sum(subject not in self._bans for subject in bans) > MAX_BANS:
            raise ValueError(f"a server keeps at most {MAX_BANS:,} bans; lift some first")
        for subject, ban in bans.items():
            self._put(subject, ban)
        self.on_change(list(self._bans.values()))

    def _put(self, subject: Subject, ban: Ban) -> None:
        self._bans[subject] = ban
        if not isinstance(subject, str):
            self._prefixes.add((subject.version, subject.prefixlen))

    def remove(self, subjects: list[Subject]) -> bool:
        self.current()
        if lifted := [self._bans.pop(subject) for subject in subjects if subject in self._bans]:
            self.on_change(list(self._bans.values()))
        return bool(lifted)

    def find(self, account: str | None, address: Address | None) -> Ban | None:
        subjects: list[Subject] = [] if account is None else [account]
        for version, bits in self._prefixes:
            if address is not None and address.version == version:
                subjects.append(ipaddress.ip_network((address, bits), strict=False))
        found = (ban for ban in map(self._bans.get, subjects) if ban is not None)
        return next((ban for ban in found if not _has_ended(ban, self._wall_s())), None)


def _has_ended(ban: Ban, now_s: float) -> bool:
    return ban.until is not None and ban.until <= now_s
