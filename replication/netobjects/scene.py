"""Reading a world: what the server's World and a client's Mirror have in common."""

import math
import numbers
from typing import Any, TypeVar, overload

import numpy as np

from replication.jit import Array
from replication.netobjects.entity import Entity, ground_point
from replication.netobjects.grid_kernels import find_within
from replication.netobjects.pairs import Pairs, ground_columns
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.selection import Selection
from replication.netobjects.store import Store
from replication.synctree.table import Table

E = TypeVar("E", bound=Entity)
F = TypeVar("F", bound=Entity)

Among = type[E] | Selection[E] | str
Place = Entity | tuple[float, ...] | list[float] | Array


def distance_of(metres: Any, name: str) -> float:
    if not isinstance(metres, (float, int, numbers.Real)) or not float(metres) >= 0:
        raise ValueError(f"{name} must be a distance of 0 or more, not {metres!r}")
    return float(metres)


class Scene:
    """Entities by id, by type and by place. A type is its class or its name.

    Queries measure along the ground, and read positions as they are at the moment of the call.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def size_m(self) -> tuple[float, float]:
        """How far x and y reach."""
        return self._store.schema.size_m

    @property
    def tick_hz(self) -> float:
        """Ticks a second."""
        return self._store.schema.tick_hz

    @property
    def state(self) -> Any:
        """The world's own node, as declared with `Game(state=...)`."""
        if STATE_TYPE not in self._store.schema.entities:
            raise LookupError("This game has no state. Declare it with Game(state=SomeNode).")
        table = self._store.table_of(STATE_TYPE)
        return self._store.handle(table, 0).state if table.count else None

    @property
    def entity_count(self) -> int:
        """How many entities are here."""
        store = self._store
        living = sum(t.count for t in store.tables if t.layout.name != STATE_TYPE)
        return living - sum(map(len, store.dying.values()))

    def get(self, entity_id: int) -> Any:
        """The entity with this id, or None."""
        if not isinstance(entity_id, (int, np.integer)):
            raise TypeError(f"get takes an entity's id, not {entity_id!r}")
        entity = self._store.get(entity_id)
        return None if entity is None or entity._table.layout.name == STATE_TYPE else entity

    @overload
    def all(self, entity_type: type[E]) -> Selection[E]: ...
    @overload
    def all(self, entity_type: str) -> Selection[Any]: ...
    def all(self, entity_type: type[E] | str) -> Selection[E]:
        """Every entity of a type, clones included."""
        return self._all(self._store.table_of(entity_type))

    def _all(self, table: Table) -> Selection[Any]:
        rows = self._store.living_rows(table, table.count)
        return self._in_sight(Selection(self._store, table, rows))

    def within(self, among: Among[E], *, of: Place, radius_m: float) -> Selection[E]:
        """Those within `radius_m` of a point, or of an entity other than themselves."""
        selection = self._select(among)
        rows, _ = self._search(selection, of, "of", distance_of(radius_m, "radius_m"))
        return Selection(self._store, selection._table, rows)

    def nearest(self, among: Among[E], *, to: Place, within_m: float = math.inf) -> Any:
        """The one nearest to a point, or to an entity other than itself. None if there is none."""
        selection = self._select(among)
        _, row = self._search(selection, to, "to", distance_of(within_m, "within_m"))
        return None if row < 0 else self._store.handle(selection._table, row)

    def pairs(self, first: Among[E], second: Among[F], *, within_m: float) -> Pairs[E, F]:
        """Every pair within `within_m` of each other, once. No entity is paired with itself."""
        return Pairs(self._select(first), self._select(second), distance_of(within_m, "within_m"))

    def _select(self, among: Among[E]) -> Selection[E]:
        if not isinstance(among, Selection):
            return self.all(among)
        return self._in_sight(self._member(among))

    def _member(self, selection: Selection[E]) -> Selection[E]:
        if selection._store is not self._store:
            raise ValueError(f"{selection!r} is from another world")
        return selection

    def _in_sight(self, selection: Selection[E]) -> Selection[E]:
        """What queries may find of a selection."""
        return selection

    def _search(
        self, among: Selection[Any], place: Place, what: str, radius_m: float
    ) -> tuple[Array, int]:
        x, y = ground_point(place, what)
        is_among = isinstance(place, Entity) and place._table is among._table
        but = place._find_row() if isinstance(place, Entity) and is_among else -1
        rows = among._row_array()
        found = np.empty(len(rows), np.int64)
        xs, ys = ground_columns(among._table)
        count, nearest = find_within(xs, ys, rows, x, y, radius_m, but, found)
        return found[:count].copy(), nearest
