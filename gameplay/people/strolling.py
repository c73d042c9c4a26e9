"""What a pedestrian does when nothing else calls."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from gameplay.terrain.layers import AVOIDED, BLOCKED, PAVED
from replication.jit import Array

_LOOKS = 12
_SPREADS = np.linspace(0.5, math.tau, _LOOKS).tolist()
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
        turns, lengths = world.rng.random((2, _LOOKS)).tolist()
        is_lost = self.woken_by == "lost"
        if is_lost:
            transform.heading += math.pi * (0.5 + lengths[0])
        if is_lost or (self.woken_by == "arrival" and turns[0] < _PAUSE_CHANCE * (1 - rain)):
            return ow.Sleep(1 + 4 * lengths[1])
        if (spot := _next_stretch(world, transform, turns, lengths)) is None:
            return ow.Sleep(1 + lengths[1])
        self.move_to(spot, speed_m_s=self.speed_m_s * (1 + _HURRY * rain))
        return ow.Sleep(arrival=True)


def _next_stretch(
    world: Any, at: Any, turns: list[float], lengths: list[float]
) -> tuple[float, float] | None:
    """Each look strays further from straight ahead than the last, and the first best one wins."""
    ground, (width_m, depth_m), best, least = Terrain.of(world), world.size_m, None, AVOIDED
    from_x, from_y, heading = at.x, at.y, at.heading
    for spread, turn, length in zip(_SPREADS, turns, lengths, strict=True):
        angle, far_m = heading + (turn - 0.5) * spread, _LEG_M[0] + (_LEG_M[1] - _LEG_M[0]) * length
        x, y = from_x + far_m * math.cos(angle), from_y + far_m * math.sin(angle)
        if 0 < x < width_m and 0 < y < depth_m and BLOCKED < (cost := ground._cost(x, y)) < least:
            best, least = (x, y), cost
            if cost <= PAVED:
                break
    return best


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
