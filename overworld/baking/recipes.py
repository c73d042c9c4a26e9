"""Everything that one tile is made from. A tile is rebuilt when that has changed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from gameplay.terrain.atlas import tiles_across
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import TileKey
from overworld.baking.features import Feature, Thing
from overworld.baking.planning.clearance import cells_under
from overworld.baking.planning.plan import Plan
from overworld.baking.version import BAKER_VERSION
from replication.jit import Array

MARGIN = 4  # samples of each field around a tile
FIELDS = ("height", "water", "shore", "temperature", "humidity", "forest")

F = TypeVar("F", bound=Feature)


@dataclass(frozen=True)
class Recipe:
    key: TileKey
    seed: int
    sea_level_m: float
    room_m: tuple[float, float]  # how much of the tile lies within the land
    step_m: int
    fields: Array  # one grid for each of FIELDS
    features: list[Feature]
    kinds: dict[tuple[str, str], int]  # the index of each sort and kind among its features

    def all(self, sort: type[F]) -> list[F]:
        return [feature for feature in self.features if type(feature) is sort]

    def digest(self) -> str:
        rest = BAKER_VERSION, [value for name, value in vars(self).items() if name != "fields"]
        return hashlib.sha256(repr(rest).encode() + self.fields.tobytes()).hexdigest()[:32]


def cut_up(plan: Plan) -> Iterator[Recipe]:
    """Row by row from y = 0."""
    source, step_m = plan.source, plan.fields.step_m
    columns, rows = tiles_across(source.size_m)
    by_tile: dict[TileKey, list[Feature]] = defaultdict(list)
    for feature in plan.features:
        left, bottom, right, top = feature.bounds()
        within = max(left, 0), max(bottom, 0), min(right, columns * TILE_M), min(top, rows * TILE_M)
        for key in cells_under(within, TILE_M):
            by_tile[key].append(feature)
    indices = {(sort, kind): n for sort in plan.kinds for n, kind in enumerate(plan.kinds[sort])}
    across = TILE_M // step_m
    window = np.arange(-MARGIN, across + MARGIN + 1)
    for row in range(rows):
        grids = (getattr(plan.fields, name) for name in FIELDS)
        strip = np.stack([grid.take(row * across + window, 0, mode="clip") for grid in grids])
        for column in range(columns):
            features = by_tile.pop((column, row), [])
            width_m, depth_m = source.size_m
            yield Recipe(
                (column, row),
                source.seed,
                source.sea_level_m,
                (min(width_m - column * TILE_M, TILE_M), min(depth_m - row * TILE_M, TILE_M)),
                step_m,
                strip.take(column * across + window, 2, mode="clip"),
                features,
                {it[:2]: indices[it[:2]] for it in features if isinstance(it, Thing)},
            )
