"""The land's points, as far as their tiles are in memory."""

import bisect
import math
import operator
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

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


_X = operator.attrgetter("x")


def _by_kind(ground: "Ground", tile: TileKey) -> dict[str, list[Point]]:
    """Each list is sorted by x."""
    if tile not in ground._points:
        if tile not in ground.things:
            return {}
        kinds, found = ground.manifest.point_kinds, ground._points.setdefault(tile, {})
        rows = enumerate(ground.things[tile]["points"].tolist())
        for number, (x, y, heading, kind, cluster) in sorted(rows, key=lambda row: row[1][0]):
            point = Point((*tile, number), kinds[kind], x, y, heading, cluster)
            found.setdefault(point.kind, []).append(point)
    return ground._points[tile]


def points_near(
    ground: "Ground", x: float, y: float, within_m: float, kinds: Collection[str]
) -> list[Point]:
    """The nearest first."""
    found: list[tuple[float, Point]] = []
    for row in range(int((y - within_m) // TILE_M), int((y + within_m) // TILE_M) + 1):
        for column in range(int((x - within_m) // TILE_M), int((x + within_m) // TILE_M) + 1):
            for kind, points in _by_kind(ground, (column, row)).items():
                if kind in kinds:
                    first = bisect.bisect_left(points, x - within_m, key=_X)
                    for point in points[first : bisect.bisect(points, x + within_m, key=_X)]:
                        if (far_m := math.hypot(point.x - x, point.y - y)) <= within_m:
                            found.append((far_m, point))
    return [point for _, point in sorted(found)]


def cluster_of(ground: "Ground", point: Point) -> list[Point]:
    if not point.cluster:
        return [point]
    lists = _by_kind(ground, point.key[:2]).values()
    return sorted(other for points in lists for other in points if other.cluster == point.cluster)
