"""Keeping each animal in its element, and what it notices."""

import math
from typing import NamedTuple

from gameplay.terrain.ground_kernels import is_ready_at, span_at, water_at
from gameplay.terrain.pool import Pool
from replication.jit import Array, inner, kernel

MEDIA = ("land", "cave", "water", "air")
LAND, CAVE, WATER, AIR = range(4)
MOODS = ("new", "roaming", "grazing", "asleep", "fleeing", "hunting")
NEW, ROAMING, GRAZING, ASLEEP, FLEEING, HUNTING = range(6)
# Places in `lines`
X, Y, Z, KIND, MEDIUM, IS_DEAD, MOOD, SWIM_Z, IS_FALLING, POPULATION = range(10)

RUN_FROM, ATTACK, RUN_FROM_NOISE = range(3)

_STRIDE_M = 0.5
_STEP_M = 0.7
_CRAWL_M = 1.0
_SHALLOW_M = 0.5
_FALL_M_S, _CLIMB_M_S, _DIVE_M_S = 6.0, 5.0, 2.0
APART_M = 6.0  # in height, past which animals out of water ignore one another
_DROWSY = 0.3


class Herd(NamedTuple):
    """Columns. Players follow the animals in `x`, `y` and `kind`."""

    x: Array
    y: Array
    z: Array
    kind: Array
    medium: Array
    is_dead: Array


@inner
def _towards(z: float, aim_z: float, most_m: float) -> float:
    return min(max(aim_z, z - most_m), z + most_m)


@kernel
def confine(
    pool: Pool,
    cells: Array,
    reals: Array,
    lines: Array,
    rows: Array,
    move_ticks: Array,
    before: Array,
    fly_m: Array,
    dt_s: float,
) -> None:
    """Cut each move short where it leaves the animal's element, and set its height.

    `before` has the x and y of each row before it moved.
    """
    xs, ys, zs = reals[lines[X]], reals[lines[Y]], reals[lines[Z]]
    is_falling = cells[lines[IS_FALLING]]
    for place in range(len(rows)):
        n = rows[place]
        medium, x, y, z = cells[lines[MEDIUM], n], xs[n], ys[n], zs[n]
        if medium != LAND and n < before.shape[1]:
            x, y = before[0, n], before[1, n]
        dx, dy = xs[n] - x, ys[n] - y
        if not is_falling[n] and (medium == LAND or not (move_ticks[place] or dx or dy)):
            continue
        if not is_ready_at(pool, x, y):
            xs[n], ys[n] = x, y
            continue
        floor_m, roof_m = span_at(pool, x, y, z + 0.01)
        water_m, clear_m = water_at(pool, x, y), floor_m
        strides = math.ceil(math.sqrt(dx * dx + dy * dy) / _STRIDE_M)
        # Time to match the move, since one that nobody sees makes many ticks' worth at once.
        time_s = dt_s * max(strides - 1, move_ticks[place], 1)
        is_cut = False
        for _ in range(strides):
            for way in range(3):  # straight on, or else along what is in the way
                to_x, to_y = x + dx / strides * (way != 2), y + dy / strides * (way != 1)
                probe_z = floor_m + _STEP_M if medium == CAVE else z + 0.01
                under_m, over_m = span_at(pool, to_x, to_y, probe_z)
                level_m = water_at(pool, to_x, to_y)
                if medium == CAVE:
                    fits = abs(under_m - floor_m) <= _STEP_M and under_m + _CRAWL_M < over_m < 1e9
                elif medium == WATER:
                    fits = level_m - under_m > max(min(_SHALLOW_M, water_m - floor_m) - 1e-9, 0.0)
                else:
                    fits, clear_m = under_m <= z + _STEP_M, max(clear_m, under_m)
                if fits and is_ready_at(pool, to_x, to_y):
                    x, y, floor_m, roof_m, water_m = to_x, to_y, under_m, over_m, level_m
                    break
                is_cut = True
        if is_cut:
            xs[n], ys[n] = x, y
        if medium == AIR or (medium == WATER and water_m > floor_m):
            is_falling[n] = False
        if medium == WATER and water_m > floor_m:
            margin_m = min(0.3, (water_m - floor_m) / 2)
            aim_z = water_m if cells[lines[IS_DEAD], n] else reals[lines[SWIM_Z], n]
            z = _towards(z, aim_z, _DIVE_M_S * time_s)
            zs[n] = min(max(z, floor_m + margin_m), water_m - margin_m)
        elif medium == AIR:
            rest_z = max(floor_m, water_m) if roof_m == math.inf else floor_m
            aim_z = (
                max(clear_m, rest_z) + fly_m[max(cells[lines[KIND], n], 0)] if strides else rest_z
            )
            zs[n] = max(_towards(z, min(aim_z, roof_m - 0.3), _CLIMB_M_S * time_s), rest_z)
        else:
            zs[n] = max(z - _FALL_M_S * dt_s, floor_m) if is_falling[n] else floor_m
            is_falling[n] = zs[n] > floor_m


@kernel
def find_abandoned(
    ids: Array,
    reals: Array,
    lines: Array,
    turn: int,
    period: int,
    players: Array,
    far_m: float,
    found: Array,
) -> int:
    """List the rows whose turn this is, and which are further than `far_m` from every player."""
    count = 0
    for n in range(len(ids)):
        if ids[n] % period == turn:
            x, y, nearest = reals[lines[X], n], reals[lines[Y], n], math.inf
            for player in range(players.shape[1]):
                dx, dy = players[0, player] - x, players[1, player] - y
                nearest = min(nearest, dx * dx + dy * dy)
            if nearest > far_m * far_m:
                found[count] = n
                count += 1
    return count


class Instincts(NamedTuple):
    flee_m: Array  # by [its kind, the other's]
    attack_m: Array
    widest_m: Array
    is_hunter: Array


@kernel
def notice(
    herd: Herd,
    by_x: Array,
    mood: Array,
    is_due: Array,
    is_bold: Array,
    is_hungry: Array,
    instincts: Instincts,
    keenness: float,
    noises: Array,
    found: Array,
) -> int:
    """List (animal, what to do, about which other or noise) for each calm one that should react.

    A noise is (x, y, radius, whether an animal made it). Running comes before attacking.
    """
    count, animals = 0, len(mood)
    for place in range(len(by_x)):
        n = by_x[place]
        if n >= animals or not ROAMING <= mood[n] <= ASLEEP or herd.is_dead[n]:
            continue
        kind, x, y = herd.kind[n], herd.x[n], herd.y[n]
        what, other, best = -1, -1, math.inf
        for k in range(len(noises)):
            dx, dy = noises[k, 0] - x, noises[k, 1] - y
            is_used_to = noises[k, 3] > 0 and instincts.is_hunter[kind]
            if dx * dx + dy * dy <= noises[k, 2] * noises[k, 2] and not is_used_to:
                what, other = RUN_FROM_NOISE, k
        scale = keenness * (_DROWSY if mood[n] == ASLEEP else 1.0)
        for step in range(-1, 2 if is_due[n] and what < 0 else -1, 2):
            at = place + step
            while 0 <= at < len(by_x) and abs(herd.x[by_x[at]] - x) <= instincts.widest_m[kind]:
                m, at = by_x[at], at + step
                is_player = m >= animals
                if not is_player:
                    is_apart = herd.medium[n] != WATER and abs(herd.z[m] - herd.z[n]) > APART_M
                    if (
                        herd.is_dead[m]
                        or is_apart
                        or (herd.medium[m] == CAVE) != (herd.medium[n] == CAVE)
                    ):
                        continue
                dx, dy = herd.x[m] - x, herd.y[m] - y
                far_m = math.sqrt(dx * dx + dy * dy)
                if is_bold[n] and far_m < instincts.attack_m[kind, herd.kind[m]] * scale:
                    if (is_player or is_hungry[n]) and far_m + 1e6 < best:
                        what, other, best = ATTACK, m, far_m + 1e6
                elif far_m < min(instincts.flee_m[kind, herd.kind[m]] * scale, best) and (
                    is_player or mood[m] != ASLEEP
                ):
                    what, other, best = RUN_FROM, m, far_m
        if what >= 0:
            found[count, 0], found[count, 1], found[count, 2] = n, what, other
            count += 1
    return count
