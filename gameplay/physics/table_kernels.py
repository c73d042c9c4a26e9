"""Copying bodies out of their tables and back, and guarding against what would blow up."""

import math
from typing import Any

from gameplay.physics.records import (
    COPIED,
    DOWN,
    DYNAMIC,
    LEAST_KG,
    LEAST_SIZE_M,
    MOST_KG,
    MOST_M_S,
    MOST_M_S2,
    MOST_SIZE_M,
    MOST_SPIN,
    MOST_WIDTH_M,
    OFF,
    SENSOR,
    WRITTEN,
)
from gameplay.physics.shape_kernels import held, is_on_feet, length
from gameplay.terrain.ground_kernels import height_at, is_ready_at, span_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, inner, kernel

ABSENT = -1  # the lane of a field that a type does not have
_X, _Y, _Z, _HEADING, _VX, _VY, _VZ = range(7)
_MODE, _STANCE = COPIED.index("body.mode"), COPIED.index("character.stance")
_FORCE_X, _LENGTH, _WIDTH, _HEIGHT = (
    COPIED.index(f"body.{name}") for name in ("force_x", "length_m", "width_m", "height_m")
)
_CONTROLLER, _ID, _SLOT = (COPIED.index(f"row.{name}") for name in ("controller", "id", "slot"))
_COPIED, _WRITTEN = len(COPIED), len(WRITTEN)

MOST_WISH_M_S = 40.0  # a longer move is a teleport

# Why bodies are gathered.
FOR_TICK, FOR_INPUT, AS_OBSTACLES, AS_TARGETS = range(4)


@kernel
def note_starts(
    cells: Array, reals: Array, lanes: Array, count: int, notes: Array, tick: int
) -> None:
    """Remember where characters are, before their tasks move them."""
    for row in range(count):
        note = notes[cells[lanes[_SLOT], row]]
        if cells[lanes[_MODE], row] == DYNAMIC and not cells[lanes[_CONTROLLER], row]:
            note.id, note.tick = cells[lanes[_ID], row], tick
            note.x, note.y = reals[lanes[_X], row], reals[lanes[_Y], row]
            note.z, note.heading = reals[lanes[_Z], row], reals[lanes[_HEADING], row]


@kernel
def ground_unseen(
    pool: Pool,
    cells: Array,
    reals: Array,
    lanes: Array,
    rows: Array,
    is_unseen: Array,
    notes: Array,
) -> int:
    """Only stand unseen characters on the ground. Moves the other rows up, and counts them."""
    count = 0
    for n in range(len(rows)):
        row = rows[n]
        is_walking = cells[lanes[_STANCE], row] < DOWN and cells[lanes[_MODE], row] == DYNAMIC
        if not (is_unseen[n] and is_walking) or cells[lanes[_CONTROLLER], row]:
            rows[count] = row
            count += 1
            continue
        note = notes[cells[lanes[_SLOT], row]]
        x, y, z = reals[lanes[_X], row], reals[lanes[_Y], row], reals[lanes[_Z], row]
        is_noted = note.id == cells[lanes[_ID], row]
        if is_ready_at(pool, x, y):
            if x != note.rest_x or y != note.rest_y or z != note.rest_z:
                z = min(span_at(pool, x, y, z + 0.6)[0], height_at(pool, x, y))
                note.rest_x, note.rest_y, note.rest_z, reals[lanes[_Z], row] = x, y, z, z
        elif is_noted and length(x - note.x, y - note.y) < 2:
            reals[lanes[_X], row], reals[lanes[_Y], row] = note.x, note.y
        reals[lanes[_VX], row] = reals[lanes[_VY], row] = reals[lanes[_VZ], row] = 0.0
    return count


@inner
def _tamed(value: float, most: float) -> float:
    return held(value, -most, most) if not math.isnan(value) else 0.0


@inner
def _guard(body: Any) -> bool:
    """Whether it had to clamp a force or a speed."""
    body.mass_kg = held(body.mass_kg, LEAST_KG, MOST_KG)
    body.height_m = held(body.height_m, LEAST_SIZE_M, MOST_SIZE_M)
    body.step_m = held(body.step_m, 0.0, body.height_m / 2)
    body.radius_m = held(body.width_m, LEAST_SIZE_M, MOST_WIDTH_M) / 2
    body.half_m = held(body.length_m / 2 - body.radius_m, 0.0, MOST_SIZE_M / 2 - body.radius_m)
    most_n = MOST_M_S2 * body.mass_kg
    force_n = abs(body.force_x) + abs(body.force_y) + abs(body.force_z) + abs(body.torque)
    motion = abs(body.vx) + abs(body.vy) + abs(body.vz)
    others = body.friction + body.drag + body.water_drag + body.bounce + body.gravity
    if not abs(others + body.buoyancy) < 1e3 or min(body.drag, body.water_drag) < 0:
        body.mode = OFF  # for this step, after which the engine mends its fields
        return True
    if force_n <= most_n and motion <= MOST_M_S and abs(body.spin) <= MOST_SPIN:
        return False
    body.force_x, body.force_y = _tamed(body.force_x, most_n), _tamed(body.force_y, most_n)
    body.force_z = _tamed(body.force_z, most_n)
    body.torque = _tamed(body.torque, most_n * (body.half_m + body.radius_m))
    body.vx, body.vy = _tamed(body.vx, MOST_M_S), _tamed(body.vy, MOST_M_S)
    body.vz, body.spin = _tamed(body.vz, MOST_M_S), _tamed(body.spin, MOST_SPIN)
    force_after_n = abs(body.force_x) + abs(body.force_y) + abs(body.force_z) + abs(body.torque)
    motion_after = abs(body.vx) + abs(body.vy) + abs(body.vz)
    return bool(force_after_n != force_n or motion_after != motion or abs(body.spin) == MOST_SPIN)


@inner
def _begin_tick(body: Any, note: Any, state: Any, needs_mending: bool) -> None:
    """Decide whether this tick's step moves it, and where its way began."""
    is_noted = note.id == body.id and note.tick == state.tick
    dx, dy = body.x - note.x, body.y - note.y
    if body.is_owned and body.controller and state.takes_input:
        if note.id != body.id:
            note.id, note.tick = body.id, state.tick - 1
        # One whose player has fallen silent must not hang in the air.
        body.is_changed = (state.tick - note.tick) * state.dt_s > 1
        if is_noted and length(dx, dy) <= 3 * MOST_M_S * state.dt_s and body.mode == DYNAMIC:
            body.from_x, body.from_y, body.from_z = note.x, note.y, note.z
    elif not body.is_owned or body.mode != DYNAMIC:
        body.from_x, body.from_y = body.x - body.vx * state.dt_s, body.y - body.vy * state.dt_s
        body.from_z, body.is_changed = (
            body.z - body.vz * state.dt_s,
            body.is_owned and needs_mending,
        )
    else:
        body.is_changed = 1
        if body.is_character and is_noted and 0 < length(dx, dy) <= MOST_WISH_M_S * state.dt_s:
            body.x, body.y, body.z = note.x, note.y, note.z
            body.from_x, body.from_y, body.from_z, body.is_asleep = note.x, note.y, note.z, 0
            if is_on_feet(body):
                body.wish_x, body.wish_y = dx / state.dt_s, dy / state.dt_s
            else:
                body.heading = note.heading


@inner
def _has_force(reals: Array, lanes: Array, row: int) -> bool:
    found = False
    for k in range(_FORCE_X, _FORCE_X + 4):
        found |= reals[lanes[k], row] != 0
    return found


@inner
def _is_by_beam(reals: Array, lanes: Array, row: int, beam: Array) -> bool:
    x, y = reals[lanes[_X], row] - beam[0], reals[lanes[_Y], row] - beam[1]
    reach_m = beam[4] + MOST_SIZE_M / 2
    if abs(x - beam[2] / 2) > abs(beam[2]) / 2 + reach_m:
        return False
    share = held((x * beam[2] + y * beam[3]) / (beam[2] ** 2 + beam[3] ** 2), 0.0, 1.0)
    away_m = length(x - share * beam[2], y - share * beam[3])
    if not away_m <= reach_m:
        return False
    # One that lies is as long as it was tall.
    size_m = max(reals[lanes[_LENGTH], row], reals[lanes[_WIDTH], row], reals[lanes[_HEIGHT], row])
    return bool(away_m <= beam[4] + max(size_m, LEAST_SIZE_M) / 2)


@kernel
def gather(
    cells: Array,
    reals: Array,
    lanes: Array,
    rows: Array,
    owned: int,
    most_m_s: float,
    purpose: int,
    beam: Array,
    seen: Array,
    notes: Array,
    states: Array,
    bodies: Array,
    words: Array,
    count: int,
) -> int:
    """Add rows to the `count` records in `bodies`, of which `words` is a view. Returns the new
    count. Targets are taken only if they reach into the beam (x, y, dx, dy, radius), and in a
    rewind only if their slots are `seen`.
    """
    state = states[0]
    for n in range(len(rows)):
        row = rows[n]
        if purpose == AS_TARGETS and not _is_by_beam(reals, lanes, row, beam):
            continue
        if len(seen) and not seen[min(cells[lanes[_SLOT], row], len(seen) - 1)]:
            continue
        mode = cells[lanes[_MODE], row]
        if purpose == AS_OBSTACLES and (
            mode == SENSOR or reals[lanes[_VX], row] or reals[lanes[_VY], row]
        ):
            continue
        has_force = purpose == FOR_TICK and mode != DYNAMIC and _has_force(reals, lanes, row)
        if mode == OFF and purpose != FOR_INPUT and not has_force:
            continue
        x, y = reals[lanes[_X], row], reals[lanes[_Y], row]
        for k in range(_COPIED):
            words[count, k] = cells[lanes[k], row] if lanes[k] != ABSENT else 0
        body = bodies[count]
        body.row, body.is_owned, body.is_character = row, row < owned, lanes[_STANCE] != ABSENT
        body.from_x, body.from_y, body.from_z, body.most_m_s = x, y, body.z, most_m_s
        body.wish_x = body.wish_y = 0.0
        body.is_steered = body.is_changed = purpose == FOR_INPUT
        is_clamped = _guard(body)
        if not abs(x) + abs(y) + abs(body.z) + abs(body.heading) < 1e9:
            body.mode, is_clamped = OFF, True
        if purpose >= AS_OBSTACLES and body.mode == OFF:
            continue
        if purpose == FOR_TICK:
            body.is_jumping = 0
            _begin_tick(body, notes[body.slot], state, has_force or is_clamped)
        elif purpose == FOR_INPUT:
            note = notes[body.slot]
            if note.id != body.id or note.tick != state.tick:
                note.id, note.tick, note.x, note.y, note.z = body.id, state.tick, x, y, body.z
        state.clamped += is_clamped and body.is_changed != 0
        body.along_x, body.along_y = 1.0, 0.0
        if body.half_m > 0 or body.stance >= DOWN:
            body.along_x, body.along_y = math.cos(body.heading), math.sin(body.heading)
        count += 1
    return count


@kernel
def scatter(cells: Array, lanes: Array, bodies: Array, words: Array) -> None:
    for n in range(len(bodies)):
        body = bodies[n]
        if body.is_changed and body.is_owned:
            for k in range(_WRITTEN):
                if lanes[k] != ABSENT:
                    cells[lanes[k], body.row] = words[n, k]
