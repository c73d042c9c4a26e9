"""Driving along lanes."""

import math
from typing import Any

from gameplay.terrain.ground_kernels import height_at, is_ready_at
from gameplay.terrain.pool import Pool
from gameplay.terrain.roads_links import NONE, Links
from gameplay.vehicles.junction_kernels import EASY_BRAKE_M_S2, claim, has_room
from gameplay.vehicles.lane_kernels import (
    PATH_POINTS,
    STEP_M,
    choose_turn,
    lane_of,
    point_ahead,
    trace,
)
from gameplay.vehicles.motion_kernels import next_speed, tightest_bend
from gameplay.vehicles.obstacle_kernels import Street, clear_speed, open_m
from gameplay.vehicles.records import CRUISE, limited, stopping_speed, wrapped
from gameplay.vehicles.surface_kernels import head_for, quarry_of, start_backing
from replication.jit import Array, inner, shared

_OFF_LANE_M = 5.0
_PASSES_M = (0.0, 3.2, -2.6)  # in its lane, round the left, and round the right
_HONK_S, _PULL_OUT_S, _OTHER_WAY_S, _DEADLOCK_S = 3.0, 6.0, 5.0, 20.0
_PULLING_OUT_M_S = 3.0
_BEFORE_THE_LINE_M = 0.6
_SETTLING = 0.85  # what a dummy keeps, each tick, of how far it is off its lane


@inner
def _bearing(path: Array, start: int, end: int) -> float:
    return math.atan2(path[end, 1] - path[start, 1], path[end, 0] - path[start, 0])


@inner
def _road_speed(links: Links, car: Any, path: Array, count: int) -> float:
    squared, temper = math.inf, 1 - car.id % 7 / 50
    for n in range(1, count - 1):
        limit, slowing = (path[n, 2] * temper) ** 2, 2.0
        if car.hurries:
            dx, dy = path[n, 0] - path[n - 1, 0], path[n, 1] - path[n - 1, 1]
            bend = abs(dx * (path[n + 1, 1] - path[n, 1]) - dy * (path[n + 1, 0] - path[n, 0]))
            limit, slowing = 0.7 * car.grip_m_s2 * STEP_M**3 / max(bend, 1e-6), 0.6 * car.brake_m_s2
        squared = min(squared, limit + 2 * slowing * STEP_M * max(n - 2, 0))
    known_m = car.to_line_m - _BEFORE_THE_LINE_M
    if car.turn != NONE and (car.has_claim or car.hurries):
        known_m += (
            links.table[car.turn]["length_m"] + links.table[lane_of(links, car.turn)]["length_m"]
        )
    brake_m_s2 = car.brake_m_s2 if car.hurries else EASY_BRAKE_M_S2
    return min(math.sqrt(squared), stopping_speed(known_m, brake_m_s2))


@shared
def _pick_a_line(
    pool: Pool, street: Street, me: int, car: Any, count: int, wish_m_s: float
) -> float:
    """Set how far aside of its lane it drives, and give the speed that is safe there."""
    best_m_s, blocker = clear_speed(street, me, car, count, 0.0, quarry_of(car))
    is_stuck = blocker != NONE and not street.bodies[blocker].is_queueing
    car.honks = is_stuck and car.waited_s > _HONK_S
    may_pass = car.aside_m != 0 or car.hurries or (is_stuck and car.waited_s > _PULL_OUT_S)
    was_m, car.aside_m = car.aside_m, 0.0
    if not may_pass or best_m_s >= wish_m_s:
        return best_m_s
    best_score, path = best_m_s + 1, street.path
    for aside_m in _PASSES_M[1:]:
        speed_m_s = min(clear_speed(street, me, car, count, aside_m, quarry_of(car))[0], wish_m_s)
        is_same, bearing = abs(aside_m - was_m) < 0.5, _bearing(path, 1, 2)
        x, y = car.x, car.y
        car.x, car.y = (
            path[1, 0] - math.sin(bearing) * aside_m,
            path[1, 1] + math.cos(bearing) * aside_m,
        )
        is_open = open_m(pool, street.size_m, car, bearing, 12.0) >= 12
        car.x, car.y = x, y
        # One that keeps the rules pulls out only if the way is quite clear, and then stays out.
        may_begin = is_open and (car.hurries or speed_m_s >= wish_m_s)
        if (may_begin or (is_same and is_open)) and speed_m_s + 2 * is_same > best_score:
            best_m_s, best_score, car.aside_m = speed_m_s, speed_m_s + 2 * is_same, aside_m
    is_swerving = abs(car.off_m - car.aside_m) > 1 and car.aside_m != 0
    if is_swerving and not car.hurries:
        return min(best_m_s, _PULLING_OUT_M_S)
    return best_m_s


@shared
def follow_road(
    pool: Pool,
    links: Links,
    street: Street,
    fleet: Array,
    me: int,
    wish_m_s: float,
    time_s: float,
    dice: int,
) -> None:
    car, path = fleet[me], street.path
    is_jammed = (
        car.plan == CRUISE and car.is_first and not car.has_claim and car.waited_s > _OTHER_WAY_S
    )
    if car.turn == NONE or (
        is_jammed and dice % 20 == 0 and not has_room(links, fleet, street.heads, car)
    ):
        choose_turn(links, car, dice)
    elif links.table[car.turn]["source"] == car.link:
        claim(links, fleet, street.heads, car, time_s)
    speed_m_s = max(car.speed_m_s, 0.0)
    look_m = 12 + car.length_m / 2 + speed_m_s * (1 + speed_m_s / (9 if car.hurries else 6))
    if car.waited_s > _PULL_OUT_S and car.is_blocked:
        look_m += 45
    count = min(int(look_m / STEP_M) + 2, PATH_POINTS)
    trace(links, car, path, count)
    along = _bearing(path, 0, 2)
    is_astray = abs(car.off_m) > _OFF_LANE_M or car.along_m < -_OFF_LANE_M
    if is_astray or abs(wrapped(along - car.heading)) > 1.4:
        car.is_blocked = False
        x, y, _, _ = point_ahead(links, car, max(-car.along_m, 0.0) + 2.5 * car.turn_m)
        head_for(pool, street, me, car, x, y, min(wish_m_s, 5 + abs(car.off_m) / 3))
        return
    road_m_s = _road_speed(links, car, path, count)
    safe_m_s = _pick_a_line(pool, street, me, car, count, min(wish_m_s, max(speed_m_s + 2, 6.0)))
    car.is_blocked = safe_m_s < 0.5 and speed_m_s < 0.5
    car.want_m_s = min(wish_m_s, road_m_s, safe_m_s)
    car.want_m_s *= car.want_m_s > 0.15

    reach_m = 2.2 + 0.35 * speed_m_s
    bend = wrapped(_bearing(path, 1, 2) - _bearing(path, 0, 1)) / STEP_M
    error = wrapped(along - math.atan((car.off_m - car.aside_m) / (1.6 * reach_m)) - car.heading)
    car.steer = limited((bend + 2.4 * error / reach_m) / tightest_bend(car, speed_m_s), 1.0)
    is_crossing = links.table[car.link]["source"] != NONE or car.aside_m != 0
    if (
        car.is_blocked
        and car.waited_s > (2.0 if car.hurries else _DEADLOCK_S)
        and (is_crossing or car.hurries)
    ):
        car.waited_s = 0.0 if car.hurries else _PULL_OUT_S
        start_backing(car)
    is_settled = abs(car.off_m) < 0.5 and abs(error) < 0.3 and car.aside_m == 0 and car.back_s <= 0
    car.is_dummy = car.may_slide and is_settled


@shared
def slide(pool: Pool, links: Links, car: Any, path: Array, dt_s: float) -> None:
    """Move a dummy. It closes on its lane from wherever physics left it, so nothing jumps."""
    speed_m_s = max(next_speed(car, car.speed_m_s, dt_s), 0.0)
    if speed_m_s > 0:
        x, y, z, _ = point_ahead(links, car, speed_m_s * dt_s)
        car.x = x + (car.x - path[1, 0]) * _SETTLING
        car.y = y + (car.y - path[1, 1]) * _SETTLING
        car.z = height_at(pool, car.x, car.y) if is_ready_at(pool, car.x, car.y) else z
        turned = car.steer * speed_m_s * tightest_bend(car, speed_m_s) * dt_s
        car.heading, car.spin = wrapped(car.heading + turned), turned / dt_s
    else:
        car.spin = 0.0
    car.vx, car.vy, car.vz = (
        speed_m_s * math.cos(car.heading),
        speed_m_s * math.sin(car.heading),
        0.0,
    )
