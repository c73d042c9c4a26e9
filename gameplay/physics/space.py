"""What games and kits ask of one world's physics."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.required_nodes import required_node
from gameplay.physics.nodes import Body, Character
from gameplay.physics.ragdoll import PushBody
from gameplay.physics.ray_kernels import cast_at_bodies
from gameplay.physics.rays import Hit, Hits, beam_round, checked_lines, clear_of_land
from gameplay.physics.stepping import Stepper
from gameplay.physics.table_kernels import AS_TARGETS
from gameplay.physics.tables import Batch, seen_slots
from replication.jit import Array
from replication.netobjects.scene import distance_of

_TOPPLING_M_S = 2.5


class Space:
    """One world's physics."""

    def __init__(self, world: ow.World, stepper: Stepper) -> None:
        self._world, self._stepper = world, stepper
        self._targets = Batch(stepper.notes, stepper.state, AS_TARGETS)

    @property
    def contacts(self) -> Any:
        """Columns of what ran into what in the latest step. `second` is 0 for the land."""
        stepper = self._stepper
        return stepper.contacts[: stepper.state["contacts"].item()].copy().view(np.recarray)

    @property
    def clamped(self) -> int:
        """How often the guard has held back a body's forces or speed."""
        return int(self._stepper.state["clamped"].item())

    def ray(
        self, start: Any, end: Any, *, ignore: Iterable[Any] | ow.Entity = (), radius_m: float = 0
    ) -> Hit | None:
        """The first thing between two points (x, y, z). With a radius, what a ball would meet."""
        entities: Any = [ignore] if isinstance(ignore, ow.Entity) else ignore
        ids = [entity.id for entity in entities if entity is not None]
        if len(lines := checked_lines(start, end, radius_m)) != 1:
            raise ValueError("ray takes two points (x, y, z); for rows of them, use rays")
        shares, which, bodies = self._cast(lines, radius_m, np.array([ids], np.int64))
        if (share := shares.item()) >= 1:
            return None
        x, y, z, dx, dy, dz = lines[0].tolist()
        point, entity, height_m = (x + dx * share, y + dy * share, z + dz * share), None, 0.0
        if (n := which.item()) >= 0:
            entity = self._world.get(bodies["id"].item(n))
            height_m = min(max(point[2] - bodies["z"].item(n), 0.0), bodies["height_m"].item(n))
        return Hit(entity, point, height_m, math.hypot(dx, dy, dz) * share)

    def rays(self, starts: Any, ends: Any, *, ignore: Any = 0, radius_m: float = 0) -> Hits:
        """`ray` for rows of points. `ignore` has an id, or a row of ids, for each ray."""
        lines = checked_lines(starts, ends, radius_m)
        given = np.asarray(ignore, np.int64)
        given = given if given.ndim == 2 else given.reshape(-1, 1)
        if len(given) not in (1, len(lines)):
            raise ValueError(f"ignore has {len(given)} rows for {len(lines)} rays")
        ignored = np.empty((len(lines), given.shape[1]), np.int64)
        ignored[:] = given
        shares, which, bodies = self._cast(lines, radius_m, ignored)
        ways = lines[:, 3:] * shares[:, None]
        points, ids, height_m = lines[:, :3] + ways, np.zeros_like(which), np.zeros(len(lines))
        if len(met := np.flatnonzero(which >= 0)):
            struck = bodies[which[met]]
            ids[met] = struck["id"]
            height_m[met] = np.clip(points[met, 2] - struck["z"], 0, struck["height_m"])
        return Hits(shares < 1, ids, points, height_m, np.sqrt((ways * ways).sum(axis=1)))

    def _cast(self, lines: Array, radius_m: float, ignored: Array) -> tuple[Array, Array, Array]:
        """The clear share of each line, which of the bodies ends it or else -1, and those."""
        ground, around = self._stepper.ground, self._stepper.surroundings()
        shares, which = clear_of_land(ground, lines, radius_m), np.full(len(lines), -1)
        bodies = self._bodies_near(lines, radius_m)
        cast_at_bodies(ground._pool, around, bodies, lines, float(radius_m), ignored, shares, which)
        return shares, which, bodies

    def bodies_near(self, start: Any, end: Any, within_m: float = 0) -> Any:
        """Columns of the bodies that come this near a line, seen from above, and of some others."""
        within_m = distance_of(within_m, "within_m")
        bodies = self._bodies_near(checked_lines(start, end, 0), within_m)
        return bodies.view(np.uint8).copy().view(bodies.dtype)  # not field by field, which is slow

    def _bodies_near(self, lines: Array, radius_m: float) -> Array:
        self._targets.clear()
        if len(lines):
            beam, seen = beam_round(lines, radius_m), seen_slots(self._world)
            for kind in self._stepper.kinds:
                if not kind.is_empty:
                    self._targets.add(kind, kind.living_rows, beam, seen)
        return self._targets.bodies

    def push(self, entity: ow.Entity, impulse: Any) -> None:
        """Give a body (x, y, z) newton-seconds, wherever its authority is.

        A character keeps its feet, unless that changes its speed by 2.5 m/s.
        """
        velocity = _vector(impulse, "impulse") / required_node(entity, Body, "push").mass_kg
        topples = entity.has_node(Character) and np.linalg.norm(velocity) >= _TOPPLING_M_S
        self._send(entity, velocity, "blow" if topples else "")

    def knock_down(self, entity: ow.Entity, cause: str = "blow", velocity: Any = (0, 0, 0)) -> None:
        """Throw a character off its feet with the reaction for a cause, and do it no harm."""
        required_node(entity, Character, "knock_down")
        self._send(entity, _vector(velocity, "velocity"), cause or "blow")

    def _send(self, entity: ow.Entity, velocity: Array, cause: str) -> None:
        vx, vy, vz = velocity.tolist()
        self._world.send(entity, PushBody(vx=vx, vy=vy, vz=vz, cause=cause))


def _vector(value: Any, name: str) -> Array:
    vector = np.asarray(value, np.float64)
    if vector.shape != (3,) or not np.isfinite(vector).all():
        raise ValueError(f"{name} takes three finite numbers (x, y, z), not {value!r}")
    return vector
