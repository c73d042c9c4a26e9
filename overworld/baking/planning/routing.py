"""Winding roads, which find their own way round hills, water and towns."""

import itertools
import math

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from overworld.baking.features import Position, bounds_of
from overworld.baking.planning.draft import Draft
from replication.jit import Array

_JOIN_M = 100
_CELL_M = 16
_MOST_CELLS = 200  # along a side of one search
_MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))
_EASY_GRADE = 0.05
_STEP_M = 8


def spaced(points: Array, most_m: float) -> Array:
    """The same line, with points added so that none is further than this from the next."""
    pieces = [points[:1]]
    for start, end in itertools.pairwise(points):
        count = math.ceil(math.dist(start[:2], end[:2]) / most_m)
        pieces.append(np.linspace(start, end, count + 1)[1:])
    return np.concatenate(pieces)


def evenly(points: Array, apart_m: float) -> Array:
    """Points at equal distances along a line, from its start to its end."""
    along_m = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T))])
    wanted_m = np.linspace(0, along_m[-1], max(round(along_m[-1] / apart_m), 1) + 1)
    return np.stack([np.interp(wanted_m, along_m, column) for column in points.T], axis=1)


def find_way(draft: Draft, through: list[Position]) -> Array:
    """Each end moves to a junction or a road that is near it."""
    taken = np.concatenate([np.zeros((0, 3)), *(evenly(way.points, 8) for way in draft.ways)])
    stops = [_joined(draft, through[0]), *through[1:-1], _joined(draft, through[-1])]
    if math.dist(stops[0], stops[-1]) < _CELL_M and len(stops) == 2:
        stops = through
    legs = [_search(draft, taken, start, end) for start, end in itertools.pairwise(stops)]
    line = evenly(np.concatenate(legs), _STEP_M)
    for _ in range(24):
        line[1:-1] = (line[:-2] + 2 * line[1:-1] + line[2:]) / 4
    return evenly(line, _STEP_M)


def _joined(draft: Draft, end: Position) -> Position:
    others = [way.points[:, :2] for way in draft.ways]
    for spots in (
        np.reshape(draft.junctions, (-1, 2)),
        np.concatenate([np.zeros((0, 2)), *others]),
    ):
        away_m = np.hypot(*(spots - end).T)
        if len(spots) and away_m.min() < _JOIN_M:
            x, y = spots[away_m.argmin()].tolist()
            return x, y
    return end


def _search(draft: Draft, taken: Array, start: Position, end: Position) -> Array:
    left, bottom, right, top = bounds_of((start, end), 100 + math.dist(start, end) / 3)
    left, bottom = max(left, _CELL_M), max(bottom, _CELL_M)
    right, top = np.minimum((right, top), np.subtract(draft.source.size_m, _CELL_M))
    cell_m = max(_CELL_M, max(right - left, top - bottom) / _MOST_CELLS)
    x, y = np.meshgrid(np.arange(left, right + 1, cell_m), np.arange(bottom, top + 1, cell_m))
    height = draft.fields.at(draft.fields.height, x, y)

    def cells(at: Array) -> Array:
        found: Array = np.round((at[:, 1::-1] - (bottom, left)) / cell_m).astype(int)
        return found

    is_road = np.zeros(x.shape, bool)
    on_roads = cells(taken)
    is_road[*on_roads[((on_roads >= 0) & (on_roads < x.shape)).all(axis=1)].T] = True
    is_closed = draft.fields.above_water_m(x, y) < 1
    for block in draft.blocks:
        if left - 500 < block.x < right + 500 and bottom - 500 < block.y < top + 500:
            is_closed |= block.outside_m(x, y) < 0
    for hollow in draft.hollows:
        if hollow.is_mouth:
            is_closed |= np.hypot(x - hollow.x, y - hollow.y) < 30
    # A dear margin makes it leave other roads squarely, and never run along one.
    toll = 1 + 40 * ndimage.uniform_filter(1.0 * is_closed, 3)
    toll += 12 * ndimage.gaussian_filter(1.0 * is_road, 1.5)

    ids = np.arange(x.size).reshape(x.shape)
    padded = np.pad(ids, 2, constant_values=-1)
    graph = sparse.csr_array((x.size, x.size))
    for up, across in _MOVES:
        there = padded[2 + up :, 2 + across :][: x.shape[0], : x.shape[1]]
        here, there = ids[there >= 0], there[there >= 0]
        run_m = cell_m * math.hypot(up, across)
        strain = (height.flat[here] - height.flat[there]) / (run_m * _EASY_GRADE)
        costs = run_m * (toll.flat[here] + toll.flat[there] + 2 * strain**2)
        graph += sparse.csr_array((costs, (here, there)), graph.shape)
    first, last = ids[*cells(np.array([start, end])).clip(0, np.subtract(x.shape, 1)).T]
    _, towards = csgraph.dijkstra(graph, directed=False, indices=last, return_predecessors=True)
    path = [first]
    while path[-1] != last:
        path.append(towards[path[-1]])
    return np.array([start, *zip(x.flat[path[1:-1]], y.flat[path[1:-1]], strict=True), end])
