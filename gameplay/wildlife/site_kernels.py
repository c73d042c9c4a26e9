"""Searching for a point where an animal may be born, and weighing the rules there."""

import math
from typing import NamedTuple

from gameplay.terrain.ground_kernels import height_at, slot_at, top_in, water_at
from gameplay.terrain.layers import CAVE_LEVELS, GROUNDS, HEIGHT_STEP_M, TILE_M
from gameplay.terrain.pool import MISSING, Pool
from gameplay.wildlife.chunk_kernels import Shelves, count_stored
from replication.jit import Array, inner, kernel

SURFACE, CAVE, WATER = range(3)
_ON_WATER = len(GROUNDS)

ROW_FIELDS = (
    "rule", "location", "population", "weight", "temperature_min", "temperature_max",
    "humidity_min", "humidity_max", "height_below", "shore_above", "shore_below", "light_max",
    "sky_intensity_below", "ground", "season",
)  # fmt: skip
SITE_FIELDS = X, Y, Z, ROOF, SHORE, TEMPERATURE, HUMIDITY, LIGHT, GROUND = range(9)


class Terms(NamedTuple):
    """What makes a point valid now, and the layers that the pool lacks."""

    temperature: Array
    humidity: Array
    shore: Array
    light: Array
    district: Array
    cave_ground: Array
    is_barren_district: Array
    barren_grounds: int  # a mask
    width_m: float
    depth_m: float
    shift_m: float  # of this world's sea level from the rules'
    lowest_m: float
    highest_m: float
    headroom_m: float
    surface_shade: int
    cave_shade: int
    sky_level: int
    intensity: float
    season: int


class Caps(NamedTuple):
    """The limits of one population."""

    players: Array  # x and y, as two rows
    live: Array  # likewise, and then their kinds
    share: int
    despawn_m: float
    clear_m: float
    local_cap: int
    local_m: float


@kernel
def count_live(live: Array, x: float, y: float, radius_m: float) -> int:
    count = 0
    for n in range(live.shape[1]):
        dx, dy = live[0, n] - x, live[1, n] - y
        count += dx * dx + dy * dy <= radius_m * radius_m
    return count


@kernel
def has_room(caps: Caps, x: float, y: float) -> bool:
    """Some player's radius reaches here, and each such player is below their share."""
    is_reached = False
    for n in range(caps.players.shape[1]):
        px, py = caps.players[0, n], caps.players[1, n]
        squared = (px - x) * (px - x) + (py - y) * (py - y)
        if squared <= caps.despawn_m * caps.despawn_m:
            if squared < caps.clear_m * caps.clear_m:
                return False
            if count_live(caps.live, px, py, caps.despawn_m) >= caps.share:
                return False
            is_reached = True
    return is_reached


@inner
def _survey(
    pool: Pool, terms: Terms, location: int, x: float, y: float, chance: float, site: Array
) -> bool:
    """Fill `site` with the cell's candidate, and say whether that is valid."""
    if not (0 <= x < terms.width_m and 0 <= y < terms.depth_m):
        return False
    column, row = int(x), int(y)
    slot, i, j = slot_at(pool, column, row), column % TILE_M, row % TILE_M
    if slot == MISSING:
        return False
    land_m, top_m, water_m = height_at(pool, x, y), top_in(pool, column, row), water_at(pool, x, y)
    z, roof_m, ground = land_m, math.inf, int(pool.ground[slot, j, i])
    light = int(terms.light[slot, j >> 1, i >> 1])
    caves = 0
    for level in range(CAVE_LEVELS):
        floor_m = pool.cave_floor[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
        over_m = pool.cave_roof[slot, level, j >> 1, i >> 1] * HEIGHT_STEP_M
        is_mouth = over_m >= land_m + top_m
        if floor_m < over_m and is_mouth == (location != CAVE):
            caves += 1
            if is_mouth or chance * caves < 1:  # which leaves each floor an equal chance
                z, ground = floor_m, int(terms.cave_ground[slot, level, j >> 1, i >> 1])
                roof_m = math.inf if is_mouth else over_m
    if location == CAVE:
        if not caves or roof_m - z < terms.headroom_m or terms.sky_level - light < terms.cave_shade:
            return False
    elif top_m > 0:
        return False
    elif location == WATER:
        if water_m <= z:
            return False
        z, roof_m = z + chance * (water_m - z), water_m
        light = max(light, terms.sky_level)
    else:
        if water_m > z:
            z, ground = water_m, _ON_WATER
        light = max(light, terms.sky_level)
        if terms.sky_level - light > terms.surface_shade:
            return False
    site[X], site[Y], site[Z], site[ROOF], site[LIGHT], site[GROUND] = (
        x,
        y,
        z,
        roof_m,
        light,
        ground,
    )
    site[SHORE] = terms.shore[slot, j >> 2, i >> 2]
    site[TEMPERATURE] = terms.temperature[slot, j >> 2, i >> 2]
    site[HUMIDITY] = terms.humidity[slot, j >> 2, i >> 2]
    is_barren = terms.is_barren_district[terms.district[slot, j >> 2, i >> 2]]
    if is_barren or terms.barren_grounds >> ground & 1:
        return False
    return terms.lowest_m <= z - terms.shift_m <= terms.highest_m


@inner
def _weigh(
    rows: Array, terms: Terms, location: int, population: int, site: Array, weights: Array
) -> bool:
    """Give each rule the weight of its first row that matches. Returns whether any is above 0."""
    for rule in range(len(weights)):
        weights[rule] = 0
    for n in range(len(rows) - 1, -1, -1):
        if (
            rows[n, 1] == location
            and rows[n, 2] == population
            and rows[n, 4] <= site[TEMPERATURE] <= rows[n, 5]
            and rows[n, 6] <= site[HUMIDITY] <= rows[n, 7]
            and site[Z] - terms.shift_m < rows[n, 8]
            and rows[n, 9] < site[SHORE] < rows[n, 10]
            and site[LIGHT] <= rows[n, 11]
            and terms.intensity < rows[n, 12]
            and int(rows[n, 13]) >> int(site[GROUND]) & int(rows[n, 14]) >> terms.season & 1
        ):
            weights[int(rows[n, 0])] = rows[n, 3]
    total = 0.0
    for rule in range(len(weights)):
        total += weights[rule]
    return total > 0


@kernel
def scout(
    pool: Pool,
    terms: Terms,
    caps: Caps,
    shelves: Shelves,
    rows: Array,
    has_coded: Array,
    population: int,
    is_capped: bool,
    locations: Array,
    tries: Array,
    start: int,
    site: Array,
    weights: Array,
) -> int:
    """The first attempt from `start` whose point is valid, suits some rule and is under the caps,
    with its `site` and `weights`; or the number of attempts. A try is (x, y, a random share).
    """
    for n in range(start, len(locations)):
        location, is_valid, k = locations[n], False, 0
        while not is_valid and k < tries.shape[1]:
            x, y, chance = tries[n, k, 0], tries[n, k, 1], tries[n, k, 2]
            is_valid = _survey(pool, terms, location, x, y, chance, site)
            k += 1
        if not is_valid:
            continue
        if not (_weigh(rows, terms, location, population, site, weights) or has_coded[location]):
            continue
        if is_capped:
            x, y = site[X], site[Y]
            near = count_live(caps.live, x, y, caps.local_m)
            if near >= caps.local_cap or not has_room(caps, x, y):
                continue
            if near + count_stored(shelves, population, x, y, caps.local_m) >= caps.local_cap:
                continue
        return n
    return len(locations)
