"""Who can see what."""

import math
from typing import Any

import numpy as np

from gameplay.terrain.ground import Ground
from replication.jit import Array

EYES_M = 1.6  # above the feet


def can_see(
    ground: Ground, eyes: Any, heading: Any, targets: Any, *, range_m: Any, field_of_view: Any
) -> Array:
    """For each row (x, y, z) of `eyes`, whether its target is in range, ahead and not hidden.

    Either may be one point for all. `field_of_view` is the whole angle, in radians.
    """
    eyes, targets = np.broadcast_arrays(np.atleast_2d(eyes), np.atleast_2d(targets))
    dx, dy = targets[:, 0] - eyes[:, 0], targets[:, 1] - eyes[:, 1]
    aside = np.abs((np.arctan2(dy, dx) - heading + math.pi) % math.tau - math.pi)
    sees: Array = (np.hypot(dx, dy) <= range_m) & (aside <= np.divide(field_of_view, 2))
    sees[sees] = ground.ray(eyes[sees], targets[sees]) == 1
    return sees
