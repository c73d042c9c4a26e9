"""The world as predicted systems see it on a client."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from client_sdk.clone_world import CloneWorld, Terms
from gameplay.engine.game import Game
from replication.jit import Array
from replication.netobjects.input_columns import InputColumns
from replication.netobjects.selection import Selection
from replication.netobjects.store import Keeper, Store
from replication.synctree.table import Table

OWN_SEAT = 1


class OwnInput(Keeper):
    def __init__(self, store: Store) -> None:
        self._columns = InputColumns(store.schema.input)
        self._columns.reset(OWN_SEAT)

    def put(self, values: Mapping[str, object]) -> None:
        self._columns.put(OWN_SEAT, values)

    def input_of(self, seat: int) -> Any:
        return self._columns.record(seat)

    def input_column(self, name: str, seats: Array) -> Array:
        return self._columns.column(name, seats)


class PredictedWorld(CloneWorld):
    """It owns what this client controls. One input is run many times, so nothing is sent."""

    def __init__(self, store: Store, name: str, terms: Terms, game: Game) -> None:
        super().__init__(store, name, terms, game)
        self._rows: dict[Table, slice] = {}

    def _owned(self, table: Table) -> Selection[Any]:
        return Selection(self._store, table, self._rows.get(table, np.zeros(0, np.int64)))

    def emit(self, *_arguments: object, **_options: object) -> None:
        pass

    def send(self, *_arguments: object, **_options: object) -> None:
        pass
