"""What other kits ask about walking."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.navigation.footing_kernels import SURFACE, find_footings
from gameplay.navigation.planning import CAVE_M, NEAR_M, NEAR_STEPS
from gameplay.navigation.searching import Point, Searcher
from gameplay.navigation.trip import MAX_WAYPOINTS
from gameplay.navigation.way_kernels import FOUND, MOST_STEPS
from replication.jit import Array
from replication.netobjects.entity import ground_point

MAX_WITHIN_M = 128
_MOST_ROUNDS = 16


class Wayfinder:
    """Questions about where one can walk. Without a `z` they are about the open air, and with one,
    about the cave that is there, if any. Nothing is walkable on a tile that is not ready.
    """

    def __init__(self, searcher: Searcher | None, size_m: tuple[float, float]) -> None:
        self._searcher, self._size_m = searcher, size_m

    def is_walkable(self, x: Any, y: Any, z: Any = None) -> Any:
        """Whether one can stand at a point. It takes numbers or columns."""
        return ~np.isnan(self.nearest_walkable(x, y, z, within_m=0)[0])

    def nearest_walkable(
        self, x: Any, y: Any, z: Any = None, *, within_m: float = 16
    ) -> tuple[Any, Any]:
        """The x and y of the nearest walkable point, or NaN. It takes numbers or columns."""
        if not 0 <= within_m <= MAX_WITHIN_M:
            raise ValueError(f"within_m is from 0 to {MAX_WITHIN_M}, not {within_m!r}")
        columns = np.broadcast_arrays(x, y, math.inf if z is None else z)
        points = np.stack(columns, axis=-1).astype(np.float64)
        rows: Array = points.reshape(-1, 3)
        if not (abs(rows[:, :2]) < 1e9).all():
            raise ValueError("x and y must be finite numbers")
        if self._searcher is None:
            inside = np.clip(rows[:, :2], 0, self._size_m)
            is_near = np.hypot(*(inside - rows[:, :2]).T) <= within_m
            rows[:, :2] = np.where(is_near[:, None], inside, math.nan)
        else:
            find_footings(self._searcher.land, rows, float(within_m))
        return points[..., 0][()], points[..., 1][()]

    def is_reachable(self, start: Any, end: Any) -> bool | None:
        """Whether there is a way between two entities or points. It is None if that is not known
        yet, for want of tiles or of time; ask again in a later tick.
        """
        first, last = ground_point(start, "is_reachable"), ground_point(end, "is_reachable")
        if (searcher := self._searcher) is None:
            return bool(self.is_walkable(*zip(first, last, strict=True)).all())
        if not searcher.has_tiles(first, last):
            return None
        x, _, floor = searcher.footing_near(*first, _height_of(start), 0).tolist()
        z, way = _height_of(end), np.zeros((MAX_WAYPOINTS, 2))
        last_x, _, last_floor = searcher.footing_near(*last, z, 0).tolist()
        if floor >= 0 and z == math.inf:  # as a task's goal, it is in the cave if it can be
            below = searcher.ground.read("cave_floor", *last)[
                searcher.ground.read("cave_roof", *last) > 0
            ]
            if len(below):
                last_x, last_floor = last[0], below.item(abs(below - floor).argmin())
        if math.isnan(x) or math.isnan(last_x):
            return False
        if min(floor, last_floor) >= 0 and math.dist(first, last) <= CAVE_M:
            outcome = searcher.way(first, floor, last, last_floor, 0.0, False, MOST_STEPS, way)[0]
            if outcome == FOUND:
                return True
        one = first if floor < 0 else searcher.way_out(first, floor, way)[0]
        other = last if last_floor < 0 else searcher.way_out(last, last_floor, way)[0]
        return one is not None and other is not None and _are_joined(searcher, one, other, way)


def _height_of(where: Any) -> float:
    return float(where.transform.z if isinstance(where, ow.Entity) else [*where, math.inf][2])


def _are_joined(searcher: Searcher, first: Point, last: Point, way: Array) -> bool | None:
    if math.dist(first, last) <= NEAR_M:
        outcome = searcher.way(first, SURFACE, last, SURFACE, 0.0, False, NEAR_STEPS, way)[0]
        if outcome == FOUND:
            return True
    for _ in range(_MOST_ROUNDS):
        if (route := searcher.route(first, last, may_wait=True, is_taut=False)) is not None:
            return len(route) > 0
    return None
