"""Carrying out the moves of one world's walkers."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.navigation.crowd_kernels import BODY, BUCKETS, NOBODY, enlist
from gameplay.navigation.searching import land_of
from gameplay.navigation.stride_kernels import (
    ARRIVED,
    END,
    FAILED,
    HEADING,
    IS_ON,
    STAYED,
    X,
    Y,
    Z,
    stride,
)
from gameplay.navigation.trip import WAITING, WALKING
from gameplay.navigation.trips import WalkerTrips
from gameplay.navigation.walker import Walker
from gameplay.population.census import game_tick
from gameplay.population.kit import Population
from gameplay.population.presence import AMBIENT, Presence
from gameplay.terrain.ground import Ground
from replication.jit import Array, plain

_KEEP_TICKS = 10


class Walking:
    def __init__(self, world: ow.World, ground: Ground, *, is_level: bool) -> None:
        self._world, self._ground, self._is_level = world, ground, is_level
        self._land = land_of(ground, world.size_m)
        self._trips = world.resource(WalkerTrips)
        self._heads, self._bodies = np.zeros(BUCKETS, np.int64), np.zeros(0, BODY)
        self._crowd_tick = -1

    def _gather_crowd(self) -> None:
        """All walkers as they stand before any moves, clones and idlers too."""
        groups = self._world.having(Walker, ow.Transform, clones=True)
        if (count := sum(map(len, groups))) > len(self._bodies):
            self._bodies = np.zeros(2 * count, BODY)
        self._heads.fill(NOBODY)
        first = 0
        for group in filter(len, groups):
            transform = group.transform
            columns = transform.x, transform.y, transform.z, group.node(Walker).radius_m
            enlist(
                self._heads, self._bodies, first, plain(group.ids, np.int64), *map(plain, columns)
            )
            first += len(group)

    def move(self, walkers: ow.Selection[Any], moves: Any) -> None:
        world, transform, tick = self._world, walkers.transform, game_tick(self._world)
        if self._crowd_tick != world.tick:
            self._crowd_tick = world.tick
            self._gather_crowd()
        x, y, z, heading = transform.x, transform.y, transform.z, transform.heading
        walker = walkers.node(Walker)
        table = np.array(
            [
                *(x, y, z, heading, walker.radius_m, walker.is_on),
                Population.of(world).due(walkers),
                *(moves.mode, moves.x, moves.y, moves.has_target, moves.speed_m_s, moves.range_m),
                *(moves.dt_s, moves.mode),
            ]
        )
        slots = self._trips.slots_of(walkers)
        stride(
            self._land, self._is_level, self._heads, self._bodies, self._trips.records, slots,
            table, tick, 1 / world.tick_hz,
        )  # fmt: skip
        rows = np.flatnonzero(table[END] != STAYED)
        to_x, to_y, floor = table[X, rows], table[Y, rows], table[Z, rows]
        to_x, to_y = np.clip(to_x, 0, world.size_m[0]), np.clip(to_y, 0, world.size_m[1])
        if not self._is_level:
            on_land = table[IS_ON, rows] != 0
            heights = np.where(floor < 0, self._ground.height(to_x, to_y), floor)
            z[rows[on_land]] = heights[on_land]
            self._queue_the_spent(slots[rows], tick)
            if tick % _KEEP_TICKS == 0:
                self._keep_tiles(walkers, moves, slots)
        x[rows], y[rows], heading[rows] = to_x, to_y, table[HEADING, rows]
        moves.arrived[table[END] == ARRIVED] = True
        moves.lost[table[END] == FAILED] = True

    def _queue_the_spent(self, slots: Array, tick: int) -> None:
        """Now, or one who is unseen would spend its next turn on asking."""
        trips = self._trips.records
        slots = slots[trips["is_partial"][slots]]
        is_spent = trips["next"][slots] >= trips["count"][slots]
        slots = slots[is_spent & (trips["state"][slots] == WALKING)]
        trips["state"][slots] = WAITING
        trips["asked_tick"][slots] = trips["ticket"][slots] = tick

    def _keep_tiles(self, walkers: ow.Selection[Any], moves: Any, slots: Array) -> None:
        """An ambient walker holds land in memory only once it is on a long trip."""
        is_keeping = moves.mode != 0
        if walkers.has_node(Presence):
            is_far = self._trips.records["is_far"][slots]
            is_keeping &= is_far | (np.asarray(walkers.node(Presence).origin) != AMBIENT)
        if is_keeping.any():
            self._ground.keep(walkers.transform.x[is_keeping], walkers.transform.y[is_keeping])
