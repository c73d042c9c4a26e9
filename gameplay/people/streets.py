"""Where a new pedestrian may appear: out of sight, or at a door."""

import itertools
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.people.crowding import CELL_M
from gameplay.people.strolling import appeal
from gameplay.senses.watchers import NEAR_M, Watchers
from gameplay.terrain.kit import Terrain
from replication.jit import Array

UNSEEN_RATIO = 1.02
_TRIES = 8
_NEW_CELLS = 2  # whose doors are looked up in one tick
_KNOWN_CELLS = 4096


def is_out_of_the_way(world: ow.World, x: Any, y: Any) -> Array:
    """Whether a door here is far enough from every player to be used."""
    return np.asarray(Watchers.of(world).nearest(x, y)[1] > NEAR_M)


def is_unseen(world: ow.World, x: Any, y: Any) -> Array:
    return Watchers.of(world)._is_unnoticed(x, y, UNSEEN_RATIO)


def places_in(world: ow.World, cell_x: Array, cell_y: Array) -> tuple[Array, Array, Array]:
    """Which of these cells have a place out of sight for one person, and the x and y of those."""
    offsets = world.rng.uniform(-CELL_M / 2, CELL_M / 2, (2, len(cell_x), _TRIES))
    x, y = cell_x[:, None] + offsets[0], cell_y[:, None] + offsets[1]
    scores = appeal(Terrain.of(world).read("walk", x, y))
    scores *= (x < world.size_m[0]) & (y < world.size_m[1])
    scores *= is_unseen(world, x, y).reshape(x.shape)
    is_placed = np.asarray(scores.any(1))
    best = np.flatnonzero(is_placed), scores.argmax(1)[is_placed]
    return is_placed, x[best], y[best]


class Streets(ow.SavedResource):
    def __init__(self) -> None:
        self.planned: list[tuple[float, float, bool]] = []  # where, and whether that is a door
        self.in_view: list[tuple[float, float]] = []  # for each who needs a door, a cell's centre
        self.leaving: list[int] = []  # ids
        self.doors: dict[tuple[float, float], list[tuple[float, float]]] = {}  # by a cell's centre

    def plan(self, world: ow.World, cell_x: Array, cell_y: Array) -> None:
        """Find a place for one person in each of these cells, where there is any."""
        is_placed, x, y = places_in(world, cell_x, cell_y)
        self.planned = [(*at, False) for at in zip(x.tolist(), y.tolist(), strict=True)]
        self.in_view = list(
            zip(cell_x[~is_placed].tolist(), cell_y[~is_placed].tolist(), strict=True)
        )

    def find_doors(self, world: ow.World) -> None:
        """Plan those who can only come out of a door, as far as their cells' doors are known."""
        if len(self.doors) > _KNOWN_CELLS:
            self.doors.clear()
        for cell in [it for it in dict.fromkeys(self.in_view) if it not in self.doors][:_NEW_CELLS]:
            near = Terrain.of(world).points(*cell, CELL_M * 0.75, "door")
            self.doors[cell] = [(door.x, door.y) for door in near]
        cells = [cell for cell in self.in_view if cell in self.doors]
        self.in_view = [cell for cell in self.in_view if cell not in self.doors]
        lots = zip(map(self.doors.get, cells), world.rng.random(len(cells)).tolist(), strict=True)
        if doors := [near[int(lot * len(near))] for near, lot in lots if near]:
            is_fine = is_out_of_the_way(world, *np.transpose(doors))
            self.planned += [(*door, True) for door in itertools.compress(doors, is_fine)]
