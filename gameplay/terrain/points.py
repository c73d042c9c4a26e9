"""The land's points, as far as their tiles are in memory."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import TileKey

if TYPE_CHECKING:
    from gameplay.terrain.ground import Ground


class Point(NamedTuple):
    """A point of the land. Its `key` is its tile's column and row, and its number there."""

    key: tuple[int, int, int]
    kind: str
    x: float
    y: float
    heading: float
    cluster: int


def _points(ground: "Ground", tile: TileKey, numbers: list[int]) -> Iterator[Point]:
    kinds = ground.manifest.point_kinds
    rows = ground.things[tile]["points"][numbers].tolist()
    for number, (x, y, heading, kind, cluster) in zip(numbers, rows, strict=True):
        yield Point((*tile, number), kinds[kind], x, y, heading, cluster)


def points_near(
    ground: "Ground", x: float, y: float, within_m: float, kinds: Collection[str]
) -> list[Point]:
    """The nearest first."""
    is_wanted = np.array([kind in kinds for kind in ground.manifest.point_kinds], np.bool_)
    found: list[Point] = []
    for row in range(int((y - within_m) // TILE_M), int((y + within_m) // TILE_M) + 1):
        for column in range(int((x - within_m) // TILE_M), int((x + within_m) // TILE_M) + 1):
            things = ground.things.get((column, row))
            if things is not None and len(points := things["points"]):
                is_near = np.hypot(points["x"] - x, points["y"] - y) <= within_m
                numbers = np.flatnonzero(is_near & is_wanted[points["kind"]])
                found += _points(ground, (column, row), numbers.tolist())
    return sorted(found, key=lambda point: (point.x - x) ** 2 + (point.y - y) ** 2)


def cluster_of(ground: "Ground", point: Point) -> list[Point]:
    if not point.cluster:
        return [point]
    tile = point.key[:2]
    numbers = np.flatnonzero(ground.things[tile]["points"]["cluster"] == point.cluster)
    return list(_points(ground, tile, numbers.tolist()))
