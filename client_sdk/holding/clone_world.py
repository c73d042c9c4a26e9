"""The world as portable systems, handlers and tasks see it on a client."""

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from gameplay.engine.stages import Stage
from gameplay.engine.world import World
from replication.authority.roles import NotAuthority, refuse_write
from replication.netobjects.entity import Entity
from replication.netobjects.scene import Scene
from replication.netobjects.selection import Selection
from replication.netobjects.store import Store
from replication.synctree.records import Message
from replication.synctree.table import Table

if TYPE_CHECKING:
    from client_sdk.holding.holder import Holder


def _server_only(name: str) -> Any:
    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        raise NotAuthority(
            f"world.{name} works only on the server, and this is a client. "
            "Use it in code that is not portable, or ask for it with a command."
        )

    return refuse


class CloneWorld(World):
    """It can read what is in scope, and change only the entities that this client holds."""

    def __init__(self, holder: "Holder", store: Store, name: str, tunables: Any) -> None:
        Scene.__init__(self, store)
        self.name = name
        self.seed = 0
        self.rng = np.random.default_rng(self.seed)
        self.tunables = tunables
        self._holder = holder
        self._resources = {}

    spawn, spawn_many, despawn = map(_server_only, ("spawn", "spawn_many", "despawn"))
    store, restore, emit, submit = map(_server_only, ("store", "restore", "emit", "submit"))
    set_timer, cancel_timer = map(_server_only, ("set_timer", "cancel_timer"))
    hand_over, attach, detach = map(_server_only, ("hand_over", "attach", "detach"))
    sessions: Any = property(_server_only("sessions"))
    stage: Any = property(lambda _self: Stage.RUNNING, _server_only("stage"))

    @property
    def tick(self) -> int:
        return self._holder.tick

    @property
    def time_s(self) -> float:
        return self._holder.running_ticks / self.tick_hz

    def _owned(self, table: Table) -> Selection[Any]:
        return Selection(self._store, table, self._store.living_rows(table, table.owned))

    def send(self, entity: Entity, message: Message) -> None:
        self._store.check_member(entity)
        if not entity.is_authority:
            raise refuse_write(f"{entity.type_name} {entity.id}", entity._roles())
        if type(message) in self._holder.game._server_messages:
            raise NotAuthority(f"{message.type_name} has a handler that is not portable")
        self._holder.dispatch.add(message, entity)
