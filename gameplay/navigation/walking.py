"""Carrying out the moves of one world's walkers."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet
from gameplay.navigation.crowd_kernels import BODY, BUCKETS, NOBODY, enlist
from gameplay.navigation.searching import land_of
from gameplay.navigation.trip_kernels import TIME
from gameplay.navigation.trips import WalkerTrips
from gameplay.navigation.walker import Walker
from gameplay.navigation.walking_kernels import stride
from gameplay.parts.ticks import game_tick
from gameplay.population.presence import AMBIENT, Presence
from gameplay.terrain.ground import Ground
from replication.jit import Array

_KEEP_TICKS = 10
_SHEET = Sheet((ow.Transform, "x y z heading"), (Walker, "radius_m is_on"))


class Walking:
    def __init__(self, world: ow.World, ground: Ground, *, is_level: bool) -> None:
        self._world, self._ground, self._is_level = world, ground, is_level
        self._land, self._size_m = land_of(ground, world.size_m), tuple(map(float, world.size_m))
        self._trips = world.resource(WalkerTrips)
        self._heads, self._bodies = np.zeros(BUCKETS, np.int32), np.zeros(0, BODY)
        self._walker = np.zeros(TIME + 1)
        self._crowd_tick = -1

    def _gather_crowd(self) -> None:
        """All walkers as they stand before any moves, clones and idlers too."""
        tables, first = _SHEET.tables(self._world), 0
        if (count := sum(table.count for table, _ in tables)) > len(self._bodies):
            self._bodies = np.zeros(2 * count, BODY)
        self._heads.fill(NOBODY)
        for table, lines in tables:
            enlist(self._heads, self._bodies, first, table.ids, table.reals, lines, table.count)
            first += table.count

    def move(self, walkers: ow.Selection[Any], moves: Any) -> None:
        """`walkers` are all the owned rows of a table."""
        world, trips, table = self._world, self._trips, walkers._table
        if self._crowd_tick != world.tick:
            self._crowd_tick = world.tick
            self._gather_crowd()
        slots, tick = trips.slots_of(walkers), game_tick(world)
        stride(
            self._land, self._ground._pool, self._is_level, self._size_m[0], self._size_m[1],
            self._heads, self._bodies, trips.records, trips.states, trips.coasts, slots,
            table.cells, table.reals, _SHEET.lines(table), moves, self._walker,
            tick, 1 / world.tick_hz,
        )  # fmt: skip
        if not self._is_level and (tick + table.layout.index) % _KEEP_TICKS == 0:
            self._keep_tiles(walkers, moves, slots)

    def _keep_tiles(self, walkers: ow.Selection[Any], moves: Any, slots: Array) -> None:
        """An ambient walker holds land in memory only once it is on a long trip."""
        is_keeping = moves.mode != 0
        if walkers.has_node(Presence):
            is_far = self._trips.records["is_far"][slots]
            is_keeping &= is_far | (np.asarray(walkers.node(Presence).origin) != AMBIENT)
        if is_keeping.any():
            self._ground.keep(walkers.transform.x[is_keeping], walkers.transform.y[is_keeping])
