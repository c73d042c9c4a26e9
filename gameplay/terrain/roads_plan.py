"""Roads as they are drawn, and the junctions and stretches that they make."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from replication.jit import Array

LANE_M = 3.5
MAX_LANES = 4
TURNING_CIRCLE_M = 5.0  # the radius that cars drive at a dead end
_SEARCH_STEP_M = 4.0
_OVERPASS_M = 3.5
_CORNER = math.radians(35)  # a sharper bend is driven as a junction
_SHORTEST_LANE_M = 8.0
_CROSSING_M = 3.5  # between a stop line and the lanes that pass it
_LONGEST_SETBACK_M = 30.0


@dataclass(frozen=True, eq=False)
class Road:
    """A centre line of points (x, y, z), with `lanes` each way. Traffic keeps right.

    A lane is at most 3.5 m wide, and what is left of `width_m` lies at the kerbs.
    """

    points: Any
    _: KW_ONLY
    width_m: float = 8
    lanes: int = 1
    speed_m_s: float = 14
    one_way: bool = False

    def __post_init__(self) -> None:
        points = np.array(self.points, float)
        if points.ndim != 2 or points.shape[1] not in (2, 3) or not (abs(points) < 1e6).all():
            raise ValueError("a road's points are rows of (x, y, z) or (x, y), within 1,000 km")
        points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
        points = points[np.diff(distances(points), prepend=-1) > 1e-3]
        if len(points) < 2:
            raise ValueError("a road needs two different points")
        if self.lanes not in range(1, MAX_LANES + 1):
            raise ValueError(f"a road has 1 to {MAX_LANES} lanes each way, not {self.lanes!r}")
        if not (self.lane_m >= 2.5 and self.width_m <= 100):
            raise ValueError(
                f"width_m={self.width_m} must give each lane 2.5 m, and be 100 m at most"
            )
        if not 0 < self.speed_m_s <= 100:
            raise ValueError(f"a road's speed_m_s is above 0 and at most 100, not {self.speed_m_s}")
        object.__setattr__(self, "points", points)

    @property
    def lane_m(self) -> float:
        """The width of one lane."""
        return min(self.width_m / (self.lanes * (2 - self.one_way)), LANE_M)

    @property
    def reach_m(self) -> float:
        """How far the lanes reach from the centre line."""
        return self.lane_m * self.lanes / (1 + self.one_way)


class Stretch(NamedTuple):
    """A road between two junctions."""

    number: int
    road: Road
    from_m: float
    to_m: float
    ends: tuple[int, int]


def distances(points: Array) -> Array:
    return np.concatenate([[0], np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum()])


def points_at(points: Array, along_m: Any) -> Array:
    known = distances(points)
    return np.stack([np.interp(along_m, known, axis) for axis in points.T], -1)


def cross(a: Array, b: Array) -> Any:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def plan(roads: Sequence[Road]) -> tuple[Array, list[Stretch]]:
    """Each junction's place, and the stretches, cut back to their stop lines."""
    cuts, same = _meetings(roads)
    places = np.array([points_at(roads[number].points, at_m) for number, at_m in cuts])
    pairs = pairwise(sorted(range(len(cuts)), key=cuts.__getitem__))
    whole = [
        Stretch(cuts[a][0], roads[cuts[a][0]], cuts[a][1], cuts[b][1], (a, b))
        for a, b in pairs
        if cuts[a][0] == cuts[b][0]
    ]
    short = [it.to_m - it.from_m < _SHORTEST_LANE_M for it in whole]
    while True:  # junctions with no room for a car between them become one
        same += [it.ends for it, is_short in zip(whole, short, strict=True) if is_short]
        whole = [it for it, is_short in zip(whole, short, strict=True) if not is_short]
        junction = _groups(len(cuts), same)
        stretches = _cut_back(
            [it._replace(ends=(junction[it.ends[0]], junction[it.ends[1]])) for it in whole]
        )
        short = [it.to_m - it.from_m < _SHORTEST_LANE_M for it in stretches]
        if not any(short):
            sums = np.stack([np.bincount(junction, axis) for axis in places.T], -1)
            return sums / np.bincount(junction)[:, None], stretches


def _groups(count: int, same: list[tuple[int, int]]) -> list[int]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(same)), np.array(same, int).reshape(-1, 2).T), (count, count))
    return list(connected_components(graph, directed=False)[1].tolist())


def _meetings(roads: Sequence[Road]) -> tuple[list[tuple[int, float]], list[tuple[int, int]]]:
    """Cuts (a road and how far along it), and the pairs of cuts that are at one place."""
    from scipy.spatial import KDTree

    cuts: list[tuple[int, float]] = []
    rows, ends = [], []
    for number, road in enumerate(roads):
        known, steps = distances(road.points), np.diff(road.points[:, :2], axis=0)
        bends = np.arctan2(cross(steps[:-1], steps[1:]), (steps[:-1] * steps[1:]).sum(1))
        ends += [len(cuts), len(cuts) + 1]
        cuts += [(number, at) for at in (0.0, known[-1], *known[1:-1][abs(bends) > _CORNER])]
        along = np.linspace(0, known[-1], math.ceil(known[-1] / _SEARCH_STEP_M) + 1)
        at, numbers = points_at(road.points, along), np.full(len(along) - 1, number)
        rows.append(np.c_[at[:-1], np.diff(at, axis=0), along[:-1], np.diff(along), numbers])
    start, step, (from_m, span_m, owner) = (it := np.vstack(rows))[:, :3], it[:, 3:6], it[:, 6:].T
    tree, same = KDTree((start + step / 2)[:, :2]), []

    def cut(piece: int, share: float) -> int:
        cuts.append((int(owner[piece]), from_m[piece] + span_m[piece] * share))
        return len(cuts) - 1

    a, b = tree.query_pairs(_SEARCH_STEP_M + 0.1, output_type="ndarray").T
    slant, apart = cross(step[a], step[b]), start[b] - start[a]
    slant[abs(slant) < 1e-6] = np.nan
    on_a, on_b = cross(apart, step[b]) / slant, cross(apart, step[a]) / slant
    meet = (np.maximum(abs(on_a - 0.5), abs(on_b - 0.5)) < 0.501) & (abs(apart[:, 2]) < _OVERPASS_M)
    for n in np.flatnonzero(meet & ((owner[a] != owner[b]) | (abs(a - b) > 1))):
        same.append((cut(a[n], on_a[n]), cut(b[n], on_b[n])))

    half_m = np.array([road.width_m / 2 + 1 for road in roads])[owner.astype(int)]
    for end in ends:  # one that stops on another road joins it
        number, at_m = cuts[end]
        point = roads[number].points[-1 if at_m else 0]
        near = np.array(tree.query_ball_point(point[:2], half_m.max() + _SEARCH_STEP_M), int)
        near = near[(owner[near] != number) | (abs(from_m[near] - at_m) > 4 * half_m[near])]
        share = ((point - start[near]) * step[near])[:, :2].sum(1) / span_m[near] ** 2
        miss = start[near] + step[near] * share.clip(0, 1)[:, None] - point
        miss_m = np.hypot(miss[:, 0], miss[:, 1])
        joins = (miss_m <= half_m[near]) & (abs(miss[:, 2]) < _OVERPASS_M)
        for other in np.unique(owner[near[joins]]):
            n = np.where(joins & (owner[near] == other), miss_m, np.inf).argmin()
            same.append((end, cut(near[n], share[n].clip(0, 1))))
    return cuts, same


def _cut_back(stretches: list[Stretch]) -> list[Stretch]:
    arms = defaultdict(list)
    for n, it in enumerate(stretches):
        look_m = min(it.to_m - it.from_m, 12)
        along = [it.from_m, it.from_m + look_m, it.to_m, it.to_m - look_m]
        for side, (at, on) in enumerate(points_at(it.road.points, along).reshape(2, 2, 3)):
            arms[it.ends[side]].append((n, side, math.atan2(*(on - at)[1::-1]), it.road.reach_m))
    back_m = np.zeros((len(stretches), 2))
    for meeting in arms.values():
        for arm in meeting:
            n, side, heading, reach_m = arm
            clear_m = 0.0 if len(meeting) > 1 else 2 * TURNING_CIRCLE_M
            for _, _, other_heading, other_m in (it for it in meeting if it is not arm):
                cos, sin = math.cos(heading - other_heading), abs(math.sin(heading - other_heading))
                parts_m = (other_m + reach_m * cos) / max(sin, 0.05) if cos > 0 else other_m * sin
                clear_m = max(clear_m, parts_m)
            back_m[n, side] = min(clear_m + _CROSSING_M, _LONGEST_SETBACK_M)
    return [
        it._replace(from_m=it.from_m + first_m, to_m=it.to_m - last_m)
        for it, (first_m, last_m) in zip(stretches, back_m.tolist(), strict=True)
    ]
