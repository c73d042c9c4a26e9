"""Coarse grids over the whole land, and the seeded noise that fills them."""

import zlib
from typing import Any

import numpy as np
from pyfastnoiselite.pyfastnoiselite import FastNoiseLite, FractalType, NoiseType
from scipy import ndimage

from gameplay.terrain.atlas import tiles_across
from gameplay.terrain.layers import TILE_M
from overworld.baking.features import Bounds, around
from replication.jit import Array

MOST_CELLS = 2048  # along one side, which bounds the memory of a bake
_NOISE_ROWS = 128


def generator(seed: int, *about: object) -> np.random.Generator:
    """Each feature draws from its own, so that a change to one leaves the others as they were."""
    return np.random.default_rng([seed, zlib.crc32(repr(about).encode())])


def ease(share: Any) -> Any:
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


class Fields:
    """Each grid has a sample at every multiple of `step_m`, with rows along y."""

    def __init__(self, seed: int, size_m: tuple[float, float], finest_m: float) -> None:
        self.seed = seed
        self.step_m = 1
        while 2 * self.step_m <= finest_m or max(size_m) > MOST_CELLS * self.step_m:
            self.step_m *= 2
        columns, rows = (count * TILE_M // self.step_m + 1 for count in tiles_across(size_m))
        self.x = np.arange(columns, dtype=np.float32)[None, :] * self.step_m
        self.y = np.arange(rows, dtype=np.float32)[:, None] * self.step_m
        self.height, self.water, self.shore, self.temperature, self.humidity, self.forest = (
            np.zeros((rows, columns), np.float32) for _ in range(6)
        )

    def noise(self, name: str, wave_m: float, octaves: int, *, ridged: bool = False) -> Array:
        """From about -1 to 1."""
        source = FastNoiseLite(int(generator(self.seed, name).integers(1 << 31)))
        source.noise_type = NoiseType.NoiseType_OpenSimplex2
        source.fractal_type = (
            FractalType.FractalType_Ridged if ridged else FractalType.FractalType_FBm
        )
        source.frequency, source.fractal_octaves = 1 / wave_m, octaves
        values = np.empty_like(self.height)
        for row in range(0, len(values), _NOISE_ROWS):
            x, y = np.broadcast_arrays(self.x, self.y[row : row + _NOISE_ROWS])
            strip = source.gen_from_coords(np.stack([x.ravel(), y.ravel()]))
            values[row : row + _NOISE_ROWS] = np.reshape(strip, x.shape)
        return values

    def window(self, bounds: Bounds) -> tuple[tuple[slice, slice], Array, Array]:
        """An index of the samples within some bounds, and their x and y."""
        left, bottom, right, top = (max(int(edge // self.step_m), 0) for edge in bounds)
        rows, columns = slice(bottom, top + 2), slice(left, right + 2)
        return (rows, columns), self.x[:, columns], self.y[rows]

    def disc(self, x: float, y: float, reach_m: float) -> tuple[tuple[slice, slice], Array]:
        """An index of the samples around a point, and their distances from it."""
        index, xs, ys = self.window(around(x, y, reach_m))
        return index, np.hypot(xs - x, ys - y)

    def at(self, grid: Array, x: Any, y: Any) -> Array:
        where = np.array([np.ravel(y), np.ravel(x)]) / self.step_m
        values: Array = ndimage.map_coordinates(grid, where, float, order=1, mode="nearest")
        return values.reshape(np.shape(x))

    def above_water_m(self, x: Any, y: Any) -> Array:
        above_m: Array = self.at(self.height, x, y) - self.at(self.water, x, y)
        return above_m

    def blurred(self, grid: Array, over_m: float) -> Array:
        width = 2 * int(over_m / self.step_m) + 1
        for _ in range(2):
            grid = ndimage.uniform_filter(grid, width, mode="nearest")
        return grid
