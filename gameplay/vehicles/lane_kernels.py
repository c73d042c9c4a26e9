"""Where a car is on the road graph, and the way that lies ahead of it."""

import math
from typing import Any

from gameplay.terrain.roads_links import NONE, Links
from gameplay.vehicles.records import CRUISE, FLEE, length_of
from replication.jit import Array, inner, shared

STEP_M = 2.0  # between the points of a path; the first lies one step behind the car
PATH_POINTS = 72
_LOST_M = 12.0
_MOST_HOPS = 3


@inner
def lane_of(links: Links, link: int) -> int:
    """The link itself if it is a lane, or else the lane that it leads to."""
    it = links.table[link]
    return link if it["source"] == NONE else int(links.lists[it["first_next"]])


@inner
def _point_on(links: Links, link: int, along_m: float) -> tuple[float, float, float, float]:
    """Past either end, it goes straight on."""
    it, points = links.table[link], links.points
    steps = along_m / it["length_m"] * it["steps"]
    whole = int(min(max(steps, 0.0), it["steps"] - 1))
    n, share = it["first"] + whole, steps - whole
    x = points[n, 0] + (points[n + 1, 0] - points[n, 0]) * share
    y = points[n, 1] + (points[n + 1, 1] - points[n, 1]) * share
    return x, y, float(points[n, 2]), float(points[n, 3])


@shared
def point_ahead(links: Links, car: Any, ahead_m: float) -> tuple[float, float, float, float]:
    """x, y, z and the speed limit."""
    link, turn, along_m = car.link, car.turn, car.along_m + ahead_m
    for _ in range(_MOST_HOPS):
        length_m = links.table[link]["length_m"]
        if along_m <= length_m:
            break
        onward = lane_of(links, link)
        if onward == link:
            onward, turn = turn, NONE
        if onward == NONE:
            break
        link, along_m = onward, along_m - length_m
    return _point_on(links, link, along_m)


@inner
def trace(links: Links, car: Any, path: Array, count: int) -> None:
    """`point_ahead` for each step, in one walk along the links."""
    link, turn, along_m, hops = car.link, car.turn, car.along_m - STEP_M, 0
    for n in range(count):
        while along_m > links.table[link]["length_m"] and hops < _MOST_HOPS:
            onward = lane_of(links, link)
            if onward == link:
                onward, turn = turn, NONE
            hops = _MOST_HOPS if onward == NONE else hops + 1
            if onward != NONE:
                link, along_m = onward, along_m - links.table[link]["length_m"]
        path[n, 0], path[n, 1], _, path[n, 2] = _point_on(links, link, along_m)
        along_m += STEP_M


@shared
def _project(links: Links, car: Any) -> None:
    """Walk along the link to the foot of the car. A clone may have to start from its beginning."""
    length_m = links.table[car.link]["length_m"]
    for _ in range(8):
        from_m = min(max(car.along_m, 0.0), length_m)
        x, y, _, _ = _point_on(links, car.link, from_m)
        next_x, next_y, _, _ = _point_on(links, car.link, from_m + 0.25)
        dx, dy = car.x - x, car.y - y
        ahead_m = (dx * (next_x - x) + dy * (next_y - y)) * 4
        car.along_m = from_m + ahead_m
        car.off_m = (dy * (next_x - x) - dx * (next_y - y)) * 4
        if abs(ahead_m) < 2 or not 0 < car.along_m < length_m:
            break


@shared
def locate(links: Links, car: Any) -> None:
    """Bring `link`, `along_m` and `off_m` up to date. A client may have written any numbers."""
    table = links.table
    if not 0 <= car.link < len(table):
        car.link = NONE
        return
    lane = lane_of(links, car.link)
    if not (0 <= car.turn < len(table) and table[car.turn]["source"] == lane):
        car.turn, car.has_claim = NONE, False
    _project(links, car)
    onward = car.turn if lane == car.link else lane
    if car.along_m > table[car.link]["length_m"] and onward != NONE:
        if lane == car.link:
            car.turn, car.has_claim = NONE, False
            car.plan_in_s = car.plan_in_s if car.plan == CRUISE else min(car.plan_in_s, 0.0)
        car.link, car.along_m = onward, 0.0
        _project(links, car)
    past_m = max(-car.along_m, car.along_m - table[car.link]["length_m"])
    if max(abs(car.off_m), past_m) > _LOST_M:
        car.plan_in_s = min(car.plan_in_s, 2.0)
    elif car.plan == CRUISE:
        car.plan_in_s = 2.0  # on its lane, it never needs a plan
    lane = lane_of(links, car.link)
    car.to_line_m = table[car.link]["length_m"] - car.along_m - car.length_m / 2
    car.to_line_m += table[lane]["length_m"] if lane != car.link else 0.0


@shared
def choose_turn(links: Links, car: Any, dice: int) -> None:
    """At random, or as the crow flies until a route is planned. It avoids the one that it had."""
    lane = links.table[lane_of(links, car.link)]
    best, best_score = NONE, -math.inf
    for n in range(lane["first_next"], lane["first_next"] + lane["nexts"]):
        turn = links.lists[n]
        onward = links.table[lane_of(links, turn)]
        score = float((car.id % 9973 + dice + 31 * n) ** 3 % 1009)
        if car.plan != CRUISE:
            end = onward["first"] + onward["steps"]
            score = length_of(links.points[end, 0] - car.goal_x, links.points[end, 1] - car.goal_y)
            score = score if car.plan == FLEE else -score
        score -= 1e6 * (turn == car.turn) + 1e7 * (onward["nexts"] == 0)
        if score > best_score:
            best, best_score = turn, score
    car.turn, car.has_claim = best, False
