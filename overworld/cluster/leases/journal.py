"""Making a shard's estate durable: write a record, then commit it by a write of the lease."""

import enum
import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from overworld.cluster.brokers.broker import MAX_VALUE_BYTES
from overworld.cluster.brokers.chores import Chore, patiently
from overworld.cluster.brokers.packing import Packet
from overworld.cluster.leases.estate import IN_AN_OBJECT, IN_PLACE, records_of
from overworld.cluster.leases.lease import Lease

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

RENEWALS_PER_LEASE = 4
_MOST_RECORDS = 64  # then one stands for them all


class Step(enum.Enum):
    """Of a hand-off. The first three are its sender's, and the others its receiver's."""

    FROZEN = enum.auto()
    TRANSFERRED = enum.auto()
    COMMITTED = enum.auto()
    ACTIVATED = enum.auto()
    SETTLED = enum.auto()  # the receiver has committed it too, so the sender may forget it


class Journal:
    def __init__(self, shard: "Shard") -> None:
        self.lease: Lease | None = None  # as last written
        self.committed_s = -math.inf  # the moment that it holds
        self._shard = shard
        self._is_writing = self._is_hurried = False
        self._first = self._last = self._writes = 0
        self._objects: list[str] = []  # that hold records
        self._waiting: list[Callable[[], None]] = []
        self._told_s = -math.inf

    @property
    def is_writing(self) -> bool:
        return self._is_writing

    def hurry(self, then: Callable[[], None] | None = None) -> None:
        """Commit at the next poll, and not only with the next renewal."""
        self._is_hurried = True
        if then is not None:
            self._waiting.append(then)

    def later(self, then: Callable[[], None]) -> None:
        """Call `then` once all that has happened so far is committed."""
        self._waiting.append(then)

    def poll(self) -> None:
        shard = self._shard
        is_due = shard.now_s() - shard.tenure.written_s >= shard.terms.lease_s / RENEWALS_PER_LEASE
        is_over = self.lease is not None and self.lease.has_stopped
        if (self._is_hurried or is_due) and not (self._is_writing or is_over):
            self._is_writing = True
            shard.chores.start(self._commit())

    def _commit(self) -> Chore[None]:
        shard, first, objects = self._shard, self._first, self._objects
        waiting, self._waiting, self._is_hurried = self._waiting, [], False
        cut_s = shard.now_s()
        shard.keeping.note_changes()
        parcels, has_party = shard.couriers.seal()
        is_whole = not first or self._last - first >= _MOST_RECORDS
        if (record := shard.estate.cut(is_whole=is_whole)) is not None:
            self._last += 1
            if is_whole:
                self._first, self._objects = self._last, []
        self._writes += 1
        lease = replace(shard.describe(), first=self._first, last=self._last, writes=self._writes)
        if record is not None:
            yield from self._write(record)
        if has_party:
            shard.on_step(Step.TRANSFERRED)
        yield from shard.tenure.write(lease)
        self.committed_s = cut_s
        if has_party:
            shard.on_step(Step.COMMITTED)
        shard.couriers.release(parcels)
        self._tell(lease)
        for then in waiting:
            then()
        if first and first != self._first:
            shard.chores.start(shard.discard(records_of(shard.number, first), objects))
        self._is_writing = False
        self.poll()

    def _write(self, record: bytes) -> Chore[None]:
        broker, number = self._shard.broker, self._shard.number
        value = IN_PLACE + record
        if len(value) > MAX_VALUE_BYTES:
            self._objects.append(name := f"record-{number}-{self._last}")
            yield from patiently(lambda: broker.put_object(name, lambda: record))
            value = IN_AN_OBJECT + name.encode()
        key = f"{records_of(number, self._first)}.{self._last}"
        yield from patiently(lambda: broker.put(key, value))

    def _tell(self, lease: Lease) -> None:
        shard, before, self.lease = self._shard, self.lease, lease
        shard.members.note(lease, shard.tenure.revision)
        is_news = before is None or _headlines(before) != _headlines(lease) or lease.is_draining
        if is_news or shard.now_s() - self._told_s >= lease.lease_s / RENEWALS_PER_LEASE / 2:
            self._told_s = shard.now_s()
            shard.send(None, Packet.LEASE, lease.pack(), shard.tenure.revision)


def _headlines(lease: Lease) -> object:
    return lease.stands_for, lease.cells, lease.plan, lease.is_ready, lease.has_stopped
