"""Where the players are looking from."""

import math
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import positions
from gameplay.senses.watcher_kernels import find_nearest
from replication.jit import Array, plain

NEAR_M = 35  # nothing appears so near to a player who has had a look
_JUMP_M = 80
# When, after a player comes, the land round them is filled. Its tiles are in by the last.
_FILLS_S = (0, 0.15, 0.3, 0.45)


class Watchers:
    """The players that have a viewpoint, in order of joining, as columns. On a client, none."""

    def __init__(self) -> None:
        self._tick = -1
        self._roll = (0, 0)  # how many have ever come, and how many are here
        self._players: list[ow.Session] = []
        self._spectators: list[ow.Session] = []
        self._seats = np.zeros(0, np.int64)
        self._came_ticks = np.zeros(0, np.int64)  # when each joined or jumped
        self._last_came_tick = -(1 << 40)
        self._fill_ticks = [0]
        self._take([], np.zeros((3, 0)), np.zeros(0, np.bool_))

    @classmethod
    def of(cls, world: ow.World) -> "Watchers":
        """They are looked up once in each tick."""
        watchers = world.resource(cls)
        if watchers._tick != world.tick and world.is_server:
            watchers._tick = world.tick
            watchers._look(world)
        return watchers

    def _look(self, world: ow.World) -> None:
        """As each `session.viewpoint` would say."""
        roster = world._engine.roster
        if self._roll != (roll := (roster.arrivals, len(roster.by_id))):
            self._roll, self._players, self._spectators = roll, world.sessions, world.spectators
            self._seats = np.array([each._seat for each in self._players], np.int64)
        records, seats, sessions = roster.seats.records, self._seats, self._players
        rows = np.empty((3, len(seats)))
        rows[:2] = positions(world._store, records["avatar"][seats])
        rows[2] = records["view_m"][seats]
        has_body = np.isfinite(rows[0])
        if len(bodiless := (~has_body).nonzero()[0]):
            for n in bodiless.tolist():
                rows[:2, n] = sessions[n].viewpoint or np.nan
            placed = np.isfinite(rows[0]).nonzero()[0]
            sessions, rows = [sessions[n] for n in placed.tolist()], rows.take(placed, axis=1)
            has_body = has_body[placed]
        self._note_arrivals(world, sessions, rows)
        self._take(sessions, rows, has_body)

    def _note_arrivals(self, world: ow.World, sessions: list[ow.Session], rows: Array) -> None:
        x, y = self.x, self.y
        if sessions != self.sessions:
            places = {session.id: n for n, session in enumerate(self.sessions)}
            was = np.array([places.get(session.id, -1) for session in sessions], np.int64)
            x, y = np.append(x, np.inf)[was], np.append(y, np.inf)[was]
            self._came_ticks = np.append(self._came_ticks, 0)[was]
        if len(came := (abs(rows[0] - x) + abs(rows[1] - y) > _JUMP_M).nonzero()[0]):
            self._came_ticks[came] = self._last_came_tick = world.tick
            self._fill_ticks = [math.ceil(at_s * world.tick_hz - 1e-9) for at_s in _FILLS_S]

    def _newcomers(self) -> "Watchers | None":
        """Those round whom the land is to be filled in this tick, if any."""
        if self._tick - self._last_came_tick > self._fill_ticks[-1]:
            return None
        ages = (self._tick - self._came_ticks).tolist()
        if not (new := [n for n, age in enumerate(ages) if age in self._fill_ticks]):
            return None
        them, rows = Watchers(), np.array([self.x, self.y, self.view_m]).take(new, axis=1)
        them._take([self.sessions[n] for n in new], rows, self.has_body[new])
        return them

    def _is_unnoticed(self, x: Any, y: Any, ratio: float) -> Array:
        """Whether something may appear at each point: outside everyone's `view_m * ratio`, but for
        those who have not been sent the place yet, or are only just getting its land.
        """
        reach_m, ages = self.view_m * ratio, self._tick - self._came_ticks
        if self._tick - self._last_came_tick <= self._fill_ticks[-1]:
            near_m = np.minimum(reach_m, NEAR_M) * (ages > 0)
            reach_m = np.where(ages > self._fill_ticks[-1], reach_m, near_m)
        return np.asarray(self._find(x, y, reach_m[self._by_x])[1] >= 0)

    def _take(self, sessions: list[ow.Session], rows: Array, has_body: Array) -> None:
        self.sessions, self.has_body = sessions, has_body
        self.x, self.y, self.view_m = rows[0], rows[1], rows[2]
        self._by_x = self.x.argsort(kind="stable")
        self._sorted = rows.take(self._by_x, axis=1)

    def __len__(self) -> int:
        return len(self.sessions)

    def nearest(self, x: Any, y: Any) -> tuple[Array, Array]:
        """For each point, the nearest one's index and distance; -1 and inf if there is none."""
        return self._find(x, y, np.zeros(len(self)))

    def beyond_view_m(self, x: Any, y: Any, ratio: Any = 1) -> Array:
        """How far each point is outside everyone's `view_m * ratio`: negative if in sight."""
        return self._find(x, y, (self.view_m * ratio)[self._by_x])[1]

    def _find(self, x: Any, y: Any, reach_m: Array) -> tuple[Array, Array]:
        x, y, order = plain(np.ravel(x)), plain(np.ravel(y)), self._by_x
        xs, ys = self._sorted[0], self._sorted[1]
        which, far_m = xs.searchsorted(x), np.empty(len(x))
        find_nearest(xs, ys, reach_m, x, y, which, far_m)
        return order[which] if len(order) else which, far_m


def warm_up_watchers() -> None:
    Watchers().nearest([0], [0])
