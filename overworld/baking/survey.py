"""Which points and places a person can walk to. It keeps only the edges of each tile."""

from collections import defaultdict

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from gameplay.terrain.layers import BLOCKED, TILE_M
from gameplay.terrain.tiles import Tile, TileKey
from overworld.baking.features import Fault, Position
from replication.jit import Array


class Survey:
    """Takes the tiles row by row. Area 0 is all that cannot be walked on."""

    def __init__(self, point_kinds: list[str], places: dict[str, Position]) -> None:
        self._kinds = point_kinds
        self._places = defaultdict(list)
        for name, (x, y) in places.items():
            self._places[int(x // TILE_M), int(y // TILE_M)].append((f"the place {name!r}", x, y))
        self._cells = [0]  # of each area
        self._joins = [np.zeros((2, 0), int)]
        self._tops: dict[int, Array] = {}
        self._right = np.zeros(TILE_M, int)
        self._spots: list[tuple[str, float, float, int]] = []

    def add(self, key: TileKey, tile: Tile) -> None:
        labels, _ = ndimage.label(tile["walk"] != BLOCKED)
        areas = np.where(labels, labels + len(self._cells) - 1, 0)
        self._cells += np.bincount(labels.ravel())[1:].tolist()
        if key[0]:
            self._join(self._right, areas[:, 0])
        if key[1]:
            self._join(self._tops[key[0]], areas[0])
        self._right, self._tops[key[0]] = areas[:, -1].copy(), areas[-1].copy()
        points = tile["points"][["kind", "x", "y"]].tolist()
        spots = [(f"a point of kind {self._kinds[kind]!r}", x, y) for kind, x, y in points]
        for what, x, y in spots + self._places[key]:
            self._spots.append((what, x, y, areas.item(int(y) % TILE_M, int(x) % TILE_M)))

    def _join(self, one: Array, other: Array) -> None:
        pairs = np.stack([one, other])[:, (one > 0) & (other > 0)]
        self._joins.append(pairs[:, np.diff(pairs, prepend=0).any(axis=0)])

    def faults(self) -> list[Fault]:
        """All must be reached from the first start point, or else from the largest area."""
        ones, others = np.concatenate(self._joins, axis=1)
        graph = sparse.coo_array((np.ones(len(ones)), (ones, others)), (len(self._cells),) * 2)
        _, parts = csgraph.connected_components(graph, directed=False)
        starts = [
            area for what, _, _, area in self._spots if area and what.endswith("kind 'start'")
        ]
        home = parts[starts[0]] if starts else np.bincount(parts, self._cells).argmax()
        origin = "the start" if starts else "the rest of the land"
        return [
            Fault(
                "unreachable place" if what.startswith("the place") else "unreachable point",
                x,
                y,
                f"{what} cannot be walked to from {origin}"
                if area
                else f"{what} is in a building, in deep water or on a cliff",
            )
            for what, x, y, area in self._spots
            if not area or parts[area] != home
        ]
