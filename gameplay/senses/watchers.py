"""Where the players are looking from."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.senses.watcher_kernels import find_nearest
from replication.jit import Array, plain


class Watchers:
    """The players that have a viewpoint, in order of joining, as columns. On a client, none."""

    def __init__(self) -> None:
        self._tick = -1
        self._look([])

    @classmethod
    def of(cls, world: ow.World) -> "Watchers":
        """They are looked up once in each tick."""
        watchers = world.resource(cls)
        if watchers._tick != world.tick and world.is_server:
            watchers._tick = world.tick
            watchers._look(world.sessions)
        return watchers

    @classmethod
    def warm_up(cls) -> None:
        cls().nearest([0], [0])

    def _look(self, sessions: list[ow.Session]) -> None:
        placed = [(each, at) for each in sessions if (at := each.viewpoint) is not None]
        self.sessions = [session for session, _ in placed]
        rows = np.array([(*at, session.view_m) for session, at in placed]).reshape(-1, 3)
        self.x, self.y, self.view_m = map(plain, rows.T)
        self._by_x = np.argsort(self.x, kind="stable")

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
        which, far_m = np.searchsorted(self.x[order], x), np.empty(len(x))
        find_nearest(self.x[order], self.y[order], reach_m, x, y, which, far_m)
        return order[which] if len(order) else which, far_m
