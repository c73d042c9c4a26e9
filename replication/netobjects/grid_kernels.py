"""A uniform grid of points, rebuilt by one counting sort, and the searches that use positions."""

import math
from typing import NamedTuple

import numpy as np

from replication.jit import Array, inner, kernel

POINT = np.dtype([("x", "f8"), ("y", "f8"), ("index", "i4"), ("team", "i4")])


class Grid(NamedTuple):
    """Cells are stored row by row, so a run of cells along x is one run of `points`."""

    columns: int
    rows: int
    cells_per_m: float
    starts: Array
    points: Array


def make_grid(size_m: tuple[float, float], cell_m: float, points: int) -> Grid:
    """An empty grid. Cells widen past `cell_m` where they would far outnumber the points."""
    cell_m = max(cell_m, max(size_m) / (2 * math.isqrt(points) + 8))
    columns, rows = (int(side / cell_m) + 1 for side in size_m)
    starts = np.empty(columns * rows + 2, np.int64)
    return Grid(columns, rows, 1 / cell_m, starts, np.empty(points, POINT))


@inner
def cell_along(grid: Grid, metres: float, cells: int) -> int:
    scaled = metres * grid.cells_per_m
    return int(min(scaled, cells - 1.0)) if scaled > 0 else 0  # NaN lands in cell 0 too


@inner
def _cell_of(grid: Grid, x: float, y: float) -> int:
    return cell_along(grid, y, grid.rows) * grid.columns + cell_along(grid, x, grid.columns)


@inner
def fill_grid(grid: Grid, xs: Array, ys: Array, indexes: Array, count: int) -> None:
    """Sort the points `indexes[:count]` into cells. Within a cell they keep their order."""
    starts = grid.starts
    for cell in range(len(starts)):
        starts[cell] = 0
    for n in range(count):
        starts[_cell_of(grid, xs[indexes[n]], ys[indexes[n]]) + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for n in range(count):
        index = indexes[n]
        cursor = _cell_of(grid, xs[index], ys[index]) + 1
        point = grid.points[starts[cursor]]
        point.x, point.y, point.index = xs[index], ys[index], index
        starts[cursor] += 1


@inner
def run_of(grid: Grid, row: int, x: float, radius_m: float) -> tuple[int, int]:
    """The points in one row of cells that may be within `radius_m` of `x`."""
    first = row * grid.columns + cell_along(grid, x - radius_m, grid.columns)
    last = row * grid.columns + cell_along(grid, x + radius_m, grid.columns)
    return grid.starts[first], grid.starts[last + 1]


@inner
def rows_of(grid: Grid, y: float, radius_m: float) -> tuple[int, int]:
    return cell_along(grid, y - radius_m, grid.rows), cell_along(grid, y + radius_m, grid.rows) + 1


@kernel
def find_pairs(
    grid: Grid,
    first_xs: Array,
    first_ys: Array,
    first_rows: Array,
    second_xs: Array,
    second_ys: Array,
    second_rows: Array,
    radius_m: float,
    found: Array,
) -> int:
    """Write the rows of each pair within `radius_m` to `found`. Returns -1 if they do not fit."""
    fill_grid(grid, second_xs, second_ys, second_rows, len(second_rows))
    count = 0
    for first in first_rows:
        x, y = first_xs[first], first_ys[first]
        low, high = rows_of(grid, y, radius_m)
        for row in range(low, high):
            start, stop = run_of(grid, row, x, radius_m)
            for n in range(start, stop):
                point = grid.points[n]
                if (point.x - x) ** 2 + (point.y - y) ** 2 <= radius_m * radius_m:
                    if count == len(found):
                        return -1
                    found[count, 0], found[count, 1] = first, point.index
                    count += 1
    return count


@kernel
def find_within(
    xs: Array, ys: Array, rows: Array, x: float, y: float, radius_m: float, but: int, found: Array
) -> tuple[int, int]:
    """Write the rows within `radius_m` to `found`. Returns how many, and the nearest or -1."""
    count, nearest, least = 0, -1, math.inf
    for row in rows:
        squared = (xs[row] - x) ** 2 + (ys[row] - y) ** 2
        if squared <= radius_m * radius_m and row != but:
            found[count] = row
            count += 1
            if squared < least:
                nearest, least = row, squared
    return count, nearest
