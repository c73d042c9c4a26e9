"""Which lane a car joins, and which turn it takes for its goal."""

import math
from typing import Any

import numpy as np

from gameplay.terrain.roads import RoadGraph
from gameplay.terrain.roads_links import NONE
from gameplay.vehicles.pilot_kernels import LEAVES_ROAD_M
from gameplay.vehicles.records import CAR, CRUISE, FLEE, STOP
from replication.jit import Array

PLANS_PER_TICK = 2
_AGAIN_S, _AGAIN_IF_FIXED_S = 2.0, 6.0
_LOST_M = 10.0
_DETOUR_M = 25.0  # the least of a trip that makes the road worth joining
_NEAR_ROAD_M = 80.0  # beyond this, one that cruises or flees goes across country
_U_TURN_S, _LAWFUL_U_TURN_S = 5.0, 60.0
_COMMITTED_M = 20.0
_THREAT_AHEAD_M = 80.0


def plan_routes(roads: RoadGraph, fleet: Array) -> None:
    due = (fleet["is_driven"] & (fleet["plan_in_s"] <= 0)).nonzero()[0]
    if not (roads.lanes and len(due)):
        return
    due = due[(fleet["motion"][due] == CAR) & (fleet["plan"][due] > STOP)]
    for n in due[np.argsort(fleet["plan_in_s"][due], kind="stable")[:PLANS_PER_TICK]]:
        car = fleet[n]
        if not (0 <= car.link < len(roads._links.table) and _is_on_link(roads, car)):
            _join(car, NONE, 0)
        car.plan_in_s = _AGAIN_S if car.has_target or car.link == NONE else _AGAIN_IF_FIXED_S
        if car.plan in (CRUISE, FLEE):
            _roam(roads, car)
        else:
            _route(roads, car)


def _is_on_link(roads: RoadGraph, car: Any) -> bool:
    x, y, _, _ = roads.pose(car.link, car.along_m)
    return math.hypot(x - car.x, y - car.y) < _LOST_M


def _join(car: Any, lane: int, along_m: float) -> None:
    if lane != car.link:
        car.link, car.along_m, car.turn, car.has_claim, car.aside_m = lane, along_m, NONE, False, 0


def _roam(roads: RoadGraph, car: Any) -> None:
    heading, (dx, dy) = car.heading, (car.goal_x - car.x, car.goal_y - car.y)
    is_ahead = math.cos(math.atan2(dy, dx) - heading) > 0.7
    if car.plan == FLEE and is_ahead and math.hypot(dx, dy) < _THREAT_AHEAD_M:
        heading += math.pi
    elif car.link != NONE:
        return
    lane, along_m, away_m = roads.nearest(car.x, car.y, heading)
    _join(car, lane if away_m < _NEAR_ROAD_M else NONE, along_m)


def _route(roads: RoadGraph, car: Any) -> None:
    goals = roads.lanes_by((car.goal_x, car.goal_y))
    car.exit_x, car.exit_y, _, _ = roads.pose(*next(iter(goals.items())))
    goal_off_m = math.hypot(car.exit_x - car.goal_x, car.exit_y - car.goal_y)
    options, away_m = {}, 0.0
    if car.link == NONE or (car.hurries and car.link < roads.lanes):
        options = roads.lanes_by((car.x, car.y))
    if car.link == NONE:
        away_m = roads.nearest(car.x, car.y)[2] + _DETOUR_M
        if math.hypot(car.goal_x - car.x, car.goal_y - car.y) < away_m + goal_off_m:
            return
    elif car.link < roads.lanes:
        options[car.link] = car.along_m
    else:
        options = {roads.after(car.link)[0]: 0.0}

    def cost_s(lane: int) -> float:
        time_s = roads._time_to_s(lane, options[lane] - LEAVES_ROAD_M / 2, goals)[0]
        if lane == car.link or len(options) == 1:
            return time_s
        against = (1 - math.cos(roads.pose(lane, options[lane])[3] - car.heading)) / 2
        return float(time_s + 1 + against * (_U_TURN_S if car.hurries else _LAWFUL_U_TURN_S))

    lane = min(options, key=cost_s)
    time_s, turn = roads._time_to_s(lane, options[lane] - LEAVES_ROAD_M / 2, goals)
    if time_s == math.inf:
        _join(car, NONE, 0)
        return
    if car.link < roads.lanes:
        _join(car, lane, options[lane])
    to_line_m = roads._links.table["length_m"][lane] - options[lane]
    is_free = not car.has_claim or (car.hurries and to_line_m > _COMMITTED_M)
    if turn not in (NONE, car.turn) and is_free:
        car.turn, car.has_claim = turn, False
