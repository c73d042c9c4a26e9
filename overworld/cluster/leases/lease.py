"""A shard's lease. Each write of it is a compare-and-set, so its revision fences off the past."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Self

from overworld.cluster.brokers.broker import Broker, Conflict, Unavailable
from overworld.cluster.brokers.chores import RETRY_S, Chore, patiently
from overworld.cluster.brokers.packing import pack, unpack_frozen

LEASES = "lease"
_USABLE_SHARE = 0.8  # the rest is for a tick that has begun, and for clocks that differ in rate

Channel = tuple[int, int]  # the shard that first sent on it, and the one that it was for


class Fenced(Exception):
    """Another shard has taken this one for dead, and has all that it had."""


@dataclass(frozen=True, kw_only=True)
class Lease:
    shard: int
    url: str
    layout: str
    lease_s: float
    writes: int = 0  # so that no two are the same

    # What it has committed: these records of its journal, and in short what they come to
    first: int = 0
    last: int = 0
    stands_for: tuple[int, ...] = ()  # itself, and the shards that it has inherited from
    cells: dict[int, int] = field(default_factory=dict)  # and how often each has changed hands
    received: dict[Channel, int] = field(default_factory=dict)

    # What it tells the others
    players: int = 0
    load: int = 0
    cell_loads: dict[int, int] = field(default_factory=dict)
    plan: tuple[int, ...] = ()  # from the lead: by cell, the shard that should have it
    shared_version: int = 0
    is_ready: bool = False
    is_draining: bool = False

    has_stopped: bool = False  # cleanly, so that nobody need wait for it to run out
    heir: int = 0  # written by that shard

    def pack(self) -> bytes:
        return pack([getattr(self, name) for name in _NAMES])

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        return cls(**dict(zip(_NAMES, unpack_frozen(data), strict=True)))


_NAMES = [each.name for each in fields(Lease)]


def key_of(shard: int) -> str:
    return f"{LEASES}.{shard}.held"


class Tenure:
    """A shard's hold on its own lease."""

    def __init__(self, broker: Broker, now_s: Callable[[], float]) -> None:
        self.revision = 0
        self.written_s = -math.inf
        self.good_until_s = -math.inf
        self._broker = broker
        self._now_s = now_s

    def write(self, lease: Lease) -> Chore[None]:
        """Raises Fenced. It tries the same bytes until it knows whether they were written."""
        broker, key, data = self._broker, key_of(lease.shard), lease.pack()
        # Nobody can have seen this write before now, so nobody counts its time from earlier.
        began_s = self._now_s()
        while True:
            try:
                self.revision = yield broker.put(key, data, self.revision)
                break
            except (Conflict, Unavailable):
                found = yield from patiently(lambda: broker.get(key))
            if found is not None and found.value == data:
                self.revision = found.revision
                break
            if self.revision if found is None else found.revision > self.revision:
                raise Fenced
            yield RETRY_S
        self.written_s, self.good_until_s = began_s, began_s + _USABLE_SHARE * lease.lease_s
