"""The two searches, with their scratch space, and a count of the steps that they take."""

import functools
import math
import threading
from typing import Any

import numpy as np

from gameplay.navigation.charts import WalkingCharts, regions_of
from gameplay.navigation.footing_kernels import SURFACE, Land, find_footings
from gameplay.navigation.route_kernels import REGION, SQUARE, TABLE_SIZE, search_regions
from gameplay.navigation.walker import MAX_ROUTE_BYTES
from gameplay.navigation.way_kernels import (
    CELL,
    CELLS,
    FOUND,
    GAVE_UP,
    HEAP_SIZE,
    MOST_STEPS,
    STOREY,
    WINDOW,
    pull_straight,
    search_cells,
)
from gameplay.terrain.ground import Ground
from gameplay.terrain.layers import TILE_M
from replication.jit import Array

Point = tuple[float, float]

MAX_GATES = MAX_ROUTE_BYTES // 8 - 1
# In steps, of which one is a cell taken from the heap of a search
_REGION_STEPS, _CHART_STEPS = 5, 3000
_CHARTS_AT_ONCE = 2
_ACROSS = [(i * (WINDOW - 16), j * (WINDOW - 16)) for i in (0, -1, 1) for j in (0, -1, 1)]


class _Scratch(threading.local):
    """5 MiB, which all the worlds of a thread share."""

    def __init__(self) -> None:
        self.cells = np.zeros(CELLS, CELL)
        self.regions = np.zeros(TABLE_SIZE, REGION)
        self.heap = np.zeros(HEAP_SIZE, np.int64)
        self.search = 0

    def next_search(self) -> int:
        self.search = self.search % 2_000_000_000 + 1
        return self.search


_scratch = functools.cache(_Scratch)


def land_of(ground: Ground, size_m: Point) -> Land:
    pool = ground._pool
    rows, columns = pool.slots.shape
    wide, high = (
        min(math.ceil(size_m[0]), columns * TILE_M),
        min(math.ceil(size_m[1]), rows * TILE_M),
    )
    caves = pool.cave_floor, pool.cave_roof, ground._has_caves
    return Land(pool.slots, pool.walk, pool.height, *caves, wide, high)


class Searcher:
    def __init__(self, ground: Ground, size_m: Point, charts: WalkingCharts) -> None:
        self.ground, self.land, self._charts = ground, land_of(ground, size_m), charts
        self.steps = 0
        self._end: Point = 0.0, 0.0  # of the last way
        charts.fit(f"{ground.atlas.hash} {size_m}", self.land)

    def footing_near(self, x: float, y: float, z: float, within_m: float) -> Array:
        """The nearest (x, y, floor) on which one can stand; x and y are NaN if there is none."""
        find_footings(self.land, point := np.array([[x, y, z]], np.float64), float(within_m))
        return point.reshape(3)

    def has_tiles(self, *points: Point) -> bool:
        """Whether all the tiles at these points are ready. If not, they are asked for."""
        things, land = self.ground.things, self.land
        if all((x // TILE_M, y // TILE_M) in things for x, y in points):
            return True
        inside = [(min(max(x, 0), land.wide - 1), min(max(y, 0), land.high - 1)) for x, y in points]
        if all((x // TILE_M, y // TILE_M) in things for x, y in inside):
            return True
        self.ground.keep(*np.array(inside, np.float64).T)
        return False

    def way(
        self,
        start: Point,
        floor: float,
        aim: Point,
        aim_floor: float,
        range_m: float,
        is_away: bool,
        most_steps: int,
        way: Array,
    ) -> tuple[int, int, bool]:
        """Fill `way` as far as the search came. Returns how that ended, how many points there are,
        and whether they are all. The two places are less than a window apart.
        """
        scratch, (x, y) = _scratch(), start
        middle = start if is_away else ((x + aim[0]) / 2, (y + aim[1]) / 2)
        left, bottom = (int(side) - WINDOW // 2 for side in middle)
        first = (int(y) - bottom) * WINDOW + int(x) - left
        assert 0 <= first < WINDOW * WINDOW
        outcome, end, steps = search_cells(
            self.land, scratch.cells, scratch.heap, scratch.next_search(), left, bottom, first,
            floor, *aim, aim_floor, range_m, is_away, most_steps,
        )  # fmt: skip
        count, is_whole, pulls = pull_straight(
            self.land, scratch.cells, scratch.heap, left, bottom, end, x, y, way
        )
        self.steps += steps + pulls
        self._end = left + end % WINDOW + 0.5, bottom + end % STOREY // WINDOW + 0.5
        return outcome, count, is_whole

    def way_out(self, start: Point, floor: float, way: Array) -> tuple[Point | None, int]:
        """The nearest mouth of the cave that a point is in, and how much of `way` leads to it."""
        for dx, dy in _ACROSS:  # each puts the window on another side
            aim = start[0] + dx, start[1] + dy
            outcome, count, _ = self.way(start, floor, aim, SURFACE, 1e4, False, MOST_STEPS, way)
            if outcome != GAVE_UP:
                break
        return (self._end if outcome == FOUND else None), count

    def route(
        self, start: Point, end: Point, *, may_wait: bool, is_taut: bool = True
    ) -> Array | None:
        """A cell in each region from one walkable point to another; none if there is no way.

        With `may_wait`, it gives None if the best hope lies over tiles that are not charted. It
        charts a few of those, and asks for the rest. Without, such tiles count as walls.
        Unless it `is_taut`, any way will do.
        """
        cells = [(int(x), int(y)) for x, y in (start, end)]
        marks = [regions_of(self.land, i, j).item(j % SQUARE, i % SQUARE) for i, j in cells]
        ends = np.array([(*cell, mark >> 2) for cell, mark in zip(cells, marks, strict=True)])
        self.steps += _CHART_STEPS // 8
        if not ends[:, 2].all():
            return np.zeros((0, 2), np.int32)
        charts, scratch = self._charts, _scratch()
        for key in charts.uncharted(ends[:, :2]):
            self._chart(key)
        route = np.empty((MAX_GATES, 2), np.int32)
        count, steps = search_regions(
            charts.slots, charts.sides, scratch.regions, scratch.heap, scratch.next_search(), ends,
            may_wait, is_taut, route,
        )  # fmt: skip
        self.steps += steps * _REGION_STEPS
        if not (uncharted := charts.uncharted(route[:count])):
            return route[:count]
        for key in [key for key in uncharted if key in self.ground.things][:_CHARTS_AT_ONCE]:
            self._chart(key)
        self.has_tiles(*(((i + 0.5) * TILE_M, (j + 0.5) * TILE_M) for i, j in uncharted[:16]))
        return None

    def _chart(self, key: Any) -> None:
        self._charts.chart(self.land, key)
        self.steps += _CHART_STEPS
