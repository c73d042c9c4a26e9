"""Fail-over: noticing that a lease has run out, sealing it, and taking on all that it left."""

import contextlib
import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from overworld.cluster.brokers.broker import Conflict, Unavailable
from overworld.cluster.brokers.chores import Chore
from overworld.cluster.charter import ClusterError
from overworld.cluster.checkpoints.reviving import revive
from overworld.cluster.leases.estate import read_estate, records_of
from overworld.cluster.leases.lease import LEASES, key_of
from overworld.cluster.leases.members import Member

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

log = logging.getLogger("overworld.cluster")

_SUSPECT_AFTER = 0.4  # of a lease's length
_TURN_S = 0.5  # for each shard that is less loaded, and so should be the heir


class Inheriting:
    def __init__(self, shard: "Shard") -> None:
        self.is_busy = False
        self._shard = shard

    def poll(self) -> None:
        shard = self._shard
        for member in shard.members.others:
            lease = member.lease
            if lease.shard in shard.estate.stands_for or member.is_examined:
                continue
            if lease.heir in shard.estate.stands_for:
                if not self.is_busy:
                    self.is_busy = True
                    shard.chores.start(self._inherit(member))
            elif not (lease.heir or shard.draining.has_begun):
                silent_s = shard.now_s() - member.changed_s
                if lease.has_stopped or silent_s >= _SUSPECT_AFTER * lease.lease_s:
                    member.is_examined = True
                    shard.chores.start(self._examine(member))

    def _examine(self, member: Member) -> Chore[None]:
        shard, number = self._shard, member.lease.shard
        yield from shard.members.read(number)
        lease, ranked = member.lease, [each.shard for each in shard.members.takers()]
        turn = ranked.index(shard.number) if shard.number in ranked else len(ranked)
        wait_s = (0 if lease.has_stopped else lease.lease_s) + turn * _TURN_S
        is_dead = shard.now_s() - member.changed_s >= wait_s and not lease.heir
        if is_dead and shard.may_act and not shard.draining.has_begun:
            sealed = replace(lease, heir=shard.number).pack()
            with contextlib.suppress(Conflict, Unavailable):
                yield shard.broker.put(key_of(number), sealed, member.revision)
            yield from shard.members.read(number)
        if not member.lease.heir:
            yield lease.lease_s / 16
        member.is_examined = False
        if shard.may_act:
            self.poll()

    def _inherit(self, member: Member) -> Chore[None]:
        shard, lease = self._shard, member.lease
        estate, objects = yield from read_estate(shard.broker, lease)
        if lease.layout != shard.layout and (estate.deltas or estate.outbox):
            raise ClusterError(
                f"shard {lease.shard} ran a version of the game with other declarations, and did "
                "not stop cleanly. Start that version once, and stop it"
            )
        if not lease.has_stopped:
            log.warning("Shard %d at %s is dead, and this one takes over.", lease.shard, lease.url)
        # It may have taken in parcels that it never committed, and which will now come again.
        for number in estate.stands_for:
            estate.stands_for[number] &= lease.has_stopped
        estate.stands_for.setdefault(lease.shard, False)
        shard.estate.absorb(estate)
        shard.keeping.dormant.update(dict.fromkeys(estate.parts))
        shard.note_inherited()
        shard.journal.hurry(lambda: shard.chores.start(self.clear_away(lease.shard, objects)))
        for key in list(estate.parts):
            yield from revive(shard, key, is_exact=lease.has_stopped)
        shard.host.counters["shards_inherited"] += 1
        self.is_busy = False
        shard.journal.hurry()
        shard.poll()

    def clear_away(self, number: int, objects: list[str]) -> Chore[None]:
        yield from self._shard.discard(records_of(number), objects)
        yield from self._shard.discard(f"{LEASES}.{number}", [])
