"""One step of each body by itself: the character controller, and forces on all else."""

import math
from typing import Any

from gameplay.physics.records import (
    DOWN,
    DYNAMIC,
    FIRST,
    GRAVITY_M_S2,
    HEAVY,
    KINEMATIC,
    MOST_M_S,
    MOST_NEAR,
    MOST_SIZE_M,
    NO_REACTION,
    RISING,
    SWIMMING,
    UPRIGHT,
    Surroundings,
)
from gameplay.physics.shape_kernels import held, inertia_per_kg, is_on_feet, length
from gameplay.physics.travel_kernels import press_on_floor, travel
from gameplay.physics.wall_kernels import first_past, footing_at, is_steep
from gameplay.terrain.ground_kernels import is_ready_at, water_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, inner, kernel

_GROUND_M_S2, _WATER_M_S2, _AIR_M_S2 = 40.0, 10.0, 4.0
_TASK_M_S2 = 400.0  # a task has planned its move already, and expects all of it
_SWIM_DEPTH = 0.7  # of its height
_SURFACING_M_S = 2.0
_ON_FLOOR_M = 1e-6
ROLLING_SNAP_M = 0.1
_BOBBING_DRAG = 5.0
_SETTLED_M_S = 0.3
_RISING_S = 0.6
_STIR_EVERY = 16  # ticks between looks at a sleeper, whose friction or land may have changed


@inner
def _steer(body: Any, floor: float, water_m: float, is_firm: bool, dt_s: float) -> float:
    """Set a character's velocity from its wish. Returns how far down it follows the ground."""
    float_m = water_m - _SWIM_DEPTH * body.height_m
    is_swimming = float_m > floor and body.z <= float_m + 0.05
    body.stance, body.spin = SWIMMING if is_swimming else UPRIGHT, 0.0
    wish_x, wish_y = body.wish_x, body.wish_y
    wished = length(wish_x, wish_y)
    if wished > 0:
        if body.is_steered:
            pace_m_s = body.sprint_m_s if body.is_sprinting else body.walk_m_s
            scale = (body.swim_m_s if is_swimming else pace_m_s) / max(wished, 1.0)
            body.heading = math.atan2(wish_y, wish_x)
        else:
            scale = min(body.swim_m_s / wished, 1.0) if is_swimming else 1.0
        wish_x, wish_y = wish_x * scale, wish_y * scale

    if not (is_swimming or is_firm):
        grip_m_s2 = _AIR_M_S2 if wished > 0 else 0.0
    elif body.is_steered:
        grip_m_s2 = _WATER_M_S2 if is_swimming else _GROUND_M_S2
    else:
        grip_m_s2 = _TASK_M_S2
    off_m_s = length(wish_x - body.vx, wish_y - body.vy)
    if off_m_s <= grip_m_s2 * dt_s:
        body.vx, body.vy = wish_x, wish_y
    else:
        body.vx += (wish_x - body.vx) * (grip_m_s2 * dt_s / off_m_s)
        body.vy += (wish_y - body.vy) * (grip_m_s2 * dt_s / off_m_s)

    if body.is_jumping and (body.z >= float_m - 0.05 if is_swimming else is_firm):
        body.vz, body.is_grounded = body.jump_m_s, 0
    elif is_swimming:
        wanted_m_s = held((float_m - body.z) / dt_s, -_SURFACING_M_S, _SURFACING_M_S)
        body.vz += held(wanted_m_s - body.vz, -_GROUND_M_S2 * dt_s, _GROUND_M_S2 * dt_s)
        body.is_grounded = 0
    elif is_firm:
        body.vz = 0.0
    else:
        body.vz -= GRAVITY_M_S2 * body.gravity * dt_s
    return float(body.step_m)


@inner
def _push(body: Any, rise_x: float, rise_y: float, dt_s: float) -> float:
    """Set a loose body's velocity from its forces. Returns how far down it follows the ground."""
    lift_m_s2 = body.force_z / body.mass_kg
    lift_m_s2 += GRAVITY_M_S2 * (body.buoyancy * body.wet - body.gravity)
    slowing = 1 + (body.drag + body.water_drag * body.wet) * dt_s
    bobbing = _BOBBING_DRAG * dt_s if 0 < body.wet < 1 else 0.0
    body.vx = (body.vx + body.force_x / body.mass_kg * dt_s) / slowing
    body.vy = (body.vy + body.force_y / body.mass_kg * dt_s) / slowing
    body.vz = (body.vz + lift_m_s2 * dt_s) / (slowing + bobbing)
    body.spin = (body.spin + body.torque / (body.mass_kg * inertia_per_kg(body)) * dt_s) / slowing
    grip_m_s = body.friction * press_on_floor(body, rise_x, rise_y) if body.is_grounded else 0.0
    speed_m_s = math.sqrt(body.vx * body.vx + body.vy * body.vy + body.vz * body.vz)
    if body.wet > 0 and abs(lift_m_s2) < 0.05 and speed_m_s < 0.005 and abs(body.spin) < 0.005:
        grip_m_s = 1.0  # it has come to rest afloat
    if grip_m_s > 0:
        kept = 1 - grip_m_s / speed_m_s if speed_m_s > grip_m_s else 0.0
        body.vx, body.vy, body.vz = body.vx * kept, body.vy * kept, body.vz * kept
        grip = grip_m_s / math.sqrt(inertia_per_kg(body))
        body.spin -= held(body.spin, -grip, grip)
    if body.spin != 0:
        body.heading = (body.heading + body.spin * dt_s + math.pi) % math.tau - math.pi
        body.along_x, body.along_y = math.cos(body.heading), math.sin(body.heading)
    return ROLLING_SNAP_M if lift_m_s2 < 0 else 0.0


@inner
def _recover(body: Any, moved_m_s: float, dt_s: float) -> None:
    """A character lies for its time once it has settled, and then gets up."""
    if body.is_dead:
        body.stance = DOWN
    elif body.stance == RISING or moved_m_s < _SETTLED_M_S:
        body.down_s = max(body.down_s - dt_s, 0.0)
        if body.down_s < 1e-9 and body.stance == DOWN:
            body.stance, body.down_s = RISING, _RISING_S
        elif body.down_s < 1e-9:
            body.stance, body.reaction, body.down_s = UPRIGHT, NO_REACTION, 0.0


@inner
def _find_fixed(around: Surroundings, body: Any, still: Array, by_x: Array) -> None:
    """Bodies that a player's character cannot move are walls to it, so that it can predict them."""
    state = around.state[0]
    reach_m = length(body.vx, body.vy) * state.dt_s + body.half_m + 2 * body.radius_m
    far_m = reach_m + MOST_SIZE_M / 2
    for n in range(first_past(by_x, FIRST, len(by_x), body.x - far_m), len(by_x)):
        if by_x[n, 0] > body.x + far_m or state.near == MOST_NEAR:
            break
        other = still[int(by_x[n, 1])]
        is_fixed = other.mode == KINEMATIC or other.mass_kg >= HEAVY * body.mass_kg
        away_m = length(other.x - body.x, other.y - body.y) - other.half_m - other.radius_m
        if is_fixed and away_m < reach_m:
            it = around.near[state.near]
            it.id, it.x, it.y, it.z, it.height_m = (
                other.id,
                other.x,
                other.y,
                other.z,
                other.height_m,
            )
            it.along_x, it.along_y = other.along_x, other.along_y
            it.half_m, it.radius_m = other.half_m, other.radius_m
            state.near += 1


@inner
def _is_idle(body: Any) -> bool:
    motion = abs(body.vx) + abs(body.vy) + abs(body.vz) + abs(body.spin)
    urge = abs(body.force_x) + abs(body.force_y) + abs(body.force_z) + abs(body.torque)
    is_getting_up = body.is_character != 0 and body.stance >= DOWN and body.is_dead == 0
    return bool(motion + urge + abs(body.wish_x) + abs(body.wish_y) == 0 and not is_getting_up)


@kernel
def move_bodies(
    pool: Pool, around: Surroundings, bodies: Array, notes: Array, still: Array, by_x: Array
) -> None:
    """Step each body that `is_changed` marks, and unmark those that sleep on.

    `by_x` has a sorted row of (x, index) for each of the `still` bodies.
    """
    state = around.state[0]
    dt_s = state.dt_s
    for n in range(len(bodies)):
        body = bodies[n]
        note = notes[body.slot]
        if not body.is_changed:
            continue
        if body.is_asleep and not body.is_steered and (state.tick + body.id) % _STIR_EVERY:
            is_in_place = note.rest_x == body.x and note.rest_y == body.y and note.rest_z == body.z
            if is_in_place and _is_idle(body):
                body.is_changed = 0
                continue
        if body.mode == DYNAMIC and is_ready_at(pool, body.x, body.y):
            knee_m = body.z + body.step_m
            floor, _, rise_x, rise_y, body.is_buried = footing_at(pool, body.x, body.y, knee_m)
            if body.z < floor:
                body.z = body.from_z = floor
            body.is_grounded = body.z <= floor + _ON_FLOOR_M
            water_m = water_at(pool, body.x, body.y)
            water_m = water_m if water_m > floor and not body.is_buried else -math.inf
            body.wet = held((water_m - body.z) / body.height_m, 0.0, 1.0)
            if is_on_feet(body):
                body.is_grounded &= body.vz <= 0
                is_firm = body.is_grounded != 0 and not is_steep(rise_x, rise_y)
                snap_m = _steer(body, floor, water_m, is_firm, dt_s)
                if body.is_steered:
                    _find_fixed(around, body, still, by_x)
            else:
                snap_m = _push(body, rise_x, rise_y, dt_s)
            speed_m_s = length(body.vx, body.vy)
            if speed_m_s > body.most_m_s:
                body.vx *= body.most_m_s / speed_m_s
                body.vy *= body.most_m_s / speed_m_s
            body.vz = held(body.vz, -MOST_M_S, MOST_M_S)
            x, y, z = body.x, body.y, body.z
            dx, dy, dz = body.vx * dt_s, body.vy * dt_s, body.vz * dt_s
            travel(pool, around, body, dx, dy, dz, snap_m)
            moved_m = length(body.x - x, body.y - y) + abs(body.z - z)
            if body.is_character and body.stance >= DOWN:
                _recover(body, moved_m / dt_s, dt_s)
            body.is_asleep = moved_m == 0 and _is_idle(body) and not body.is_steered
            note.rest_x, note.rest_y, note.rest_z = body.x, body.y, body.z
        body.force_x = body.force_y = body.force_z = body.torque = 0.0
