"""Places on the roads: where one leads, and where a car can be put."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.terrain.kit import Terrain
from gameplay.terrain.roads import RoadGraph
from gameplay.terrain.roads_links import NONE
from gameplay.vehicles.nodes import Vehicle
from replication.jit import Array

_BY_A_ROAD_M = 30.0
_FROM_JUNCTIONS_M = 8.0
_APART_M = 14.0
_IN_LINE_M, _HEADWAY_S = 2.5, 3.0
_MOST_LINKS = 1000


def lane_ahead(
    roads: RoadGraph, entity: Any, distance_m: float
) -> tuple[float, float, float, float] | None:
    at, turn, lengths_m = entity.transform, NONE, roads._links.table["length_m"]
    link, along_m, away_m = roads.nearest(at.x, at.y, at.heading)
    if away_m > _BY_A_ROAD_M:
        return None
    if isinstance(entity, Vehicle) and entity.course.is_on_road:
        turn = entity.course.turn
    along_m += distance_m
    for _ in range(_MOST_LINKS):
        if (link < roads.lanes and along_m <= lengths_m[link]) or not (onward := roads.after(link)):
            break
        heading = roads.pose(link, lengths_m[link])[3]
        straightest = onward[np.cos(roads.pose(onward, math.inf)[3] - heading).argmax()]
        along_m, link = max(along_m - lengths_m[link], 0), turn if turn in onward else straightest
    x, y, z, heading = map(float, roads.pose(link, along_m))
    return x, y, z, heading


def free_lane_points(
    world: ow.World, entity: type[Vehicle], x: Array, y: Array
) -> tuple[Array, Array, Array]:
    """Lanes, distances along them and poses near these points, where nobody would be run into."""
    roads = Terrain.of(world).atlas.roads
    if not roads.lanes:
        return np.zeros(0, int), np.zeros(0), np.zeros((0, 4))
    lane, along_m, _ = roads.nearest(x, y)
    last_m = roads._links.table["length_m"][lane] - _FROM_JUNCTIONS_M
    along_m = np.minimum(np.maximum(along_m, _FROM_JUNCTIONS_M), last_m)
    points = np.column_stack(roads.pose(lane, along_m))
    is_free = (last_m >= _FROM_JUNCTIONS_M) & roads.is_connected[lane]
    spots, vehicles = points[:, 0] + 1j * points[:, 1], world.all(entity)
    is_free &= ~np.triu(abs(spots[:, None] - spots) < _APART_M, 1).any(0)
    at, body = vehicles.transform, vehicles.body
    reach_m = _APART_M + _HEADWAY_S * np.hypot(body.vx, body.vy)
    spot, other = np.nonzero(abs(points[:, :1] - at.x) < reach_m)
    apart = (at.x[other] + 1j * at.y[other] - spots[spot]) * np.exp(-1j * points[spot, 3])
    is_moving = reach_m[other] > _APART_M + 1
    is_close = (abs(apart.imag) < _IN_LINE_M) | (
        is_moving & (abs(apart) < 2 * _APART_M) & (apart.real < 0)
    )
    is_free[spot[is_close & (-reach_m[other] < apart.real) & (apart.real < _APART_M)]] = False
    return lane[is_free], along_m[is_free], points[is_free]
