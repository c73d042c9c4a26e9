"""The world as portable systems, handlers and tasks see it on a client."""

from typing import Any

from client_sdk.clone_world import CloneWorld, Terms
from gameplay.engine.dispatch import Dispatch
from gameplay.engine.game import Game
from replication.authority.roles import NotAuthority, refuse_write
from replication.netobjects.entity import Entity
from replication.netobjects.selection import Selection
from replication.netobjects.store import Store
from replication.synctree.records import Message
from replication.synctree.table import Table


class HeldWorld(CloneWorld):
    """It can change only the entities that this client holds."""

    def __init__(
        self, store: Store, name: str, terms: Terms, game: Game, dispatch: Dispatch
    ) -> None:
        super().__init__(store, name, terms, game)
        self._dispatch = dispatch

    def _owned(self, table: Table) -> Selection[Any]:
        return Selection(self._store, table, self._store.living_rows(table, table.owned))

    def send(self, entity: Entity, message: Message) -> None:
        self._store.check_member(entity)
        if not entity.is_authority:
            raise refuse_write(f"{entity.type_name} {entity.id}", entity._roles())
        if type(message) in self._game._server_messages:
            raise NotAuthority(f"{message.type_name} has a handler that is not portable")
        self._dispatch.add(message, entity)
