"""The stock executors: one pass that turns each vehicle's intent into its controls."""

import math
from typing import Any

from gameplay.terrain.pool import Pool
from gameplay.terrain.roads_links import NONE, Links
from gameplay.vehicles.aim_kernels import aim
from gameplay.vehicles.flight_kernels import fly_helicopter, fly_plane
from gameplay.vehicles.junction_kernels import ask
from gameplay.vehicles.lane_kernels import locate
from gameplay.vehicles.obstacle_kernels import Street, index_bodies, open_m
from gameplay.vehicles.records import (
    CAR,
    CRUISE,
    CUSTOM,
    FLEE,
    HELICOPTER,
    PLANE,
    STOP,
    SUBMARINE,
    length_of,
)
from gameplay.vehicles.road_kernels import follow_road, slide
from gameplay.vehicles.surface_kernels import back_out_if_stuck, head_for, hold_depth
from replication.jit import Array, inner, kernel

LEAVES_ROAD_M = 12.0
_CLOSE_QUARTERS_M = 35.0
_AT_THE_EXIT_M_S = 7.0


@inner
def _take_stock(links: Links, street: Street, fleet: Array, owned: int, n: int) -> None:
    it, body, heads = fleet[n], street.bodies[n], street.heads
    body.x, body.y, body.z, body.vx, body.vy = it.x, it.y, it.z, it.vx, it.vy
    body.cos, body.sin = math.cos(it.heading), math.sin(it.heading)
    body.width_m, body.rod_m = it.width_m, max(it.length_m - it.width_m, 0.0) / 2
    it.speed_m_s = it.vx * body.cos + it.vy * body.sin
    if n < owned and not (it.is_driven and it.plan > STOP and it.motion == CAR):
        it.is_on_road = it.has_claim = False
    elif n < owned or it.is_on_road:
        locate(links, it)
    body.is_solid, body.is_queueing = True, it.is_on_road and it.link != NONE
    if body.is_queueing:
        it.next_on_link, heads[0, it.link] = heads[0, it.link], n
        if it.turn != NONE:
            it.next_for_turn, heads[1, it.turn] = heads[1, it.turn], n


@inner
def _keeps_to_road(pool: Pool, street: Street, car: Any) -> bool:
    if car.link == NONE or car.plan == STOP:
        return False
    if car.plan == CRUISE or car.plan == FLEE:
        return True
    if length_of(car.exit_x - car.x, car.exit_y - car.y) < LEAVES_ROAD_M:
        car.link, car.turn, car.has_claim = NONE, NONE, False
        return False
    dx, dy = car.goal_x - car.x, car.goal_y - car.y
    far_m = length_of(dx, dy)
    if not car.hurries or far_m > _CLOSE_QUARTERS_M:
        return True
    return open_m(pool, street.size_m, car, math.atan2(dy, dx), far_m) < far_m - 2


@kernel
def pilot_vehicles(
    pool: Pool,
    links: Links,
    street: Street,
    fleet: Array,
    owned: int,
    time_s: float,
    dt_s: float,
    dice: int,
) -> None:
    """The first `owned` of the fleet are piloted, and the rest are only given way to."""
    for n in range(len(fleet)):
        _take_stock(links, street, fleet, owned, n)
    index_bodies(street)
    for n in range(len(fleet)):
        if street.bodies[n].is_queueing and fleet[n].turn != NONE:
            ask(links, fleet, street.heads, fleet[n], time_s)
    for n in range(owned):
        it = fleet[n]
        it.is_dummy = False
        if not it.is_driven or it.plan == CUSTOM:
            continue
        x, y, speed_m_s = aim(it, street.size_m, time_s)
        it.goal_x, it.goal_y = it.goal_x + it.goal_vx * dt_s, it.goal_y + it.goal_vy * dt_s
        it.plan_in_s -= dt_s * (it.motion == CAR and len(links.table) > 0)
        if it.motion == HELICOPTER:
            fly_helicopter(pool, it, x, y, speed_m_s)
            continue
        if it.motion == PLANE:
            fly_plane(pool, it, x, y, speed_m_s)
            continue
        it.is_on_road = it.motion == CAR and _keeps_to_road(pool, street, it)
        if it.is_on_road:
            if it.plan != CRUISE and it.plan != FLEE and not it.has_target:
                exit_m = max(length_of(it.exit_x - it.x, it.exit_y - it.y) - LEAVES_ROAD_M, 0.0)
                speed_m_s = min(speed_m_s, math.sqrt(_AT_THE_EXIT_M_S**2 + it.brake_m_s2 * exit_m))
            follow_road(pool, links, street, fleet, n, speed_m_s, time_s, dice)
        else:
            it.has_claim = False
            head_for(pool, street, n, it, x, y, speed_m_s)
        if it.motion == SUBMARINE:
            hold_depth(pool, it)
        if it.speed_m_s > 2 or speed_m_s == 0:
            it.waited_s = 0.0
        elif abs(it.speed_m_s) < 0.5:
            it.waited_s += dt_s
        if it.is_dummy:
            slide(pool, links, it, street.path, dt_s)
        else:
            back_out_if_stuck(it, dt_s)
