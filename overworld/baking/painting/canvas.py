"""The metre grid of one tile, with a border so that its pictures meet their neighbours'."""

import functools
from typing import Any

import numpy as np
from scipy import ndimage

from gameplay.terrain.layers import TILE_M
from overworld.baking.features import Bounds, Box, bounds_of
from overworld.baking.planning.fields import generator
from overworld.baking.recipes import FIELDS, MARGIN, Recipe
from replication.jit import Array

BORDER = 2
SIDE = TILE_M + 2 * BORDER
_TEXTURE_M = 4 * TILE_M

Window = tuple[tuple[slice, slice], Array, Array]


def inner(grid: Array, step_m: int = 1) -> Array:
    """Without the border; and of cells, one from the middle of each larger cell."""
    within = slice(BORDER + step_m // 2, -BORDER, step_m)
    return grid[within, within]


def middles(corners: Array) -> Array:
    sums = corners[1:] + corners[:-1]
    return (sums[:, 1:] + sums[:, :-1]) / 4  # type: ignore[no-any-return]


@functools.lru_cache(4)
def _texture(seed: int, blur_m: float) -> Array:
    """Noise that repeats, and costs a tile only a slice. Its deviation is 1."""
    white = generator(seed, "texture", blur_m).random((_TEXTURE_M, _TEXTURE_M), np.float32) - 0.5
    noise = ndimage.gaussian_filter(white, blur_m, mode="wrap")
    return np.pad((noise - noise.mean()) / noise.std(), BORDER, "wrap")


@functools.cache
def _taps(step_m: int, at_corners: bool) -> tuple[Array, Array]:
    """The first sample, and the four weights of a Catmull-Rom spline, for each metre."""
    at_m = np.arange(SIDE + at_corners) - BORDER + (0 if at_corners else 0.5)
    whole, t = np.divmod(at_m / step_m + MARGIN, 1)
    weights = [
        t * (t * (2 - t) - 1),
        t * t * (3 * t - 5) + 2,
        t * (t * (4 - 3 * t) + 1),
        t * t * (t - 1),
    ]
    return whole.astype(int) - 1, (np.array(weights) / 2).astype(np.float32)[..., None]


class Canvas:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.left, self.bottom = (TILE_M * index for index in recipe.key)

    def field(self, name: str, *, at_corners: bool = False) -> Array:
        """Plain sums and products, so two tiles get the very same values along their edge."""
        first, weights = _taps(self.recipe.step_m, at_corners)
        grid: Array = self.recipe.fields[FIELDS.index(name)]
        for _ in range(2):
            grid = np.ascontiguousarray(grid.T)
            grid = functools.reduce(np.add, (grid[first + n] * weights[n] for n in range(4)))
        return grid

    def water_m(self) -> Array:
        """The same over each 4 m, as it is stored."""
        at_m = (np.arange(SIDE) - BORDER) // 4 * 4 + 2
        nearest = np.floor(at_m / self.recipe.step_m + 0.5).astype(int) + MARGIN
        grid: Array = self.recipe.fields[FIELDS.index("water")][nearest][:, nearest]
        return grid

    def texture(self, blur_m: float) -> Array:
        noise = _texture(self.recipe.seed, blur_m)
        return noise[self.bottom % _TEXTURE_M :, self.left % _TEXTURE_M :][:SIDE, :SIDE]

    def window(self, bounds: Bounds, *, at_corners: bool = False) -> Window:
        """An index of the cells or corners within some bounds, and their x and y."""
        spans: list[Any] = []
        for origin, low, high in ((self.left, *bounds[::2]), (self.bottom, *bounds[1::2])):
            first = min(max(int(low - origin + BORDER), 0), SIDE + at_corners)
            last = min(max(int(high - origin + BORDER) + 1, first), SIDE + at_corners)
            at_m = np.arange(first, last) + (origin - BORDER + (0.0 if at_corners else 0.5))
            spans += slice(first, last), at_m
        columns, x, rows, y = spans
        return (rows, columns), x[None, :], y[:, None]

    def under(
        self, box: Box, *, at_corners: bool = False, is_round: bool = False
    ) -> tuple[tuple[slice, slice], Array]:
        """An index, and a mask within it of what a box covers."""
        index, x, y = self.window(bounds_of(box.corners(), 1), at_corners=at_corners)
        if is_round:
            ahead, left = box.local(x, y)
            return index, np.hypot(ahead / box.length_m, left / box.width_m) <= 0.5
        # A side that runs through the middles of cells takes in only one of its two rows.
        return index, box.outside_m(x + 1e-4, y + 1e-4) < 0
