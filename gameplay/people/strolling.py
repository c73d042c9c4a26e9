"""What a pedestrian does when nothing else calls."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from gameplay.terrain.layers import AVOIDED, BLOCKED
from replication.jit import Array

_LOOKS = 12
_LEG_M = (15, 45)
_PAUSE_CHANCE = 0.15
_HURRY = 0.5  # how much faster people walk in the heaviest rain


def appeal(costs: Array) -> Array:
    """Of ground with these costs, how good a place it is to stand: 0 for a wall or a road."""
    return np.where((costs == BLOCKED) | (costs >= AVOIDED), 0, AVOIDED - costs)


class Stroll(ow.Task, portable=True, channel="movement"):
    """Walks for ever from one stretch of pavement to another, mostly onwards."""

    speed_m_s = ow.Float(0, 20, default=1.4)

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep:
        """Pause, or pick the next stretch."""
        rain, transform = Sky.of(world).rain, entity.transform
        draws = world.rng.random((2, _LOOKS))
        is_lost = self.woken_by == "lost"
        if is_lost:
            transform.heading += math.pi * (0.5 + draws[1, 0])
        if is_lost or (self.woken_by == "arrival" and draws[0, 0] < _PAUSE_CHANCE * (1 - rain)):
            return ow.Sleep(1 + 4 * draws[1, 1])
        # Each look strays further from straight ahead than the last, and the first best one wins.
        turns = (draws[0] - 0.5) * np.linspace(0.5, math.tau, _LOOKS) + transform.heading
        far_m = _LEG_M[0] + (_LEG_M[1] - _LEG_M[0]) * draws[1]
        x, y = transform.x + far_m * np.cos(turns), transform.y + far_m * np.sin(turns)
        is_inside = (x > 0) & (y > 0) & (x < world.size_m[0]) & (y < world.size_m[1])
        scores = appeal(Terrain.of(world).read("walk", x, y)) * is_inside
        best = scores.argmax()
        if not scores[best]:
            return ow.Sleep(1 + draws[1, 1])
        self.move_to((x[best], y[best]), speed_m_s=self.speed_m_s * (1 + _HURRY * rain))
        return ow.Sleep(arrival=True)


class GoIndoors(ow.Task, channel="movement", priority=5):
    """Walks to a door, and is gone."""

    x = ow.Float(-1e7, 1e7)
    y = ow.Float(-1e7, 1e7)

    def update_authority(self, entity: Any, world: Any) -> ow.Task | None:
        """Set out, or go in."""
        if self.woken_by is None:
            return ow.GoTo((self.x, self.y), within_m=0.5)
        if self.woken_by.status == "done":
            world.despawn(entity)
        return None
