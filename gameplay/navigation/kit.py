"""The kit that finds paths."""

from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.tasks.moving import Moves
from gameplay.navigation.charts import WalkingCharts
from gameplay.navigation.crowd_kernels import BODY, BUCKETS, enlist
from gameplay.navigation.footing_kernels import SURFACE
from gameplay.navigation.planning import Planner
from gameplay.navigation.searching import Searcher
from gameplay.navigation.trip import COAST, IDLE, TRIP, WAITING
from gameplay.navigation.trips import WalkerTrips
from gameplay.navigation.walker import Walker
from gameplay.navigation.walking import Walking
from gameplay.navigation.walking_kernels import stride
from gameplay.navigation.wayfinder import Wayfinder
from gameplay.parts.arguments import whole_number
from gameplay.terrain.ground import Ground, open_ground
from gameplay.terrain.kit import Terrain

MAX_STEPS = 10_000_000


class _Parts:
    """One world's. A client's are made anew when it gets other land."""

    atlas: object = None

    @classmethod
    def of(cls, world: ow.World) -> "_Parts":
        parts, ground = world.resource(cls), Terrain.of(world)
        if parts.atlas is not ground.atlas:
            parts._make(world, ground)
        return parts

    def _make(self, world: ow.World, ground: Ground) -> None:
        self.atlas, is_used = ground.atlas, world.kit(Navigation) is not None
        charts = world.resource(WalkingCharts) if is_used else WalkingCharts()
        is_level = world.kit(Terrain) is None
        searcher = None if is_level else Searcher(ground, world.size_m, charts)
        self.wayfinder = Wayfinder(searcher, world.size_m)
        if is_used:
            self.planner = searcher and Planner(world, searcher)
            self.walking = Walking(world, ground, is_level=is_level)


class Navigation(ow.Kit):
    """Carries out the moves of the entities that have a `Walker`.

    Searches take `steps_per_tick` on average: the default of the tunable `path_steps_per_tick`.
    """

    is_sole = True
    can_split = True

    def __init__(self, *, steps_per_tick: int = 12_000) -> None:
        self._steps_per_tick = whole_number(steps_per_tick, "steps_per_tick", 1, MAX_STEPS)

    @classmethod
    def of(cls, world: ow.World) -> Wayfinder:
        """What answers questions about walking in a world. It works without this kit too."""
        return _Parts.of(world).wayfinder

    def install(self, game: ow.Game) -> None:
        """Declare the mover, the system `plan_paths`, the tunable and the panel."""

        class NavigationTunables(ow.Tunables):
            path_steps_per_tick = ow.Int(1, MAX_STEPS, default=self._steps_per_tick)

        game.declare(tunables=NavigationTunables, resources=[WalkerTrips, WalkingCharts])
        game.task_mover(Walker)(_walk)
        game.system(ow.Phase.DECIDE, portable=True)(plan_paths)
        game.inspector_panel("Navigation")(_panel)
        game.metric(paths_planned)
        game.metric(paths_lost)

    def warm_up(self) -> None:
        """Compile the kernels."""
        searcher = Searcher(open_ground(), (8.0, 8.0), WalkingCharts())
        searcher.footing_near(1, 1, 1, 1)
        searcher.way((1.0, 1.0), SURFACE, (2.0, 2.0), SURFACE, 0.0, False, 1, np.zeros((1, 2)))
        searcher.route((1.0, 1.0), (2.0, 2.0), may_wait=True)
        heads, bodies, whole = np.zeros(BUCKETS, np.int32), np.zeros(0, BODY), np.zeros(0, np.int64)
        real, mask, reals = np.zeros(0), np.zeros(0, np.bool_), np.zeros((1, 0))
        enlist(heads, bodies, 0, whole, reals, whole, 0)
        stride(
            searcher.land, searcher.ground._pool, True, 1.0, 1.0, heads, bodies,
            np.zeros(0, TRIP), np.zeros(0, np.int8), np.zeros(0, COAST), whole,
            reals.astype(np.int64), reals, whole,
            Moves(whole, real, real, real, mask, real, real, real, mask, mask, mask), real, 0, 1.0,
        )  # fmt: skip


def _walk(world: ow.World, walkers: ow.Selection[Any], moves: Any) -> None:
    _Parts.of(world).walking.move(walkers, moves)


def plan_paths(world: ow.World, dt_s: float) -> None:
    if planner := _Parts.of(world).planner:
        planner.serve(world.tunables.path_steps_per_tick)


def paths_planned(world: ow.World) -> int:
    return world.resource(WalkerTrips).plans


def paths_lost(world: ow.World) -> int:
    return world.resource(WalkerTrips).lost


def _panel(world: ow.World, entity: ow.Entity) -> dict[str, Any] | None:
    trips = world.resource(WalkerTrips)
    if (trip := trips.find(entity.id)) is None or trip["state"] == IDLE:
        return None
    return {
        "waits for a way": bool(trip["state"] == WAITING),
        "goal": [round(float(trip[name]), 1) for name in ("goal_x", "goal_y")],
        "waypoints": trip["way"][trip["next"] : trip["count"]].round(1).tolist(),
        "on a long trip": bool(trip["is_far"]),
        "stalls": int(trip["stalls"]),
        "queue": int((trips.records["state"] == WAITING).sum()),
    }
