"""The driving loop: the systems that steer vehicles by their intents, or by a player's input."""

from collections import defaultdict
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import Sheet, rows_of
from gameplay.physics.nodes import Body
from gameplay.senses.disturbances import disturb
from gameplay.terrain.kit import Terrain
from gameplay.terrain.roads_links import NONE
from gameplay.vehicles.executors import ExecutorTable, parts
from gameplay.vehicles.lane_kernels import PATH_POINTS
from gameplay.vehicles.mirroring import ALL, BODY, MOTION, obstacles
from gameplay.vehicles.motion_kernels import move_vehicles
from gameplay.vehicles.nodes import Helm, Vehicle
from gameplay.vehicles.obstacle_kernels import GRID, Street
from gameplay.vehicles.pilot_kernels import pilot_vehicles
from gameplay.vehicles.records import CUSTOM, PLANE
from gameplay.vehicles.routing import plan_routes
from replication.jit import Array

TARGETS_PER_TICK = 12
COASTING = 0.12  # of its brakes, with the throttle let go
_HONK_EVERY_S = 4
_LOOK_AHEAD_S = 6
_TARGET, _POSE = Sheet((Helm, "target")), Sheet((ow.Transform, "x y z heading"))
_MOVER = Sheet((ow.Transform, "x y z heading"), (Body, "vx vy"))
_GOAL = [f"goal_{name}" for name in ("x", "y", "z", "heading", "vx", "vy")]


def street_of(bodies: Array, links: int, size_m: tuple[float, float]) -> Street:
    cells, heads = np.full((GRID, GRID), NONE, np.int32), np.full((2, links), NONE, np.int32)
    return Street(bodies, cells, heads, np.zeros((PATH_POINTS, 3)), np.array(size_m, float))


def sight_of(target: Any) -> dict[str, float]:
    """A helm's fields for a target entity as it is now."""
    at = target.transform
    body = target.node(Body) if target.has_node(Body) else None
    vx, vy = (0, 0) if body is None else (body.vx, body.vy)
    return {
        "goal_x": at.x,
        "goal_y": at.y,
        "goal_z": at.z,
        "goal_heading": at.heading,
        "goal_vx": vx,
        "goal_vy": vy,
    }


class Driving:
    def __init__(self, entity: type[Vehicle], table: ExecutorTable, inputs: set[str]) -> None:
        self._entity, self._table, self._inputs = entity, table, inputs

    def pilot_vehicles(self, world: ow.World, dt_s: float) -> None:
        owned = world.owned(self._entity)
        if not len(owned):
            return
        everyone, ground, table = world.all(self._entity), Terrain.of(world), self._table
        fleet, roads = ALL.read(everyone), ground.atlas.roads
        mine = fleet[: len(owned)]  # a type's owned entities come first
        is_steered = owned.controller_id != 0
        mine["is_driven"] = (mine["has_driver"] | mine["drives_itself"]) & ~is_steered
        mine["plan"] = table.plans[mine["kind"], mine["intent"]]
        was_dummy = mine["is_dummy"].copy()
        mine["may_slide"] &= world.is_server
        _watch_targets(world, owned, mine)
        for (kind, intent), run in table.runs.items():
            is_in_cell = (mine["kind"] == kind) & (mine["intent"] == intent)
            for part in parts(mine, is_in_cell & mine["is_driven"]):
                run(world, part, dt_s)
        plan_routes(roads, mine)
        bodies = obstacles(world, everyone)
        street = street_of(bodies, len(roads._links.table), world.size_m)
        dice = int(world.rng.integers(1 << 16))
        pilot_vehicles(
            ground._pool, roads._links, street, fleet, len(mine), world.time_s, dt_s, dice
        )
        self._move(world, mine, ~is_steered, dt_s)
        ALL.write(mine, owned)
        for n in np.flatnonzero(mine["is_dummy"] != was_dummy).tolist():
            owned[n].body.mode = "dynamic" if was_dummy[n] else "kinematic"
        if world.is_server:
            _honk(world, owned, mine)
            if world.tick % round(world.tick_hz + 1) == 0:
                _keep_land(world, mine[mine["is_driven"] & ~mine["may_slide"]])

    def drive_by_input(self, world: ow.World, dt_s: float) -> None:
        vehicles = world.owned(self._entity)
        if not len(vehicles):
            return
        fleet, pad = MOTION.read(vehicles), vehicles.input
        x, y, jump, sprint = (
            np.minimum(np.maximum(getattr(pad, name), -1.0), 1.0) if name in self._inputs else 0.0
            for name in ("x", "y", "jump", "sprint")
        )
        flies = fleet["climb_m_s"] > 0
        is_braking = (jump != 0) & ~flies
        fleet["steer"], fleet["climb"], fleet["is_driven"] = -x, jump - sprint, True
        fleet["want_m_s"] = y * fleet["top_m_s"] * ~is_braking
        fleet["braking"] = np.where(is_braking | (y < 0), 1, COASTING)
        is_aloft = (fleet["motion"] == PLANE) & ~fleet["is_grounded"] & (y >= 0)
        fleet["want_m_s"][is_aloft] = np.maximum(fleet["want_m_s"], 1.2 * fleet["stall_m_s"])[
            is_aloft
        ]
        self._move(world, fleet, ~vehicles.health.is_dead, dt_s)
        BODY.write(fleet, vehicles)

    def _move(self, world: ow.World, fleet: Array, is_chosen: Array, dt_s: float) -> None:
        for kind, move in self._table.moves.items():
            is_of_kind = fleet["kind"] == kind
            for part in parts(fleet, is_chosen & is_of_kind):
                move(world, part, dt_s)
            is_chosen = is_chosen & ~is_of_kind
        fleet["motion"][~is_chosen] = CUSTOM
        move_vehicles(fleet, dt_s)


def _watch_targets(world: ow.World, owned: ow.Selection[Any], mine: Array) -> None:
    """Between looks, a goal moves on at the velocity that was last seen."""
    if not len(chasers := (mine["has_target"] & mine["is_driven"]).nonzero()[0]):
        return
    store, table, after = world._store, owned._table, defaultdict(list)
    ids = table.cells[_TARGET.lines(table).item(), rows_of(owned)[chasers]]
    for n, target_id in zip(chasers.tolist(), ids.tolist(), strict=True):
        after[target_id].append(n)
    period, goals = -(-len(after) // TARGETS_PER_TICK), mine[_GOAL]
    for target_id in sorted(after)[world.tick % period :: period]:
        target, sight = store.get(target_id), None
        if target is not None and target._table.layout.is_placed:
            reals, row = target._table.reals, target._row
            has_body = target.has_node(Body)
            sight = reals[(_MOVER if has_body else _POSE).lines(target._table), row].tolist()
            sight += () if has_body else (0, 0)
        for n in after[target_id]:
            goals[n] = tuple(sight) if sight else (*goals[n].item()[:4], 0, 0)


def _honk(world: ow.World, owned: ow.Selection[Any], mine: Array) -> None:
    held_up, period = mine["honks"].nonzero()[0], round(_HONK_EVERY_S * world.tick_hz + 1)
    for n in held_up[(owned.ids[held_up] + world.tick) % period == 0].tolist():
        disturb(world, "horn", owned[n], heard_m=25, by=owned[n])


def _keep_land(world: ow.World, moving: Array) -> None:
    ahead_s = np.linspace(0, _LOOK_AHEAD_S, 4)[:, None]
    x, y = moving["x"] + moving["vx"] * ahead_s, moving["y"] + moving["vy"] * ahead_s
    if len(moving):
        Terrain.of(world).keep(x.ravel(), y.ravel())
