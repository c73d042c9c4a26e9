"""Bodies against one another. Each has moved in a straight line, from `from_x` to `x`."""

import math
from typing import Any

from gameplay.physics.motion_kernels import ROLLING_SNAP_M
from gameplay.physics.records import DOWN, DYNAMIC, HEAVY, NO, OFF, SENSOR, Surroundings
from gameplay.physics.shape_kernels import (
    between_spines,
    is_on_feet,
    kick,
    length,
    next_contact,
    note_impact,
)
from gameplay.physics.travel_kernels import travel
from gameplay.terrain.ground_kernels import cell_of, is_ready_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, inner, kernel, shared

_GRID_SHIFT = 3
MOST_TOUCHED = 32  # by one body in one round
_MOST_LOOKED_AT = 1024
_SLOP_M = 0.002
_PARTING_M_S = 3.0  # how fast those that began inside one another come apart
_TOSS = 0.2  # of the speed that a character is struck with, what goes upwards


@inner
def _is_soft(body: Any) -> bool:
    """Others pass through a sensor, and over a character that has settled."""
    is_down = body.is_character != 0 and body.stance == DOWN
    return bool(body.mode == SENSOR or (is_down and abs(body.vx) + abs(body.vy) + abs(body.vz) < 1))


@inner
def _can_run_over(a: Any, b: Any) -> bool:
    is_heavy = not (a.is_character or _is_soft(a)) and a.mass_kg >= HEAVY * b.mass_kg
    return bool(is_heavy and (a.vx != 0 or a.vy != 0))


@inner
def _can_meet(a: Any, b: Any) -> bool:
    if not (a.is_owned or b.is_owned):
        return False
    if _is_soft(a) or _is_soft(b):
        return _can_run_over(a, b) or _can_run_over(b, a)
    return DYNAMIC in (a.mode, b.mode)


@inner
def _steps_over(a: Any, b: Any, above_m: float) -> bool:
    return bool(above_m + (a.step_m if is_on_feet(a) else 0.0) >= b.height_m)


@shared
def _first_touch(a: Any, b: Any) -> tuple[float, float, float, float, float, float]:
    """The share of the tick after which they overlap, or 2 if they never do; then the depth, the
    way out for a, and how far along each spine they touch.
    """
    x, y, z = a.from_x - b.from_x, a.from_y - b.from_y, a.from_z - b.from_z
    dx, dy, dz = a.x - b.x - x, a.y - b.y - y, a.z - b.z - z
    skin_m = a.radius_m + b.radius_m
    steps = max(math.ceil(4 * length(dx, dy) / skin_m + 2 * abs(dz) / (a.height_m + b.height_m)), 1)
    for step in range(steps + 1):
        share = step / steps
        if _steps_over(a, b, z + dz * share) or _steps_over(b, a, -z - dz * share):
            continue
        out_x, out_y, on_a, on_b = between_spines(a, b, x + dx * share, y + dy * share)
        away_m = length(out_x, out_y)
        if away_m < skin_m - _SLOP_M:
            depth_m = skin_m - away_m
            if away_m < 1e-9:  # their spines cross, or they are at one point
                out_x, out_y = x + 1e-6 * math.cos(a.id + b.id), y + 1e-6 * math.sin(a.id + b.id)
                away_m = length(out_x, out_y)
            return share, depth_m, out_x / away_m, out_y / away_m, on_a, on_b
    return 2.0, 0.0, 0.0, 0.0, 0.0, 0.0


@inner
def _bucket(column: int, row: int, mask: int) -> int:
    return (column + row * 40_507) & mask


@kernel
def find_pairs(bodies: Array, circles: Array, heads: Array, chain: Array, out: Array) -> int:
    """Write rows of (when, first, second), and return how many.

    Each body is in one bucket, by the middle of its way. Of two, the one whose circle is the larger
    looks for the other, so a bus makes no pedestrian look further.
    """
    mask, count = len(heads) - 1, 0
    for n in range(len(heads)):
        heads[n] = -1
    for n in range(len(bodies)):
        body = bodies[n]
        x, y = (body.x + body.from_x) / 2, (body.y + body.from_y) / 2
        circles[n, 0], circles[n, 1], circles[n, 2] = x, y, 0.0
        if body.mode != OFF and not (body.is_dead and _is_soft(body)):
            circles[n, 2] = body.half_m + body.radius_m + length(body.x - x, body.y - y)
            bucket = _bucket(cell_of(x) >> _GRID_SHIFT, cell_of(y) >> _GRID_SHIFT, mask)
            chain[n], heads[bucket] = heads[bucket], n
    for n in range(len(bodies)):
        x, y, reach_m = circles[n, 0], circles[n, 1], circles[n, 2]
        if reach_m == 0:
            continue
        most, looks = min(count + MOST_TOUCHED, len(out)), _MOST_LOOKED_AT
        left, right = cell_of(x - 2 * reach_m), cell_of(x + 2 * reach_m)
        bottom, top = cell_of(y - 2 * reach_m), cell_of(y + 2 * reach_m)
        for row in range(bottom >> _GRID_SHIFT, (top >> _GRID_SHIFT) + 1):
            for column in range(left >> _GRID_SHIFT, (right >> _GRID_SHIFT) + 1):
                m = heads[_bucket(column, row, mask)]
                while m >= 0 and count < most and looks > 0:
                    dx, dy, other_m = circles[m, 0] - x, circles[m, 1] - y, circles[m, 2]
                    is_smaller = other_m < reach_m or (other_m == reach_m and m > n)
                    if is_smaller and dx * dx + dy * dy < (reach_m + other_m) ** 2:
                        a, b = bodies[n], bodies[m]
                        if _can_meet(a, b):
                            out[count, 0] = _first_touch(a, b)[0]
                            out[count, 1], out[count, 2] = n, m
                            count += out[count, 0] <= 1
                    m, looks = chain[m], looks - 1
    return count


@inner
def _give(pool: Pool, a: Any, b: Any) -> float:
    """One over a's mass, as b feels it. Players are not jostled by those who have no player."""
    if a.mode != DYNAMIC or not is_ready_at(pool, a.x, a.y):
        return 0.0
    if b.is_character and b.mode == DYNAMIC:
        has_way = is_on_feet(a) and is_on_feet(b) and a.controller != 0 and b.controller == 0
        if has_way or (a.mass_kg >= HEAVY * b.mass_kg and not a.is_character):
            return 0.0
    return float(1 / a.mass_kg)


@inner
def _way_out(a: Any, b: Any, out_x: float, out_y: float) -> tuple[float, float]:
    """One that is walking goes round, on the side where it is already, or else on its right."""
    if is_on_feet(a) and a.wish_x * out_x + a.wish_y * out_y < -0.5 * length(a.wish_x, a.wish_y):
        side = 1.0 if a.wish_x * (a.y - b.y) - a.wish_y * (a.x - b.x) > 1e-6 else -1.0
        return out_x + out_y * side, out_y - out_x * side
    return out_x, out_y


@shared
def _strike(
    a: Any, b: Any, on_a: float, out_x: float, out_y: float, change_m_s: float, limit_m_s: float
) -> None:
    """A body answers for a knock only if it was coming that way. Walking into one does no harm."""
    coming_m_s = b.from_vx * out_x + b.from_vy * out_y
    kick(a, on_a, out_x, out_y, change_m_s)
    a.is_changed, a.is_asleep = 1, 0
    if is_on_feet(a):
        change_m_s = 0.0 if is_on_feet(b) else min(change_m_s, coming_m_s * (1 + a.bounce))
    if change_m_s > limit_m_s:
        a.vz += _TOSS * change_m_s if a.is_character else 0.0
        note_impact(a, change_m_s, out_x, out_y, b.id * (coming_m_s > change_m_s / 4), NO)


@shared
def _run_over(a: Any, b: Any, share: float, note: Any, state: Any) -> None:
    """It counts once in a passage, though a clone whose news is late may enter again and again."""
    was_on_top = note.under_id == a.id and (state.tick - note.under_tick) * state.dt_s < 1
    note.under_id, note.under_tick = a.id, state.tick
    speed_m_s = length(a.vx, a.vy)
    if speed_m_s > state.crash_m_s and not was_on_top and (share > 0 or not a.is_owned):
        b.is_changed = 1
        note_impact(b, speed_m_s, a.vx, a.vy, a.id, NO)


@kernel
def part_pairs(
    pool: Pool, around: Surroundings, bodies: Array, notes: Array, pairs: Array
) -> float:
    """Undo each overlap, in the order given. Returns the furthest that a body was shoved."""
    state, furthest_m = around.state[0], 0.0
    for n in range(len(pairs)):
        a, b = bodies[int(pairs[n, 1])], bodies[int(pairs[n, 2])]
        share, depth_m, out_x, out_y, on_a, on_b = _first_touch(a, b)
        if _is_soft(a) or _is_soft(b):
            a, b = (b, a) if _is_soft(a) else (a, b)
            if share <= 1 and _can_run_over(a, b):
                _run_over(a, b, share, notes[b.slot], state)
            continue
        give_a, give_b = _give(pool, a, b), _give(pool, b, a)
        if share > 1 or give_a + give_b == 0:
            continue
        part_a = give_a / (give_a + give_b)
        closing_m_s = (b.vx - a.vx) * out_x + (b.vy - a.vy) * out_y
        if closing_m_s > 0:
            contact = next_contact(around, a.id, b.id, closing_m_s)
            contact.x = a.from_x + (a.x - a.from_x) * share + on_a * a.along_x - out_x * a.radius_m
            contact.y = a.from_y + (a.y - a.from_y) * share + on_a * a.along_y - out_y * a.radius_m
            contact.z = (max(a.z, b.z) + min(a.z + a.height_m, b.z + b.height_m)) / 2
            contact.normal_x, contact.normal_y, contact.normal_z = out_x, out_y, 0.0
            change_m_s = closing_m_s * (1 + (max(a.bounce, b.bounce) if closing_m_s > 1 else 0.0))
            a.from_vx, a.from_vy, b.from_vx, b.from_vy = a.vx, a.vy, b.vx, b.vy
            if give_a > 0:
                _strike(a, b, on_a, out_x, out_y, change_m_s * part_a, state.crash_m_s)
            if give_b > 0:
                _strike(b, a, on_b, -out_x, -out_y, change_m_s * (1 - part_a), state.crash_m_s)
        closed_m = (b.x - b.from_x - a.x + a.from_x) * out_x
        closed_m += (b.y - b.from_y - a.y + a.from_y) * out_y
        way_m = min(depth_m, _PARTING_M_S * state.dt_s) if share == 0 else depth_m
        way_m += closed_m * (1 - share)
        if way_m <= 0:
            continue
        furthest_m = max(furthest_m, way_m)
        # What one cannot give, pinned to a wall, the other must.
        for turn in range(3):
            shove_m = way_m * part_a if turn == 0 else way_m
            if give_a > 0 and shove_m > (_SLOP_M if turn == 2 else 0.0):
                x, y, (dx, dy) = a.x, a.y, _way_out(a, b, out_x, out_y)
                a.is_changed, a.is_asleep, a.is_buried = 1, 0, 1
                snap_m = a.step_m if is_on_feet(a) else ROLLING_SNAP_M
                travel(pool, around, a, dx * shove_m, dy * shove_m, 0.0, snap_m)
                way_m -= (a.x - x) * out_x + (a.y - y) * out_y
            a, b, give_a, give_b, out_x, out_y = b, a, give_b, give_a, -out_x, -out_y
    return furthest_m
