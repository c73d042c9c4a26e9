"""What stands in a vehicle's way: other bodies, and the land."""

import math
from typing import Any, NamedTuple

from gameplay.terrain.ground_kernels import cell_of, height_at, is_ready_at, top_in, water_at
from gameplay.terrain.pool import Pool
from gameplay.terrain.roads_links import NONE
from gameplay.vehicles.lane_kernels import STEP_M
from gameplay.vehicles.records import BOAT, CAR, length_of
from replication.jit import Array, inner, shared

GRID = 128  # cells on a side; the land wraps round it
_CELL_M = 16.0
_LONGEST_M = 6.0  # from a body's middle to its end
_CLEARANCE_M = 0.3
_BRAKE_M_S2, _REACTION_S = 3.5, 0.7
_QUEUE_GAP_M, _PASSING_GAP_M = 1.5, 4.5  # the second leaves room to pull out


class Street(NamedTuple):
    """The bodies of this tick, with the vehicles first, and room for kernels to work in."""

    bodies: Array
    cells: Array  # the first body in each
    heads: Array  # for each link, the first car on it, and the first that means to take it
    path: Array  # x, y and the speed limit
    size_m: Array


@inner
def _cell(metres: float) -> int:
    return cell_of(metres / _CELL_M)


@inner
def index_bodies(street: Street) -> None:
    for n in range(len(street.bodies)):
        it = street.bodies[n]
        if it.is_solid:
            row, column = _cell(it.y) % GRID, _cell(it.x) % GRID
            it.next, street.cells[row, column] = street.cells[row, column], n


@inner
def _first_touch_m(
    path: Array, count: int, x: float, y: float, aside_m: float, reach_m: float
) -> float:
    """How far along the path a point first comes within reach."""
    for n in range(1, count - 1):
        dx, dy = x - path[n, 0], y - path[n, 1]
        cos, sin = (path[n + 1, 0] - path[n, 0]) / STEP_M, (path[n + 1, 1] - path[n, 1]) / STEP_M
        ahead_m, left_m = dx * cos + dy * sin, dy * cos - dx * sin - aside_m
        if abs(left_m) < reach_m and (-0.6 if n > 1 else 0.0) < ahead_m < STEP_M + 0.6:
            return float((n - 1) * STEP_M + ahead_m)
    return math.inf


@inner
def _band_of(path: Array, count: int) -> tuple[float, float, float, float]:
    """The way that a path sets out, and how far it strays to the right and the left of that."""
    cos, sin = (path[2, 0] - path[1, 0]) / STEP_M, (path[2, 1] - path[1, 1]) / STEP_M
    least_m = most_m = 0.0
    for n in range(2, count):
        left_m = (path[n, 1] - path[1, 1]) * cos - (path[n, 0] - path[1, 0]) * sin
        least_m, most_m = min(least_m, left_m), max(most_m, left_m)
    return cos, sin, least_m, most_m


@shared
def clear_speed(
    street: Street, me: int, car: Any, count: int, aside_m: float, ignored: Any
) -> tuple[float, int]:
    """The speed at which it can still stop for each body on its path, and the one that sets it.

    The path is shifted `aside_m` to the left. A body at the point `ignored` does not count.
    """
    path, bodies = street.path, street.bodies
    left, bottom, right, top = car.x, car.y, car.x, car.y
    for n in range(count):
        left, right = min(left, path[n, 0]), max(right, path[n, 0])
        bottom, top = min(bottom, path[n, 1]), max(top, path[n, 1])
    edge_m = _LONGEST_M + abs(aside_m)
    left, bottom, right, top = left - edge_m, bottom - edge_m, right + edge_m, top + edge_m
    cos, sin, least_m, most_m = _band_of(path, count)
    slack_m = abs(aside_m) + 0.1 + min(most_m - least_m, 2.0)  # a bend widens what it sweeps
    best_m_s, blocker = math.inf, NONE
    for row in range(_cell(bottom), min(_cell(top), _cell(bottom) + 16) + 1):
        for column in range(_cell(left), min(_cell(right), _cell(left) + 16) + 1):
            onward = street.cells[row % GRID, column % GRID]
            while onward != NONE:
                n, it = onward, bodies[onward]
                onward = it.next
                if n == me or not (left < it.x < right and bottom < it.y < top):
                    continue
                reach_m, at_m = (car.width_m + it.width_m) / 2 + _CLEARANCE_M, math.inf
                # Most are on the pavement or in the other lane, and need no closer look.
                left_m = (it.y - path[1, 1]) * cos - (it.x - path[1, 0]) * sin
                spare_m = reach_m + slack_m + it.rod_m * abs(it.sin * cos - it.cos * sin)
                if not least_m - spare_m < left_m < most_m + spare_m:
                    continue
                if length_of(it.x - ignored[0], it.y - ignored[1]) < 2:
                    continue
                for part in range(-1 if it.rod_m else 0, 2 if it.rod_m else 1):
                    x, y = it.x + it.cos * it.rod_m * part, it.y + it.sin * it.rod_m * part
                    at_m = min(at_m, _first_touch_m(path, count, x, y, aside_m, reach_m))
                if at_m == math.inf or abs(it.z - car.z) > 3 + 0.3 * at_m:
                    continue
                k = min(int(at_m / STEP_M) + 1, count - 2)
                away_m_s = it.vx * (path[k + 1, 0] - path[k, 0]) + it.vy * (
                    path[k + 1, 1] - path[k, 1]
                )
                away_m_s /= STEP_M
                gap_m = at_m - (car.length_m + it.width_m) / 2
                gap_m -= _QUEUE_GAP_M if it.is_queueing else _PASSING_GAP_M
                gap_m += 3 * min(away_m_s, 0.0)
                lag_m_s = _BRAKE_M_S2 * _REACTION_S
                squared = lag_m_s**2 + max(away_m_s, 0.0) ** 2 + 2 * _BRAKE_M_S2 * gap_m
                speed_m_s = max(math.sqrt(max(squared, 0.0)) - lag_m_s, 0.0)
                if speed_m_s < best_m_s:
                    best_m_s, blocker = speed_m_s, n
    return best_m_s, blocker


@shared
def open_m(pool: Pool, size_m: Array, it: Any, bearing: float, most_m: float) -> float:
    """How far it could go on this bearing before a wall, a shore, a cliff or the world's edge."""
    cos, sin = math.cos(bearing), math.sin(bearing)
    half_m, last_m = it.width_m / 2 + 0.3, height_at(pool, it.x, it.y)
    needs_m = min(0.8 if it.motion == BOAT else 3.5, water_at(pool, it.x, it.y) - last_m - 0.01)
    for step in range(2, int(most_m) + 1):
        x, y = it.x + cos * step, it.y + sin * step
        if not (0 < x < size_m[0] and 0 < y < size_m[1]):
            return step - 1.0
        if not is_ready_at(pool, x, y):
            break
        land_m = height_at(pool, x, y)
        depth_m = water_at(pool, x, y) - land_m
        if (depth_m > 0.5 or land_m - last_m > 0.9) if it.motion == CAR else depth_m < needs_m:
            return step - 1.0
        for side in range(-1, 2):
            top_m = top_in(pool, cell_of(x - sin * half_m * side), cell_of(y + cos * half_m * side))
            if top_m > 0.4 + max(depth_m - needs_m, 0.0) * (it.motion != CAR):
                return step - 1.0
        last_m = land_m
    return most_m
