"""A tile as it is stored."""

import itertools
import math

import numpy as np

from gameplay.terrain.layers import AVOIDED, BLOCKED, CAVE_LEVELS, LAYERS, PAVED, THINGS, TILE_M
from gameplay.terrain.tiles import Tile
from gameplay.terrain.walkable import walk_costs
from overworld.baking.features import LAMP_LEVEL, PROP_KINDS, Hollow, Thing, Zone, is_inside
from overworld.baking.painting.canvas import Canvas, inner
from overworld.baking.painting.earth import GROUND, Earth, nearest_hollow
from overworld.baking.planning.fields import generator
from replication.jit import Array

_SCATTER_M = 4  # at most one wild prop grows in each square of this side


def make_tile(canvas: Canvas, earth: Earth) -> Tile:
    tile = {
        "height": _stored("height", inner(earth.corners)),
        "top": inner(earth.top),
        "ground": inner(earth.ground),
        "district": _districts(canvas),
        "water": _stored("water", inner(earth.water, 4)),
        "shore": _stored("shore", inner(earth.shore, 4)),
        "temperature": inner(earth.temperature, 4).clip(0, 15).astype(np.uint8),
        "humidity": inner(earth.humidity, 4).clip(0, 15).astype(np.uint8),
    }
    unit = LAYERS["height"].unit
    water_m = tile["water"].repeat(4, 0).repeat(4, 1) * np.float32(unit)
    walk = walk_costs(tile["height"] * np.float32(unit), water_m, tile["top"], tile["ground"])
    walk[inner(earth.is_crossing) & (walk == AVOIDED)] = PAVED
    width_m, depth_m = map(math.ceil, canvas.recipe.room_m)
    walk[depth_m:], walk[:, width_m:] = BLOCKED, BLOCKED
    tile["walk"] = walk
    return tile | _caves(canvas, earth) | _things(canvas, earth, walk)


def _stored(name: str, values: Array) -> Array:
    layer = LAYERS[name]
    limits = np.iinfo(layer.dtype)
    return np.rint(values / layer.unit).clip(limits.min, limits.max).astype(layer.dtype)


def _samples(canvas: Canvas, name: str) -> tuple[Array, Array]:
    at_m = np.arange(0.5, TILE_M / LAYERS[name].step_m) * LAYERS[name].step_m
    return canvas.left + at_m[None, :], canvas.bottom + at_m[:, None]


def _districts(canvas: Canvas) -> Array:
    districts = np.zeros(LAYERS["district"].shape, np.uint8)
    for zone in canvas.recipe.all(Zone):
        districts[is_inside(zone.outline, *_samples(canvas, "district"))] = zone.district
    return districts


def _caves(canvas: Canvas, earth: Earth) -> dict[str, Array]:
    """Where two caves cross, the later one takes the next level."""
    floors_m, roofs_m, grounds = np.zeros((3, *LAYERS["cave_floor"].shape), np.float32)
    for _, hollows in itertools.groupby(canvas.recipe.all(Hollow), lambda hollow: hollow.cave):
        nearest, beyond_m = nearest_hollow(list(hollows), *_samples(canvas, "cave_floor"))
        is_left = beyond_m < 0
        is_left &= inner(earth.height, 2) > nearest["floor_m"] - 0.5  # not in mid-air
        mottle = inner(canvas.texture(7), 2)
        ground = np.select(
            [mottle > 0.8, mottle < -1, mottle < -0.4],
            [GROUND["cave_mossy_stone"], GROUND["cave_sand"], GROUND["cave_rock"]],
            GROUND["cave_stone"],
        )
        for level in range(CAVE_LEVELS):
            here = is_left & (roofs_m[level] == 0)
            floors_m[level, here] = nearest["floor_m"][here]
            roofs_m[level, here] = nearest["roof_m"][here]
            grounds[level, here] = ground[here]
            is_left &= ~here
    return {
        "cave_floor": _stored("cave_floor", floors_m),
        "cave_roof": _stored("cave_roof", roofs_m),
        "cave_ground": grounds.astype(np.uint8),
    }


def _things(canvas: Canvas, earth: Earth, walk: Array) -> dict[str, Array]:
    recipe, (x, y) = canvas.recipe, _samples(canvas, "light")
    light = np.zeros(LAYERS["light"].shape)
    rows: dict[str, list[tuple[float, ...]]] = {sort: [] for sort in THINGS}
    clusters: dict[str | None, int] = {None: 0}
    is_free = (walk != BLOCKED) & ~inner(earth.is_made)
    for thing in recipe.all(Thing):
        is_lamp = thing[:2] == ("props", "lamp")
        if is_lamp:
            light = np.maximum(light, LAMP_LEVEL + 1 - np.hypot(x - thing.x, y - thing.y))
        column, row = math.floor(thing.x) - canvas.left, math.floor(thing.y) - canvas.bottom
        is_free[max(row - 2, 0) : max(row + 3, 0), max(column - 2, 0) : max(column + 3, 0)] = False
        if 0 <= column < TILE_M and 0 <= row < TILE_M:
            # As a float32 it must still be in its cell.
            at = [min(value, math.floor(value) + 0.99) for value in (thing.x, thing.y)]
            record = (*at, math.remainder(thing.heading, math.tau), recipe.kinds[thing[:2]])
            if thing.sort == "points":
                record += (clusters.setdefault(thing.cluster, len(clusters)),)
            rows[thing.sort].append(record)
            if is_lamp:
                rows["lamps"].append((*at, LAMP_LEVEL))
    for hollow in recipe.all(Hollow):
        if hollow.is_mouth:
            is_free &= np.hypot(*map(np.subtract, _samples(canvas, "top"), hollow[1:3])) > 6
    things = {sort: np.array(rows[sort], dtype) for sort, dtype in THINGS.items()}
    things["props"] = np.concatenate([things["props"], _wild_props(canvas, earth, is_free)])
    return things | {"light": light.clip(0, LAMP_LEVEL).astype(np.uint8)}


def _wild_props(canvas: Canvas, earth: Earth, is_free: Array) -> Array:
    """Every square draws its numbers, so one that is built on changes no other."""
    squares = TILE_M // _SCATTER_M
    rng = generator(canvas.recipe.seed, "wild", canvas.recipe.key)
    across, up, luck, turn = rng.random((4, squares, squares))
    x = (np.arange(squares)[None, :] + 0.15 + 0.7 * across) * _SCATTER_M
    y = (np.arange(squares)[:, None] + 0.15 + 0.7 * up) * _SCATTER_M
    cell = y.astype(int), x.astype(int)
    ground, forest = inner(earth.ground)[cell], inner(earth.forest)[cell].clip(0, 1)
    is_soil = np.isin(ground, [GROUND["grass"], GROUND["leaves"], GROUND["dirt"]])
    chances = {
        "tree": forest * np.where(is_soil, 0.42, 0.1 * (ground == GROUND["snow"])),
        "bush": np.where(is_soil, 0.025 + 0.08 * forest, 0.008 * (ground == GROUND["sand"])),
        "rock": np.where(ground == GROUND["rock"], 0.07, 0.007),
    }
    which = (luck > np.cumsum(list(chances.values()), axis=0)).sum(axis=0)
    is_dry = inner(earth.height - earth.water)[cell] > 0.3
    grows = (which < len(chances)) & is_free[cell] & is_dry
    props = np.zeros(grows.sum(), THINGS["props"])
    props["x"], props["y"] = x[grows] + canvas.left, y[grows] + canvas.bottom
    props["heading"] = (turn[grows] - 0.5) * math.tau
    props["kind"] = np.array([PROP_KINDS.index(kind) for kind in chances])[which[grows]]
    return props
