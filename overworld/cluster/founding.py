"""Joining a cluster and, once in its life, starting its worlds."""

import math
from typing import TYPE_CHECKING

import numpy as np

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.spawning import Ids
from gameplay.engine.stages import Stage
from overworld.cluster.borders.border import Border
from overworld.cluster.brokers.chores import RETRY_S, Chore, patiently
from overworld.cluster.brokers.packing import Item
from overworld.cluster.charter import (
    FORMAT,
    ID_BITS,
    Charter,
    agree,
    check_game,
    take_number,
    why_whole,
)
from overworld.cluster.checkpoints.keeping import Opening
from overworld.cluster.checkpoints.reviving import SESSION_BITS
from overworld.cluster.hosting.worlds import ShardWorld

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_FOUNDED, _PLACED = ("founded", ""), ("placed", "")  # keys in the lead's estate
_EXPECTING_S = 20.0


class ShardIds(Ids):
    """Each start of a shard has a range of its own, so no write is needed to keep them apart."""

    def __init__(self, shard: int) -> None:
        self._next, self._limit = shard << ID_BITS, shard + 1 << ID_BITS

    def take(self, count: int) -> list[int]:
        if self._next + count > self._limit:
            raise LimitExceeded("this shard's entity ids are used up; restart it")
        return super().take(count)

    def reserve(self, entity_id: int) -> None:
        """It is from another range, or has been handed out."""


class Founding:
    def __init__(self, shard: "Shard") -> None:
        self._shard, self._host = shard, shard.host
        self._expects_until_s, self._has_started = math.inf, False
        shard.couriers.handlers[Item.WORLD] = self._open

    @property
    def waits_for_shards(self) -> bool:
        shard = self._shard
        if len(shard.members.takers()) >= shard.terms.expected_shards:
            self._expects_until_s = -math.inf
        return shard.now_s() < self._expects_until_s

    def join(self) -> Chore[None]:
        shard, host, terms = self._shard, self._host, self._shard.terms
        yield from check_game(shard.broker, host.game.name)
        number = shard.number = yield from take_number(shard.broker)
        shard.estate.stands_for.put(number, True)
        host.opening.use_ids(ShardIds(number))
        yield from patiently(lambda: shard.broker.listen(number, shard.receive))
        yield from shard.members.scan()
        shard.journal.poll()
        while shard.journal.lease is None:  # so that a founder always has a lease to inherit
            yield RETRY_S / 10
        why = why_whole(host.game, terms)
        proposal = Charter(
            *(FORMAT, host.game.name, number, host.seed, host.directory.new_code()),
            *(terms.cells_per_side, why is None, list(terms.worlds)),
        )
        charter = shard.charter = yield from agree(shard.broker, proposal, why)
        host.seed, host.directory.default = charter.seed, charter.worlds[0]
        self._expects_until_s = shard.now_s() + _EXPECTING_S
        if charter.is_split:
            shard.split_name = charter.worlds[0]
            shard.keeping.opening = Opening(shard.split_name, charter.code, "", _split)
            host.opening.open_world(shard.split_name, {}, {})
        shard.has_joined = True
        for member in list(shard.members.all.values()):
            shard.note_lease(member.lease)
        shard.chores.start(shard.members.keep_scanning())
        shard.journal.hurry()
        shard.poll()

    def poll(self) -> None:
        shard, border, kept = self._shard, self._shard.border, self._shard.estate.shared
        if shard.charter.founder not in shard.estate.stands_for or shard.inheriting.is_busy:
            return
        shard.is_lead = True  # only now that it has the last lead's entities
        if border is not None and _FOUNDED not in kept:
            if not self._has_started:
                self._has_started = True
                shard.chores.start(self._start_world(border))
            return
        if border is not None:
            border.begin()
        if _PLACED not in kept and not self.waits_for_shards:
            kept.put(_PLACED, True)
            takers = [lease.shard for lease in shard.members.takers()] or [shard.number]
            for index, name in enumerate(shard.charter.worlds[shard.charter.is_split :]):
                shard.couriers.post(takers[index % len(takers)], Item.WORLD, name)

    def _start_world(self, border: Border) -> Chore[None]:
        """Nothing of it is committed before its first checkpoint, so an heir would start anew."""
        shard, part = self._shard, self._shard.keeping.parts[border.world]
        border.engine.start()
        shard.keeping.pass_over_changes(part)
        yield from shard.keeping.write(part, is_last=False)
        shard.estate.shared.put(_FOUNDED, True)
        for cell in range(len(border.cells.owners)):
            shard.estate.cells.put(cell, 1)
        border.balancing.note_cells()
        self.poll()

    def _open(self, name: str) -> None:
        if name not in self._host.running():
            self._host.opening.open_world(name, {}, {})


def _split(world: ShardWorld) -> None:
    """Every shard starts with an empty part. The lead's then runs `on_start`."""
    engine, shard = world.engine, world.shard
    engine.world.rng = np.random.default_rng([engine.world.seed, shard.number])
    engine.roster.last_id = engine.timers._last_id = shard.number << SESSION_BITS
    engine.stage, world.order = Stage.LOADING, 0
    shard.border = world.border = Border(world)
