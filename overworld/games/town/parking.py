"""Finding a kerb to leave a car at."""

import math
from typing import Any

import numpy as np

import overworld as ow
from overworld.kits.terrain import Terrain
from overworld.kits.vehicles import Vehicle

_LOOK_M = 90
_ROOM_M = 5
_BESIDE_M = 2.0


def free_kerb(world: ow.World, x: float, y: float, room_m: float = _ROOM_M) -> Any:
    """The nearest parking point that has no vehicle within `room_m`, or None."""
    ground, corners = Terrain.of(world), np.array([-_LOOK_M, 0, _LOOK_M])
    ground.keep(*np.meshgrid(x + corners, y + corners), now=True)
    for point in ground.points(x, y, _LOOK_M, "park"):
        if not world.within(Vehicle, of=(point.x, point.y), radius_m=room_m):
            return point
    return None


def beside(kerb: Any) -> tuple[float, float]:
    """On the pavement, which is to the right of a parked car."""
    return kerb.x + _BESIDE_M * math.sin(kerb.heading), kerb.y - _BESIDE_M * math.cos(kerb.heading)
