"""The cluster's shards, as one of them knows them."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from overworld.cluster.brokers.chores import Chore, patiently
from overworld.cluster.brokers.packing import Packet
from overworld.cluster.charter import MAX_SHARDS, ClusterError
from overworld.cluster.leases.lease import LEASES, Lease, key_of

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard


@dataclass(eq=False)
class Member:
    lease: Lease
    revision: int
    changed_s: float  # when this shard first saw that revision
    heard_s: float = -math.inf
    is_examined: bool = False  # while a chore is finding out whether it is dead


class Members:
    """Each shard tells the others of its lease. The store is read only for what that may miss."""

    def __init__(self, shard: "Shard") -> None:
        self.all: dict[int, Member] = {}  # this one too, and the dead until they are inherited from
        self._shard = shard
        self._heirs: dict[int, int] = {}

    @property
    def others(self) -> list[Member]:
        return [each for number, each in self.all.items() if number != self._shard.number]

    def is_present(self, number: int) -> bool:
        """Whether a shard runs, and has been heard from lately."""
        if number == self._shard.number:
            return True
        if (member := self.all.get(number)) is None:
            return False
        lease = member.lease
        is_heard = self._shard.now_s() - member.heard_s < lease.lease_s / 2
        is_over = lease.heir or lease.has_stopped
        return is_heard and not is_over and lease.layout == self._shard.layout

    @property
    def are_all_present(self) -> bool:
        return all(map(self.is_present, self.all))

    def takers(self) -> list[Lease]:
        """Those that can be given more, the least loaded first."""
        present = (each.lease for number, each in self.all.items() if self.is_present(number))
        willing = (lease for lease in present if lease.is_ready and not lease.is_draining)
        return sorted(willing, key=lambda lease: (lease.load, lease.shard))

    def successor_of(self, number: int) -> int:
        """The shard that stands for this one now."""
        if number in self._shard.estate.stands_for:
            return self._shard.number
        while number in self._heirs:
            number = self._heirs[number]
        return number

    def note_heard(self, number: int) -> None:
        if (member := self.all.get(number)) is not None:
            member.heard_s = self._shard.now_s()

    def receive(self, sender: int, packed: bytes, revision: int) -> None:
        shard, is_new = self._shard, sender not in self.all
        self.note(lease := Lease.unpack(packed), revision)
        self.note_heard(sender)
        if lease.layout != shard.layout and sender < shard.number and not lease.has_stopped:
            raise ClusterError(
                f"the shard at {lease.url} runs a version of the game with other declarations. "
                "Stop every shard before you start the new version"
            )
        if sum(self.is_present(each) for each in self.all if each < shard.number) >= MAX_SHARDS:
            raise ClusterError(f"a cluster has at most {MAX_SHARDS} shards")
        if is_new and (own := shard.journal.lease) is not None:
            shard.send(sender, Packet.LEASE, own.pack(), self.all[shard.number].revision)

    def note(self, lease: Lease, revision: int) -> None:
        shard, member = self._shard, self.all.get(lease.shard)
        if lease.shard in self._heirs or (member is not None and revision <= member.revision):
            return
        if member is None:
            member = self.all[lease.shard] = Member(lease, revision, 0)
        member.lease, member.revision, member.changed_s = lease, revision, shard.now_s()
        for dead in lease.stands_for:
            if dead not in (lease.shard, shard.number):
                self.note_heir(dead, lease.shard)
        shard.note_lease(lease)

    def note_heir(self, dead: int, heir: int) -> None:
        self._heirs[dead] = heir
        self.all.pop(dead, None)

    def forgive(self) -> None:
        """This shard was cut off itself, so the others' silence in that time says nothing."""
        for member in self.all.values():
            member.changed_s = self._shard.now_s()

    def read(self, number: int) -> Chore[None]:
        found = yield from patiently(lambda: self._shard.broker.get(key_of(number)))
        if found is not None:
            self.note(Lease.unpack(found.value), found.revision)

    def scan(self) -> Chore[list[int]]:
        """Find the leases that nobody has told of. Returns the number of each in the store."""
        keys = yield from patiently(lambda: self._shard.broker.keys(LEASES))
        numbers = sorted(int(key.split(".")[1]) for key in keys)
        for number in numbers:
            if number not in self.all and number not in self._heirs:
                yield from self.read(number)
        return numbers

    def keep_scanning(self) -> Chore[None]:
        while True:
            yield self._shard.terms.lease_s
            numbers = yield from self.scan()
            for number in self._shard.journal.lease.stands_for if self._shard.journal.lease else ():
                if number in numbers and number != self._shard.number:  # its heir died too soon
                    yield from self._shard.inheriting.clear_away(number, [])
            for member in self.others:
                # Its lease was cleared away by an heir whose word of that has not come.
                if member.lease.shard not in numbers and not self.is_present(member.lease.shard):
                    for other in self.others:
                        yield from self.read(other.lease.shard)
