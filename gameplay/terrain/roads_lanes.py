"""Lays lanes along the stretches, and turns through the junctions."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from gameplay.terrain.roads_links import LINK, NONE, Links
from gameplay.terrain.roads_plan import (
    TURNING_CIRCLE_M,
    Road,
    Stretch,
    cross,
    distances,
    plan,
    points_at,
)
from replication.jit import Array

_LANE_STEP_M, _TURN_STEP_M = 2.0, 1.0
_CORNERING_M_S2, _SLOWING_M_S2 = 3.0, 2.0
_STRAIGHT, _HAIRPIN = math.radians(35), math.radians(150)
_PASSING_M, _PASSING_IN_A_BEND_M = 2.45, 3.4


@dataclass(eq=False)
class _Link:
    points: Array
    speed_m_s: float
    road: int
    junction: int
    source: int = NONE
    rank: int = 0
    phase: int = 0
    phases: int = 0
    bend: float = 0
    nexts: list[int] = field(default_factory=list)
    conflicts: list[int] = field(default_factory=list)


@dataclass(eq=False)
class _Arm:
    """A stretch where it meets a junction. Its lanes are listed from the middle to the kerb."""

    road: Road
    arriving: list[int]
    leaving: list[int]
    inward: Array


def lay_out(roads: Sequence[Road], lights: bool) -> Links:
    places, stretches = plan(roads)
    links: list[_Link] = []
    arms = defaultdict(list)
    for it in stretches:
        centre = _centre_line(it)
        forth = _add_lanes(links, it, centre, it.ends[1])
        back = [] if it.road.one_way else _add_lanes(links, it, centre[::-1], it.ends[0])
        arms[it.ends[0]].append(_Arm(it.road, back, forth, _unit(centre[0] - centre[1])))
        arms[it.ends[1]].append(_Arm(it.road, forth, back, _unit(centre[-1] - centre[-2])))
    junctions = np.c_[places, np.zeros(len(places))]
    for junction, meeting in sorted(arms.items()):
        first = len(links)
        _add_turns(links, meeting, lights)
        _find_conflicts(links, range(first, len(links)))
        for turn in links[first:]:
            reach_m = np.hypot(*(turn.points - places[junction])[:, :2].T).max() + 2
            junctions[junction, 3] = max(junctions[junction, 3], reach_m)
    return _packed(links, junctions)


def _unit(step: Array) -> Any:
    return step[..., :2] / np.maximum(np.hypot(step[..., 0], step[..., 1]), 1e-9)[..., None]


def _evenly(points: Array, step_m: float) -> Array:
    length_m = distances(points)[-1]
    return points_at(points, np.linspace(0, length_m, max(math.ceil(length_m / step_m), 2) + 1))


def _centre_line(it: Stretch) -> Array:
    along = np.linspace(it.from_m, it.to_m, math.ceil((it.to_m - it.from_m) / _LANE_STEP_M) + 1)
    centre = points_at(it.road.points, along)
    for _ in range(6):
        centre[1:-1] = (centre[:-2] + 2 * centre[1:-1] + centre[2:]) / 4
    return centre


def _add_lanes(links: list[_Link], it: Stretch, centre: Array, junction: int) -> list[int]:
    road, ahead = it.road, _unit(np.gradient(centre, axis=0))
    right = np.c_[ahead[:, 1], -ahead[:, 0], np.zeros(len(ahead))]
    for lane in range(road.lanes):
        aside_m = (lane + 0.5) * road.lane_m - road.one_way * road.reach_m
        points = _evenly(centre + right * aside_m, _LANE_STEP_M)
        links.append(_Link(points, road.speed_m_s, it.number, junction))
    return list(range(len(links) - road.lanes, len(links)))


def _bend(arm: _Arm, out: _Arm) -> float:
    """Positive to the left."""
    return math.atan2(cross(arm.inward, -out.inward), arm.inward @ -out.inward)


def _moves(arm: _Arm, arms: list[_Arm]) -> Iterator[tuple[int, int, _Arm]]:
    """Lanes go straight on side by side, and only the lane on that side turns off."""
    exits = [it for it in arms if it.leaving and it is not arm]
    exits = [it for it in exits if abs(_bend(arm, it)) < _HAIRPIN] or exits or [arm]
    last = len(arm.arriving) - 1
    has_straight = any(abs(_bend(arm, it)) < _STRAIGHT for it in exits)
    for n, lane in enumerate(arm.arriving):
        for out in exits:
            bend, beside = _bend(arm, out), min(n, len(out.leaving) - 1)
            if abs(bend) < _STRAIGHT or len(exits) == 1:
                into = out.leaving[beside : None if n == last else beside + 1]
            else:
                is_outer = n == (0 if bend > 0 else last)
                into = out.leaving if is_outer or not has_straight else []
            yield from ((lane, it, out) for it in into)


def _phases(arms: list[_Arm]) -> list[list[_Arm]]:
    """Arms that face one another are green together."""
    waiting, phases = [it for it in arms if it.arriving], []
    while waiting:
        arm = waiting.pop(0)
        facing = [it for it in waiting if abs(_bend(arm, it)) < _STRAIGHT][:1]
        waiting = [it for it in waiting if it not in facing]
        phases.append([arm, *facing])
    return phases


def _add_turns(links: list[_Link], arms: list[_Arm], lights: bool) -> None:
    phases = _phases(arms)
    is_busy = len(arms) > 3 or (len(arms) == 3 and all(it.road.lanes > 1 for it in arms))
    lit = len(phases) if lights and is_busy and len(phases) > 1 else 0
    ranked = sorted(
        phases, key=lambda phase: (len(phase), max((a.road.lanes, a.road.speed_m_s) for a in phase))
    )
    for number, phase in enumerate(ranked):
        for arm in phase:
            for lane, into, out in _moves(arm, arms):
                before, after, bend = links[lane], links[into], _bend(arm, out)
                shape = _turning_circle if out is arm else _curve
                points = shape(before.points[-1], arm.inward, after.points[0], -out.inward)
                speed_m_s = min(before.speed_m_s, after.speed_m_s)
                turn = _Link(_evenly(points, _TURN_STEP_M), speed_m_s, before.road, before.junction)
                turn.source, turn.nexts, turn.bend = lane, [into], bend
                turn.rank = 2 * number + (bend < _STRAIGHT)
                before.phase, before.phases = turn.phase, turn.phases = number, lit
                before.nexts.append(len(links))
                links.append(turn)


def _curve(start: Array, out: Array, end: Array, into: Array) -> Any:
    """A cubic that is close to an arc."""
    bend = math.acos(min(max(float(out @ into), -1), 1))
    handle_m = math.dist(start[:2], end[:2]) / (3 * math.cos(bend / 4) ** 2)
    second, third = start + np.r_[out, 0] * handle_m, end - np.r_[into, 0] * handle_m
    t = np.linspace(0, 1, 33)[:, None]
    return (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * second + t * third) + t**3 * end


def _turning_circle(start: Array, out: Array, end: Array, into: Array) -> Array:
    radius_m = max(TURNING_CIRCLE_M, math.dist(start, end) / 2)
    ahead, left = np.r_[out, 0], np.array([-out[1], out[0], 0])
    middle = (start + end) / 2 + ahead * 2 * TURNING_CIRCLE_M
    angle = np.linspace(-math.pi / 2, math.pi / 2, 17)[:, None]
    arc = middle + radius_m * (np.cos(angle) * ahead + np.sin(angle) * left)
    return np.vstack([_curve(start, out, arc[0], out), arc, _curve(arc[-1], into, end, into)])


def _find_conflicts(links: list[_Link], turns: range) -> None:
    flat = {n: links[n].points[:, 0] + 1j * links[n].points[:, 1] for n in turns}
    for a, b in combinations(turns, 2):
        one, other = links[a], links[b]
        is_bent = max(abs(one.bend), abs(other.bend)) > _STRAIGHT
        needed_m = _PASSING_IN_A_BEND_M if is_bent else _PASSING_M
        if one.source != other.source and abs(flat[a][:, None] - flat[b]).min() < needed_m:
            one.conflicts.append(b)
            other.conflicts.append(a)


def _speeds(link: _Link, along_m: Array) -> Any:
    ahead = _unit(np.diff(link.points, axis=0))
    curvature = np.pad(abs(cross(ahead[:-1], ahead[1:])) / along_m[1], 1, "edge")
    squared = np.minimum(_CORNERING_M_S2 / np.maximum(curvature, 1e-9), link.speed_m_s**2)
    slowing = 2 * _SLOWING_M_S2 * along_m
    return np.sqrt(np.minimum.accumulate((squared + slowing)[::-1])[::-1] - slowing)


def _packed(links: list[_Link], junctions: Array) -> Links:
    rows, points, first = [], [np.zeros((0, 4))], 0
    lists: list[int] = []
    for it in links:
        along_m = distances(it.points)
        points.append(np.c_[it.points, _speeds(it, along_m)])
        spans = (len(lists), len(it.nexts), len(lists) + len(it.nexts), len(it.conflicts))
        about = (it.source, it.junction, it.road, it.rank, it.phase, it.phases)
        rows.append((along_m[-1], first, len(along_m) - 1, *spans, *about))
        first += len(along_m)
        lists += it.nexts + it.conflicts
    return Links(
        np.array(rows, LINK),
        np.vstack(points).astype("<f4"),
        np.array(lists, "<i4"),
        junctions.astype("<f4"),
    )
