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
    if any(points.shape[-1:] != (3,) or points.ndim > 2 for points in (starts, ends)):
        raise ValueError("a ray runs between points (x, y, z), or between rows of them")
    if not 0 <= radius_m <= MOST_SWEEP_M:
        raise ValueError(f"radius_m must be from 0 to {MOST_SWEEP_M}, not {radius_m}")
    ways = np.atleast_2d(ends - starts)
    lines = np.empty((len(ways), 6))
    lines[:, :3], lines[:, 3:] = starts, ways
    if not ((ways * ways).sum(axis=1) <= MOST_RAY_M**2).all():
        raise ValueError(f"a ray has finite ends, at most {MOST_RAY_M} m apart")
    return lines


def clear_of_land(ground: Ground, lines: Array, radius_m: float) -> Array:
    """The share of each line that a point or a ball travels. Eleven points stand for the ball."""
    starts = lines[:, :3] + (_BALL * radius_m if radius_m else _BALL[:1])
    return np.array(ground.ray(starts, starts + lines[:, 3:]).min(axis=0))
