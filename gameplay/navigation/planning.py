"""The queue of walkers that wait for a way, and what is tried for each."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.navigation.footing_kernels import SURFACE
from gameplay.navigation.searching import Point, Searcher
from gameplay.navigation.stride_kernels import ESCAPE_M
from gameplay.navigation.trip import AWAY, IDLE, LOST, MAX_WAYPOINTS, WAITING, WALKING
from gameplay.navigation.trips import WalkerTrips
from gameplay.navigation.walker import Walker
from gameplay.navigation.way_kernels import FOUND, GAVE_UP, MOST_STEPS, PORCH_M, SHUT_IN, WINDOW
from gameplay.parts.ticks import game_tick
from replication.jit import Array

NEAR_M = 80  # a trip of up to this is searched cell by cell at first
NEAR_STEPS = 5000
SNAP_M = 1.5  # how far from a goal where nobody can stand is near enough
CAVE_M = WINDOW - 8
_LEG_M = 48
_FLIGHT_M = 60
_PATIENCE_S = 20  # for tiles, which count as walls after that
_RETRY_TICKS = 2
_PLAN_STEPS = 400  # what a plan costs besides its searches


class Planner:
    def __init__(self, world: ow.World, searcher: Searcher) -> None:
        self._world, self._searcher = world, searcher
        self._trips = world.resource(WalkerTrips)
        self._way = np.zeros((MAX_WAYPOINTS, 2))

    def serve(self, budget: int) -> None:
        """First come, first served. One that must wait for tiles goes to the back."""
        trips, searcher, tick = self._trips, self._searcher, game_tick(self._world)
        records = trips.records
        if len(waiting := (trips.states == WAITING).nonzero()[0]):
            waiting = waiting[records["ticket"][waiting] <= tick]
            waiting = waiting[np.lexsort((records["id"][waiting], records["ticket"][waiting]))]
        searcher.steps = trips.debt
        for slot in waiting[: budget // _PLAN_STEPS + 1].tolist():
            if searcher.steps >= budget:
                break
            searcher.steps += _PLAN_STEPS
            trip = records[slot]
            may_wait = tick - trip["asked_tick"] < _PATIENCE_S * self._world.tick_hz
            trip["state"] = trips.states[slot] = state = self._plan(trip, bool(may_wait))
            trip["ticket"] = tick + _RETRY_TICKS
            trips.plans += state == WALKING
            trips.lost += state == LOST
        trips.debt = max(searcher.steps - budget, 0)

    def _plan(self, trip: Any, may_wait: bool) -> int:
        """Returns the trip's new state."""
        searcher, entity = self._searcher, self._world.get(int(trip["id"]))
        if entity is None or not entity.is_authority:
            return IDLE
        start, goal = _start_of(trip), (float(trip["goal_x"]), float(trip["goal_y"]))
        if trip["mode"] == AWAY:
            return self._flee(trip, start, goal, may_wait)
        itinerary = entity.node(Walker).itinerary
        if trip["floor"] < 0 and trip["goal_floor"] < 0:
            return self._go_overland(trip, itinerary, goal, float(trip["range_m"]), may_wait)
        if not searcher.has_tiles(start, goal):
            return WAITING if may_wait else LOST
        state = self._go_by_cave(trip, itinerary, goal, may_wait)
        is_unsure = state == LOST and may_wait
        if is_unsure and not (self._has_tiles_around(start) & self._has_tiles_around(goal)):
            return WAITING
        return state

    def _go_by_cave(self, trip: Any, itinerary: Any, goal: Point, may_wait: bool) -> int:
        """Out by the nearest mouth, over the land, and in by the mouth nearest to the goal."""
        searcher, start, range_m = self._searcher, _start_of(trip), float(trip["range_m"])
        floor, goal_floor = float(trip["floor"]), float(trip["goal_floor"])
        is_inside = floor >= 0 and searcher.footing_near(*start, floor, 0)[2] >= 0
        mouth = None
        if not is_inside:
            if goal_floor < 0:
                return self._go_overland(trip, itinerary, goal, range_m, may_wait)
            if (mouth := searcher.way_out(goal, goal_floor, self._way)[0]) is None:
                return LOST
        is_at_hand = mouth is None or math.dist(start, mouth) < PORCH_M - 2
        if goal_floor >= 0 and is_at_hand and math.dist(start, goal) <= CAVE_M:
            within_m = max(range_m - 0.75, 0.0)
            if self._search(trip, goal, within_m, MOST_STEPS, goal_floor, is_goal=True) == FOUND:
                return WALKING
        if mouth is not None:
            if math.dist(start, mouth) < 1:
                return LOST
            state = self._go_overland(trip, itinerary, mouth, 0.0, may_wait)
            trip["is_partial"], trip["is_exact"] = True, False
            return state
        mouth, count = searcher.way_out(start, floor, self._way)
        if mouth is None:
            return LOST
        if goal_floor >= 0:  # in another cave, unless it is only too far off in this one
            other = searcher.way_out(goal, goal_floor, self._way.copy())[0]
            if other is None or math.dist(mouth, other) < PORCH_M:
                return LOST
        self._adopt(trip, count, is_partial=True, is_exact=False)
        return WALKING

    def _go_overland(
        self, trip: Any, itinerary: Any, goal: Point, range_m: float, may_wait: bool
    ) -> int:
        searcher, start = self._searcher, _start_of(trip)
        far_m = math.dist(start, goal)
        if (stored := itinerary.route) is not None:
            if len(gates := _gates_in(stored, goal, far_m)):
                state = self._take_leg(trip, itinerary, goal, range_m, gates, may_wait)
                if state != LOST:
                    return state
            itinerary.route = None

        if not searcher.has_tiles(start, goal):
            return WAITING if may_wait else LOST
        x, y, _ = searcher.footing_near(*goal, math.inf, min(range_m + SNAP_M, ESCAPE_M)).tolist()
        if math.isnan(x):
            return LOST
        aim = x, y
        if far_m <= NEAR_M:
            within_m = max(range_m - 0.75, 0.0) if aim == goal else 0.0
            outcome = self._search(trip, aim, within_m, NEAR_STEPS, is_goal=aim == goal)
            if outcome == FOUND:
                return WALKING
            if may_wait and not self._has_tiles_around(start):
                return WAITING
            if outcome == SHUT_IN:
                return LOST
        if (route := searcher.route(start, aim, may_wait=may_wait)) is None:
            return WAITING
        if not len(route):
            return LOST
        return self._take_leg(trip, itinerary, goal, range_m, route, may_wait)

    def _take_leg(
        self, trip: Any, itinerary: Any, goal: Point, range_m: float, gates: Array, may_wait: bool
    ) -> int:
        """Head for a gate some way ahead, and store what is left of the route."""
        start = _start_of(trip)
        ahead = [(x + 0.5, y + 0.5) for x, y in gates[:4].tolist()]
        far_m = [math.dist(start, gate) for gate in ahead]
        if far_m[0] > 2 * _LEG_M:
            return LOST
        last = next((n - 1 for n in range(2, len(ahead)) if far_m[n] > _LEG_M), len(ahead) - 1)
        is_final = last == len(gates) - 1
        is_goal = is_final and (int(goal[0]), int(goal[1])) == tuple(gates[last])
        if far_m[last] > CAVE_M:
            return LOST
        self._store(itinerary, goal, gates)
        if may_wait and not self._searcher.has_tiles(start, *ahead[: last + 1]):
            return WAITING
        within_m = max(range_m - 0.75, 0.0) if is_goal else 0.0
        if self._search(trip, ahead[last], within_m, MOST_STEPS, is_goal=is_goal) != FOUND:
            return LOST
        trip["is_far"] = True
        if is_final and not trip["is_partial"]:
            itinerary.route = None
            trip["is_partial"] = not is_goal and math.dist(ahead[last], goal) > SNAP_M + 1
        else:
            self._store(itinerary, goal, gates[0 if trip["is_partial"] else last :])
            trip["is_partial"] = True
        return WALKING

    @staticmethod
    def _store(itinerary: Any, goal: Point, gates: Array) -> None:
        itinerary.route = np.concatenate([[goal], gates]).astype("<i4").tobytes()

    def _flee(self, trip: Any, start: Point, threat: Point, may_wait: bool) -> int:
        near_m = math.dist(start, threat)
        beyond_m = min(float(trip["range_m"]), near_m + _FLIGHT_M) + 0.1
        outcome, count, _ = self._searcher.way(
            start, float(trip["floor"]), threat, SURFACE, beyond_m, True, NEAR_STEPS, self._way
        )
        if outcome != FOUND and math.dist(self._way[count - 1], threat) < near_m + 1:
            if outcome == GAVE_UP and self._search(trip, threat, beyond_m, MOST_STEPS) == FOUND:
                return WALKING
            return WAITING if may_wait and not self._has_tiles_around(start) else LOST
        self._adopt(trip, count, is_partial=False, is_exact=False)
        return WALKING

    def _search(
        self,
        trip: Any,
        aim: Point,
        range_m: float,
        most_steps: int,
        aim_floor: float = SURFACE,
        *,
        is_goal: bool = False,
    ) -> int:
        start, floor = _start_of(trip), float(trip["floor"])
        outcome, count, is_whole = self._searcher.way(
            start, floor, aim, aim_floor, range_m, bool(trip["mode"] == AWAY), most_steps, self._way
        )
        if outcome == FOUND:
            is_there = is_whole and (self._way[count - 1] // 1).tolist() == [
                aim[0] // 1,
                aim[1] // 1,
            ]
            if is_there:
                self._way[count - 1] = aim
            self._adopt(trip, count, is_partial=not is_whole, is_exact=is_there and is_goal)
        return outcome

    def _adopt(self, trip: Any, count: int, *, is_partial: bool, is_exact: bool) -> None:
        trip["way"], trip["count"], trip["next"] = self._way, count, 0
        trip["is_partial"], trip["is_exact"], trip["is_far"] = is_partial, is_exact, False

    def _has_tiles_around(self, place: Point) -> bool:
        x, y = place
        return self._searcher.has_tiles(*((x + i, y + j) for i in (-48, 48) for j in (-48, 48)))


def _start_of(trip: Any) -> Point:
    return float(trip["x"]), float(trip["y"])


def _gates_in(route: object, goal: Point, far_m: float) -> Array:
    """The gates of a stored route, if it leads to this goal. A holder may have stored anything."""
    if isinstance(route, bytes) and route and len(route) % 8 == 0:
        cells = np.frombuffer(route, "<i4").reshape(-1, 2)
        if math.dist(cells[0], goal) <= max(2, 0.1 * far_m):
            return cells[1:]
    return np.zeros((0, 2), np.int32)
