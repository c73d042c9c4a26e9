"""Where a new pedestrian may appear: out of sight, or at a door."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.people.crowding import CELL_M
from gameplay.people.strolling import appeal
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from replication.jit import Array

UNSEEN_RATIO = 1.02
_TRIES = 8
_NEWCOMER_S = 4.0  # for so long after joining or a jump, a player may see people appear
_JUMP_M = 80
_DOOR_BEYOND_M = 35
_NEW_CELLS = 24  # whose doors are looked up in one plan
_KNOWN_CELLS = 4096


def is_out_of_the_way(world: ow.World, x: Any, y: Any) -> Array:
    """Whether a door here is far enough from every player to be used."""
    return np.asarray(Watchers.of(world).nearest(x, y)[1] > _DOOR_BEYOND_M)


class Streets(ow.SavedResource):
    def __init__(self) -> None:
        self.planned: list[tuple[float, float, bool]] = []  # where, and whether that is a door
        self.arrivals: dict[int, tuple[float, float, float]] = {}  # by session: x, y and since when
        self.doors: dict[tuple[float, float], list[tuple[float, float]]] = {}  # by a cell's centre

    def note_arrivals(self, world: ow.World) -> None:
        before, self.arrivals, watchers = self.arrivals, {}, Watchers.of(world)
        now_s, places = world.time_s, zip(watchers.x.tolist(), watchers.y.tolist(), strict=True)
        for session, (x, y) in zip(watchers.sessions, places, strict=True):
            old_x, old_y, since_s = before.get(session.id, (math.inf, math.inf, 0))
            has_jumped = math.hypot(x - old_x, y - old_y) > _JUMP_M
            self.arrivals[session.id] = x, y, now_s if has_jumped else since_s

    def is_unseen(self, world: ow.World, x: Array, y: Array) -> Array:
        """Whether these points are out of the view of all who have been where they are a while."""
        watchers, new = Watchers.of(world), (0, 0, math.inf)
        since_s = [self.arrivals.get(session.id, new)[2] for session in watchers.sessions]
        is_settled = np.less(since_s, world.time_s - _NEWCOMER_S)
        return np.asarray(watchers.beyond_view_m(x, y, is_settled * UNSEEN_RATIO) >= 0)

    def plan(self, world: ow.World, cell_x: Array, cell_y: Array) -> None:
        """Find a place for one person in each of these cells, where there is any."""
        offsets = world.rng.uniform(-CELL_M / 2, CELL_M / 2, (2, len(cell_x), _TRIES))
        x, y = cell_x[:, None] + offsets[0], cell_y[:, None] + offsets[1]
        scores = appeal(Terrain.of(world).read("walk", x, y))
        scores *= (x < world.size_m[0]) & (y < world.size_m[1])
        scores *= self.is_unseen(world, x.ravel(), y.ravel()).reshape(x.shape)
        is_placed = scores.any(1)
        best = np.flatnonzero(is_placed), scores.argmax(1)[is_placed]
        self.planned = [(*at, False) for at in zip(x[best].tolist(), y[best].tolist(), strict=True)]
        cells = list(zip(cell_x[~is_placed].tolist(), cell_y[~is_placed].tolist(), strict=True))
        if len(self.doors) > _KNOWN_CELLS:
            self.doors.clear()
        for cell in [it for it in dict.fromkeys(cells) if it not in self.doors][:_NEW_CELLS]:
            near = Terrain.of(world).points(*cell, CELL_M * 0.75, "door")
            self.doors[cell] = [(door.x, door.y) for door in near]
        for cell, lot in zip(cells, world.rng.random(len(cells)).tolist(), strict=True):
            if doors := self.doors.get(cell):
                self.planned.append((*doors[int(lot * len(doors))], True))
