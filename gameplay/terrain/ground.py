"""The land of one world, as far as it is in memory."""

import functools
import heapq
from collections.abc import Callable
from typing import Any

import numpy as np

from gameplay.terrain.atlas import Atlas
from gameplay.terrain.ground_kernels import FLOOR, HEIGHT, cast_rays, sample_heights
from gameplay.terrain.layers import GROUNDS, LAYERS, THINGS, TILE_M, TILE_SHIFT
from gameplay.terrain.points import Point, points_near
from gameplay.terrain.pool import MISSING, Pool, empty_layers
from gameplay.terrain.sketch import sketch
from gameplay.terrain.tiles import Tile, TileKey
from replication.jit import Array
from replication.naming import unknown


class Ground:
    """Each question takes numbers or columns, and answers in the same shape.

    Where a tile is not ready every layer reads 0, so nothing can be walked there.
    """

    def __init__(self, atlas: Atlas, most_tiles: int) -> None:
        self.things: dict[TileKey, dict[str, Array]] = {}  # of each tile that is ready
        self._points: dict[TileKey, dict[str, list[Point]]] = {}  # by kind, once asked for
        self.changes = 0  # rises whenever a tile comes or goes
        self.is_new_land = False  # whether the world is from a save that was made on other land
        self._keeper: Callable[[Array, Array, bool], None] | None = None
        self._take(atlas, most_tiles)

    def _take(self, atlas: Atlas, most_tiles: int) -> None:
        """A client's ground is made before it knows its land, and has no tiles until then."""
        self.atlas = atlas
        self.manifest = atlas.manifest
        self._most_tiles = most_tiles
        self._layers = empty_layers(most_tiles)
        self._has_caves = np.zeros(most_tiles + 1, np.bool_)  # by slot
        self._free = list(range(1, most_tiles + 1))
        slots = np.full((atlas.rows, atlas.columns), MISSING, np.int32)
        self._pool = Pool(slots, *(self._layers[name] for name in Pool._fields[1:]))

    def _put(self, key: TileKey, tile: Tile) -> None:
        slot = self._pool.slots[key[::-1]] or heapq.heappop(self._free)
        for name, layer in self._layers.items():
            layer[slot] = tile[name]
        self._has_caves[slot] = tile["cave_roof"].any()
        self._pool.slots[key[::-1]] = slot
        self._points.pop(key, None)
        self.things[key] = {name: tile[name] for name in THINGS}
        self.changes += 1

    def _drop(self, key: TileKey) -> None:
        del self.things[key]
        self._points.pop(key, None)
        heapq.heappush(self._free, self._pool.slots.item(key[::-1]))
        self._pool.slots[key[::-1]] = MISSING
        self.changes += 1

    def _cells(self, x: Any, y: Any) -> tuple[Any, Any, Any]:
        column, row = np.maximum(x, 0).astype(np.int64), np.maximum(y, 0).astype(np.int64)
        rows, columns = self._pool.slots.shape
        across = np.minimum(column >> TILE_SHIFT, columns - 1)
        slots = self._pool.slots[np.minimum(row >> TILE_SHIFT, rows - 1), across]
        return slots, column % TILE_M, row % TILE_M

    def _cost(self, x: float, y: float) -> int:
        """As `read("walk", x, y)` for one point of the world, at a tenth of the price."""
        column, row, slots = int(x), int(y), self._pool.slots
        rows, columns = slots.shape
        slot = slots.item(min(row >> TILE_SHIFT, rows - 1), min(column >> TILE_SHIFT, columns - 1))
        cost: int = self._pool.walk.item(slot, row % TILE_M, column % TILE_M)
        return cost

    def is_ready(self, x: Any, y: Any) -> Any:
        """Whether the tile at this point is in memory."""
        return self._cells(x, y)[0] != MISSING

    def keep(self, x: Any, y: Any, *, now: bool = False) -> None:
        """Ask for the tiles here for the next few seconds. With `now`, read them in this call."""
        if self._keeper is not None:
            x, y = np.broadcast_arrays(x, y)
            self._keeper(x.ravel(), y.ravel(), now)

    def place(self, name: str) -> tuple[float, float]:
        """Where a named place is."""
        if name not in self.manifest.places:
            raise LookupError(unknown("the land", "place", name, self.manifest.places))
        return self.manifest.places[name]

    def points(self, x: float, y: float, within_m: float, *kinds: str) -> list[Point]:
        """The points of these kinds in the tiles that are ready, the nearest first."""
        return points_near(self, x, y, within_m, kinds)

    def district(self, x: Any, y: Any) -> Any:
        """The district's name."""
        return _named(self.manifest.districts, self.read("district", x, y))

    def surface(self, x: Any, y: Any) -> Any:
        """The name of the type of ground, such as "grass" or "road"."""
        return _named(GROUNDS, self.read("ground", x, y))

    def water_depth(self, x: Any, y: Any) -> Any:
        """Metres of water over the land; 0 where it is dry."""
        return np.maximum(self.read("water", x, y) - self.height(x, y), 0)

    def read(self, layer: str, x: Any, y: Any) -> Any:
        """A layer's value. Heights are in metres, and a cave layer has a last axis of levels."""
        if layer not in LAYERS:
            raise LookupError(unknown("the land", "layer", layer, LAYERS))
        about, (slots, column, row) = LAYERS[layer], self._cells(x, y)
        values = self._layers[layer][slots, ..., row // about.step_m, column // about.step_m]
        return values.astype(np.int64) * about.unit

    def _stored_layer(self, layer: str) -> Array:
        """A layer that `_pool` lacks, for a kernel. It is indexed by slot, then as in a tile."""
        return self._layers[layer]

    def height(self, x: Any, y: Any) -> Any:
        """The height of the land, under any obstacle or water."""
        return self._sample(HEIGHT, x, y, 0)

    def floor(self, x: Any, y: Any, z: Any) -> Any:
        """What lies under this point: a cave's floor, an obstacle's top or the land. It is above z
        where the point is inside something solid.
        """
        return self._sample(FLOOR, x, y, z)

    def _sample(self, what: int, *point: Any) -> Any:
        points = np.empty((3, *np.broadcast(*point).shape))
        points[0], points[1], points[2] = point
        x, y, z = points.reshape(3, -1)
        sample_heights(self._pool, what, x, y, z, out := np.empty(len(x)))
        return out.reshape(points.shape[1:])[()]

    def ray(self, start: Any, end: Any) -> Any:
        """The share of the line between two points (x, y, z) that is clear; 1 if all of it is."""
        lines = np.empty((2, *np.broadcast_shapes(np.shape(start), np.shape(end))))
        if lines.shape[-1:] != (3,):
            raise ValueError("a ray runs between points (x, y, z), or between rows of them")
        lines[0], lines[1] = start, end
        starts, ends = lines.reshape(2, -1, 3)
        cast_rays(self._pool, starts, ends, out := np.empty(len(starts)))
        return out.reshape(lines.shape[1:-1])[()]


def _named(names: Any, indexes: Any) -> Any:
    return np.asarray(names)[indexes] if np.ndim(indexes) else names[indexes]


@functools.cache
def open_ground() -> Ground:
    """Level grass at height 0 that goes on for ever, for a game with no terrain."""
    ground = Ground(atlas := sketch(TILE_M), 1)
    ground._put((0, 0), atlas.tile((0, 0)))
    return ground


def warm_up_ground() -> Ground:
    """Compile the questions, and give a ground for other kernels to be compiled with."""
    ground = open_ground()
    ground.ray((0, 0, 1), (1, 1, ground.height(1, 1)))
    return ground
