"""The lie of the land: its coast, hills and lakes."""

import math

import numpy as np
from scipy import ndimage

from overworld.baking.features import around, bounds_of
from overworld.baking.planning.fields import Fields, ease, generator
from overworld.baking.planning.sites import airfield_box
from overworld.baking.source import TOP_M, Lake, Source, Town
from replication.jit import Array

_NOISE_STEP_M = 8
_FAR_INLAND_M = 1500
_NO_SEA_M = 30_000


def shape_land(source: Source, heightmap: Array | None) -> Fields:
    """A heightmap is in metres, with row 0 at y = 0, and is stretched over the land."""
    if heightmap is None:
        fields = Fields(source.seed, source.size_m, _NOISE_STEP_M)
        fields.height[:] = _from_noise(fields, source)
    else:
        apart_m = np.array(source.size_m[::-1]) / (np.array(heightmap.shape) - 1)
        fields = Fields(source.seed, source.size_m, min(*apart_m * 1.01, _NOISE_STEP_M))
        fields.height[:] = ndimage.affine_transform(
            heightmap, fields.step_m / apart_m, 0, fields.height.shape, order=1, mode="nearest"
        )
    _raise_hills(fields, source)
    fields.water[:] = source.sea_level_m
    for town in source.towns:
        _smooth_town(fields, town, source.sea_level_m)
    for airfield in source.airfields:
        box = airfield_box(airfield)
        index, x, y = fields.window(bounds_of(box.corners(), 200))
        outside_m = box.outside_m(x, y)
        level_m = max(fields.height[index][outside_m < 0].mean(), source.sea_level_m + 2)
        fields.height[index] += (level_m - fields.height[index]) * ease(1.1 - outside_m / 120)
    _measure_shore(fields, source.sea_level_m)
    for lake in source.lakes:
        _dig_lake(fields, lake, source.sea_level_m)
    np.clip(fields.height, 0, TOP_M, out=fields.height)
    return fields


def _inland_m(fields: Fields, source: Source) -> Array:
    width_m, depth_m = source.size_m
    to_side_m = {
        "west": fields.x, "east": width_m - fields.x,
        "south": fields.y, "north": depth_m - fields.y,
    }  # fmt: skip
    # A soft minimum, which rounds the corner between two seas.
    bend_m = min(source.size_m) / 16
    nearness = np.full_like(fields.height, math.exp(-_FAR_INLAND_M / bend_m), float)
    for side in sorted(set(source.land.sea)):
        nearness += np.exp((source.land.sea_m - to_side_m[side].astype(float)) / bend_m)
    inland_m = (-bend_m * np.log(nearness)).astype(np.float32)
    for bay in source.bays:
        beyond_m = np.hypot(fields.x - bay.x, fields.y - bay.y) - bay.radius_m
        inland_m = -np.logaddexp(-inland_m / 40, -beyond_m / 40) * 40
    ragged_m = min(source.land.sea_m * 0.45, 220)
    return inland_m + ragged_m * fields.noise("coast", 1100, 5)  # type: ignore[no-any-return]


def _from_noise(fields: Fields, source: Source) -> Array:
    inland_m = _inland_m(fields, source)
    offshore_m, ashore_m = np.maximum(-inland_m, 0), np.maximum(inland_m, 0)
    rolling = ease(0.42 + 0.62 * fields.noise("hills", 1000, 5)) * ease(ashore_m / 450)
    height = 3.5 * ashore_m / (ashore_m + 45) - 48 * offshore_m / (offshore_m + 420)
    height += source.land.hills_m * rolling
    height += min(source.land.hills_m / 30, 1) * ease(ashore_m / 200) * fields.noise("bumps", 90, 2)
    return height + source.sea_level_m  # type: ignore[no-any-return]


def _raise_hills(fields: Fields, source: Source) -> None:
    if not source.hills:
        return
    ridges = 0.72 + 0.3 * fields.noise("ridges", 800, 5, ridged=True)
    squares = np.zeros_like(fields.height)  # so that two hills make a saddle, not a higher peak
    for hill in source.hills:
        index, away_m = fields.disc(hill.x, hill.y, hill.radius_m)
        squares[index] += (hill.height_m * ease(1 - away_m / hill.radius_m)) ** 2
    fields.height += np.sqrt(squares) * ridges


def _smooth_town(fields: Fields, town: Town, sea_level_m: float) -> None:
    half_x, half_y = town.size_m[0] / 2, town.size_m[1] / 2
    index, x, y = fields.window(around(town.x, town.y, max(half_x, half_y) + 250))
    height = fields.height[index]
    beyond_m = np.maximum(abs(x - town.x) - half_x, abs(y - town.y) - half_y)
    # The waterline stays where it is.
    share = ease(1 - beyond_m / 250) * ease((height - sea_level_m - 1) / 3)
    height += (fields.blurred(np.maximum(height, sea_level_m + 2), 110) - height) * share


def _measure_shore(fields: Fields, sea_level_m: float) -> None:
    """The ocean is the water that reaches the edge of the land."""
    waters, _ = ndimage.label(fields.height < sea_level_m)
    at_edge = np.unique(np.concatenate([waters[0], waters[-1], waters[:, 0], waters[:, -1]]))
    is_ocean = np.isin(waters, at_edge[at_edge > 0])
    if is_ocean.all() or not is_ocean.any():
        fields.shore[:] = -_NO_SEA_M if is_ocean.any() else _NO_SEA_M
        return
    fields.shore[:] = ndimage.distance_transform_edt(~is_ocean)
    fields.shore -= ndimage.distance_transform_edt(is_ocean)
    fields.shore[:] = (fields.shore - np.sign(fields.shore) / 2) * fields.step_m
    np.clip(fields.shore, -_NO_SEA_M, _NO_SEA_M, out=fields.shore)


def _dig_lake(fields: Fields, lake: Lake, sea_level_m: float) -> None:
    # The water's level holds for some way under the bank, so that its edge is never seen.
    brim_m = max(1.5 * fields.step_m, 8)
    blend_m = max(lake.radius_m, 40)
    reach_m = 1.5 * lake.radius_m + 2 * brim_m + blend_m
    index, x, y = fields.window(around(lake.x, lake.y, reach_m))
    angle = np.arctan2(y - lake.y, x - lake.x)
    phases = generator(fields.seed, "lake", lake.x, lake.y).uniform(0, math.tau, 4)
    lobes = sum(0.34 / n * np.sin(n * angle + phase) for n, phase in enumerate(phases, 2))
    beyond_m = np.hypot(x - lake.x, y - lake.y) - lake.radius_m * (1 + lobes * 0.8)
    height = fields.height[index]
    level_m = max(float(np.percentile(height[beyond_m < brim_m], 30)), sea_level_m)
    within = np.clip(-beyond_m / (0.7 * lake.radius_m), 0, 1)
    bed_m = level_m - lake.depth_m * within * (2 - within) + 0.09 * np.clip(beyond_m, 0, 3 * brim_m)
    height += (bed_m - height) * ease(1 - (beyond_m - 2 * brim_m) / blend_m)
    fields.water[index][beyond_m < brim_m] = level_m
