"""The way by road to a blip, in few enough points to send."""

import math
from typing import Any

import numpy as np

from gameplay.markers.guide import MAX_ROUTE_POINTS
from gameplay.terrain.roads import RoadGraph
from replication.jit import Array

_TOLERANCE_M = 2.0
_ON_FOOT_M = 30


def off_line_m(points: Array, starts: Array, ends: Array) -> Array:
    """The distance from each point to its stretch of line. Either may be one for all."""
    along, to_point = ends - starts, points - starts
    share = (to_point * along).sum(-1) / np.maximum((along * along).sum(-1), 1e-9)
    far_m: Array = np.linalg.norm(to_point - np.clip(share, 0, 1)[..., None] * along, axis=-1)
    return far_m


def _corners(line: Array) -> Array:
    """Douglas and Peucker's simplification. Past the limit, the nearest part stays exact."""
    kept, spans = [0, len(line) - 1], [(0, len(line) - 1)]
    while spans and len(kept) < MAX_ROUTE_POINTS:
        first, last = spans.pop()
        off_m = off_line_m(line[first:last], line[first], line[last])
        if off_m.max() > _TOLERANCE_M:
            kept.append(worst := first + int(off_m.argmax()))
            spans += [(worst, last), (first, worst)]
    return line[sorted(kept)]


def route_between(
    roads: RoadGraph, start: tuple[float, float], end: tuple[float, float]
) -> list[int]:
    """A straight line where no road leads, or where the end is too near for one to help."""
    by_road: Any = roads.route(start, end)[::2, :2] if math.dist(start, end) > _ON_FOOT_M else []
    line = np.vstack([start, *by_road, end])
    points: list[int] = _corners(line).round().astype(np.int64).ravel().tolist()
    return points
