"""The triggers that go by distance: a nearer client, and a holder that is out of range."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from replication.authority.migration import Migration
from replication.jit import Array
from replication.netobjects.nearest_kernels import find_takers
from replication.netobjects.structs import ALIVE, NO_SEAT

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine

# A client takes an entity from another only when it is this much nearer, or two would trade it.
NEARER_RATIO = 0.7
NEARER_M = 2.0


class Ranging:
    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        schema = engine.store.schema
        policies = [cls._migration for cls in schema.classes]
        self._is_nearest = np.array([p is Migration.NEAREST for p in policies], np.bool_)
        self._is_placed = np.array([layout.is_placed for layout in schema.layouts], np.bool_)

    def _distances_m(self, slots: Array) -> Array:
        """From each of these slots to its holder."""
        seats = self._engine.seats.records[slots["holder"]]
        metres = np.hypot(slots["x"] - seats["x"], slots["y"] - seats["y"])
        return np.where(self._is_placed[slots["type"]] & seats["has_viewpoint"], metres, 0.0)

    def out_of_range(self) -> Iterator[tuple[int, bool]]:
        """The id of each lent entity that is too far from its holder, or that a rule hides from it
        (and then True).
        """
        engine = self._engine
        slots = engine.store.slots[: engine.store.slots_used]
        slots = slots[slots["holder"] != NO_SEAT]
        seats = engine.seats.records[slots["holder"]]
        is_far = self._distances_m(slots) > seats["view_m"] * engine.replicator.rules.leave_ratio
        is_hidden = slots["hidden"] | ((slots["team"] != 0) & (slots["team"] != seats["team"]))
        is_hidden &= slots["seat"] != slots["holder"]
        found = is_far | is_hidden
        return zip(slots["id"][found].tolist(), is_hidden[found].tolist(), strict=True)

    def nearer_takers(self, seats_with_room: list[int]) -> Iterator[tuple[int, int]]:
        """(id, seat) for each entity that one of these seats should have, the nearest first."""
        engine, store = self._engine, self._engine.store
        if not (seats_with_room and self._is_nearest.any()):
            return iter(())
        takers, distances_m = np.empty(store.slots_used, np.int64), np.empty(store.slots_used)
        seats = np.array(seats_with_room, np.int64)
        scopes = engine.replicator.scopes()
        find_takers(scopes, seats, self._is_nearest, self._is_placed, takers, distances_m)
        for table in store.tables:
            if self._is_nearest[table.layout.index] and table.count:
                takers[table.slots[: table.count][engine.tasks.needs_server(table)]] = NO_SEAT
        found = np.flatnonzero(takers)
        slots = store.slots[found]
        is_nearer = distances_m[found] < NEARER_RATIO * self._distances_m(slots) - NEARER_M
        found = found[(slots["state"] == ALIVE) & ((slots["holder"] == NO_SEAT) | is_nearer)]
        found = found[np.argsort(distances_m[found], kind="stable")]
        return zip(store.slots["id"][found].tolist(), takers[found].tolist(), strict=True)
