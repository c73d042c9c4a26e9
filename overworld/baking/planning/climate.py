"""Temperature, humidity, and how thickly trees grow."""

import numpy as np

from overworld.baking.planning.fields import Fields, ease
from overworld.baking.source import Source, Spot
from replication.jit import Array

_COOLER_PER_M = 1 / 20
_COOLS_ABOVE_M = 25  # over the sea


def set_climate(fields: Fields, source: Source) -> None:
    (south, north), (west, east) = source.land.temperature, source.land.humidity
    fields.temperature[:] = south + (north - south) * fields.y / source.size_m[1]
    fields.humidity[:] = west + (east - west) * fields.x / source.size_m[0]
    ragged = fields.noise("ragged", 420, 4)
    for climate in source.climates:
        _pull(fields, fields.temperature, climate, climate.temperature, ragged)
        _pull(fields, fields.humidity, climate, climate.humidity, ragged)
    fields.temperature += 0.5 + 0.9 * fields.noise("warmth", 600, 3)
    aloft_m = np.maximum(fields.height - source.sea_level_m - _COOLS_ABOVE_M, 0)
    fields.temperature -= _COOLER_PER_M * aloft_m
    fields.humidity += 0.5 + 1.6 * fields.noise("damp", 520, 3)

    if source.land.forest:
        wish = 0.5 * fields.noise("woods", 560, 4) + 0.045 * (fields.humidity - 8)
        fields.forest[:] = 0.04 + 0.9 * ease(0.5 + 5 * (wish + source.land.forest - 0.5))
        fields.forest *= ease((fields.humidity - 2) / 4) * ease((fields.temperature + 1) / 4)
    for forest in source.forests:
        _pull(fields, fields.forest, forest, forest.density, ragged)
    fields.forest *= ease((fields.shore - 15) / 70)


def _pull(fields: Fields, grid: Array, spot: Spot, value: float | None, ragged: Array) -> None:
    if value is not None:
        index, away_m = fields.disc(spot.x, spot.y, 2 * spot.radius_m)
        share = ease(1.75 - 1.25 * away_m / spot.radius_m + 0.55 * ragged[index])
        grid[index] += (value - grid[index]) * share
