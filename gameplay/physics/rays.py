"""What rays and sweeps find."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.terrain.ground import Ground
from replication.jit import Array

MOST_RAY_M = 5000
MOST_SWEEP_M = 1.4  # any wider, and a pillar of one cell could pass between its lines

_AROUND = [(math.cos(n * math.pi / 4), math.sin(n * math.pi / 4), 0) for n in range(8)]
_BALL = np.array([(0, 0, 0), (0, 0, 1), (0, 0, -1), *_AROUND])[:, None, :]


@dataclass(frozen=True)
class Hit:
    """Where a ray ends. `entity` is None for the land; `height_m` is above its feet."""

    entity: Any
    point: tuple[float, float, float]
    height_m: float
    distance_m: float


@dataclass(frozen=True)
class Hits:
    """A column for each part of a `Hit`. An id is 0 where no body was met.

    A ray that meets nothing has its end as its point.
    """

    is_hit: Array
    ids: Array
    points: Array
    height_m: Array
    distance_m: Array


def checked_lines(starts: Any, ends: Any, radius_m: float) -> Array:
    """Rows of a start and the way from there."""
    starts, ends = np.asarray(starts, np.float64), np.asarray(ends, np.float64)
    if not starts.shape[-1:] == ends.shape[-1:] == (3,) or max(starts.ndim, ends.ndim) > 2:
        raise ValueError("a ray runs between points (x, y, z), or between rows of them")
    if not 0 <= radius_m <= MOST_SWEEP_M:
        raise ValueError(f"radius_m must be from 0 to {MOST_SWEEP_M}, not {radius_m}")
    ways = (ends - starts).reshape(-1, 3)
    lines = np.empty((len(ways), 6))
    lines[:, :3], lines[:, 3:] = starts, ways
    is_one = len(ways) == 1
    longest_m = (
        math.hypot(*ways[0].tolist()) if is_one else np.linalg.norm(ways, axis=1).max(initial=0)
    )
    if not longest_m <= MOST_RAY_M:
        raise ValueError(f"a ray has finite ends, at most {MOST_RAY_M} m apart")
    return lines


def clear_of_land(ground: Ground, lines: Array, radius_m: float) -> Array:
    """The share of each line that a point or a ball travels. Eleven points stand for the ball."""
    starts = lines[:, :3] + _BALL * radius_m if radius_m else lines[:, :3]
    shares: Array = ground.ray(starts, starts + lines[:, 3:])
    return shares.min(axis=0) if radius_m else shares


def beam_round(lines: Array, radius_m: float) -> Array:
    """The x, y, dx and dy of the first line, and a radius that takes in all of them from above."""
    x, y, _, dx, dy, _ = lines[0].tolist()
    if len(lines) > 1:
        starts = lines[:, :2] - (x, y)
        radius_m += np.hypot(*np.concatenate([starts, starts + lines[:, 3:5] - (dx, dy)]).T).max()
    return np.array([x, y, dx, dy, radius_m])
