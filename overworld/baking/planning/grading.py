"""The heights of roads, and the lines that are painted on them."""

import itertools
import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from gameplay.terrain.roads import RoadGraph
from overworld.baking.features import Box, Strip
from overworld.baking.planning.draft import Draft, Way
from overworld.baking.planning.routing import evenly, spaced
from replication.jit import Array

MAX_GRADE = 0.1
_PIECE_M = 16
_ABOVE_WATER_M = 1.0
_DASH_M = 3
_TURNING_M = 11


def grade_roads(draft: Draft) -> list[Strip]:
    """All roads are graded as one network, so that they agree wherever they meet."""
    if not draft.ways:
        return []
    for way in draft.ways:
        way.points = spaced(way.points, _PIECE_M)
    counts = [len(way.points) for way in draft.ways]
    xy = np.concatenate([way.points[:, :2] for way in draft.ways])
    # Points that are near each other are tied, whether they are of one road or of two that cross.
    here, there = KDTree(xy).query_pairs(_PIECE_M + 0.1, output_type="ndarray").T
    order = np.lexsort((there, here))
    here, there = np.r_[here[order], there[order]], np.r_[there[order], here[order]]
    fields = draft.fields
    lowest = fields.at(fields.water, *xy.T) + _ABOVE_WATER_M
    z = np.maximum(fields.at(fields.height, *xy.T), lowest)
    ties = 1 + np.bincount(here, minlength=len(z))
    for _ in range(6):
        z = (z + np.bincount(here, z[there], len(z))) / ties
    rises = MAX_GRADE * np.hypot(*(xy[here] - xy[there]).T) + 1e-6

    def under(heights: Array) -> Array:
        """The highest profile that is nowhere too steep, and nowhere above these heights."""
        count, base = len(heights), heights.min() - 1
        starts, ends = np.r_[here, np.full(count, count)], np.r_[there, np.arange(count)]
        graph = sparse.csr_array((np.r_[rises, heights - base], (starts, ends)), (count + 1,) * 2)
        profile: Array = csgraph.dijkstra(graph, indices=count)[:-1] + base
        return profile

    z = np.maximum((under(z) - under(-z)) / 2, -under(-lowest))
    strips = []
    for way, heights in zip(draft.ways, np.split(z, np.cumsum(counts)[:-1]), strict=True):
        way.points[:, 2] = heights
        way.points = way.points.round(2)
        for start, end in itertools.pairwise(map(tuple, way.points.tolist())):
            widths_m = way.paving.width_m / 2, way.paving.pavement_m
            strips.append(Strip(start, end, *widths_m, is_square=way.is_street))
    return strips


class Carriageways:
    """Says how far points are from the roads."""

    def __init__(self, ways: list[Way], discs: list[Strip]) -> None:
        lines = [evenly(way.points[:, :2], 1.5) for way in ways]
        self._discs = KDTree(np.reshape([disc.start[:2] for disc in discs], (-1, 2)))
        self._radius_m = np.array([*(disc.half_m for disc in discs), 0])
        counts = [len(line) for line in lines]
        self._tree = KDTree(np.concatenate([np.zeros((0, 2)), *lines]))
        # One more of each, for where the tree finds nothing.
        self._half_m = np.append(np.repeat([way.paving.width_m / 2 for way in ways], counts), 0)
        self._way = np.append(np.repeat(np.arange(len(ways)), counts), -1)

    def clear_m(self, xy: Array) -> Array:
        """The distance to the nearest road's edge, which is negative on that road."""
        away_m, found = self._tree.query(xy, distance_upper_bound=40)
        apart_m, disc = self._discs.query(xy, distance_upper_bound=40)
        clear_m: Array = np.minimum(away_m - self._half_m[found], apart_m - self._radius_m[disc])
        return clear_m

    def is_near_another(self, xy: Array, way: int, within_m: float) -> Array:
        away_m, found = self._tree.query(xy, 40, distance_upper_bound=20 + within_m)
        is_near: Array = (self._way[found] != way) & (away_m - self._half_m[found] < within_m)
        return np.asarray(is_near.any(axis=1))


def mark_roads(draft: Draft, carriageways: Carriageways) -> None:
    """Dashes between lanes, and a solid line between the directions of a wide road."""
    for number, way in enumerate(draft.ways):
        road, line = way.paving.along(way.points), evenly(way.points[:, :2], _DASH_M)
        lanes = road.lanes * (2 - road.one_way)
        middles, runs = (line[1:] + line[:-1]) / 2, np.diff(line, axis=0)
        for n in np.flatnonzero(~carriageways.is_near_another(middles, number, 5.5)).tolist():
            (x, y), (run_x, run_y) = middles[n].tolist(), runs[n].tolist()
            piece = Box(x, y, math.hypot(run_x, run_y), 0, math.atan2(run_y, run_x))
            for lane in range(1, lanes):
                is_solid = lane == road.lanes > 1
                if is_solid or n % 3 == 0:
                    mark = piece.part(0, lane * road.lane_m - road.reach_m, piece.length_m, 0.25)
                    draft.patch(mark, "divide" if is_solid else "line")


def junction_discs(draft: Draft, graph: RoadGraph) -> list[Strip]:
    """Room to turn at dead ends, and wherever roads meet outside a grid of streets."""
    streets = KDTree(np.reshape(draft.junctions, (-1, 2)))
    junctions = graph._links.junctions.astype(float).round(2)
    return [
        Strip((x, y, z), (x, y, z), min(radius_m, _TURNING_M))
        for x, y, z, radius_m in junctions[streets.query(junctions[:, :2])[0] > 8].tolist()
        if radius_m
    ]
