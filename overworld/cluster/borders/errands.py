"""What a game does to an entity that another shard has: a message, a new task, or its despawn."""

import enum
from collections import OrderedDict
from typing import TYPE_CHECKING, Any

from gameplay.engine.abroad import Abroad
from gameplay.engine.stages import Stage
from gameplay.engine.tasks.task import Task
from overworld.cluster.brokers.packing import Item
from overworld.cluster.checkpoints.cargo import pack_record, pack_task, unpack_record, unpack_task
from replication.authority.roles import NotAuthority
from replication.netobjects.entity import Entity
from replication.synctree.records import Record

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border

_REMEMBERED_DEPARTURES = 65_536
_MOST_HOPS = 64


class _Errand(enum.IntEnum):
    MESSAGE = 1
    TASK = 2
    DESPAWN = 3


class Errands(Abroad):
    """One that finds its entity gone on to another shard follows it."""

    def __init__(self, border: "Border") -> None:
        self._engine, self._shard = border.engine, border.shard
        self._went: OrderedDict[int, int] = OrderedDict()  # by id, the shard that it was handed to
        border.shard.couriers.handlers[Item.ERRAND] = self._run

    @property
    def is_lead(self) -> bool:
        return self._shard.is_lead

    def check_stage(self, stage: Stage) -> None:
        if stage is Stage.STOPPING:
            raise RuntimeError("a world that is split over shards cannot be closed")
        if not self.is_lead:
            raise NotAuthority("only the lead shard sets the stage; check world.is_lead first")

    def send(self, entity: Entity, message: Record) -> None:
        self._post(entity.id, _Errand.MESSAGE, pack_record(message))

    def start_task(self, entity: Entity, task: Task, channel: str, priority: int) -> None:
        self._post(entity.id, _Errand.TASK, pack_task(self._engine, task), channel, priority)

    def despawn(self, entity_id: int) -> None:
        self._post(entity_id, _Errand.DESPAWN)

    def note_departure(self, entity_id: int, to: int) -> None:
        self._went[entity_id] = to
        self._went.move_to_end(entity_id)
        if len(self._went) > _REMEMBERED_DEPARTURES:
            self._went.popitem(last=False)

    def note_arrival(self, entity_id: int) -> None:
        self._went.pop(entity_id, None)

    def _post(self, entity_id: int, *errand: object) -> None:
        if to := self._engine.store.foreign.get(entity_id) or self._went.get(entity_id):
            self._shard.couriers.post(to, Item.ERRAND, entity_id, 0, *errand)
            self._shard.host.counters["errands_sent"] += 1

    def _run(self, entity_id: int, hops: int, kind: int, *parts: Any) -> None:
        engine, shard = self._engine, self._shard
        if (entity := engine.store.get(entity_id)) is None or entity_id in engine.store.foreign:
            to = engine.store.foreign.get(entity_id) or self._went.get(entity_id)
            # Shards that both take the other to have it would pass it round for good.
            if to and hops < _MOST_HOPS:
                shard.couriers.post(to, Item.ERRAND, entity_id, hops + 1, kind, *parts)
        elif kind == _Errand.MESSAGE:
            engine.guard.call(lambda: engine.dispatch.add(unpack_record(engine, parts[0]), entity))
        elif kind == _Errand.TASK:
            engine.guard.call(engine.tasks.start, entity, unpack_task(engine, parts[0]), *parts[1:])
        else:
            engine.world.despawn(entity)
