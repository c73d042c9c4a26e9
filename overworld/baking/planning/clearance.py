"""Keeping buildings and things off the roads, out of the water, and out of one another."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from gameplay.terrain.layers import TILE_M
from overworld.baking.features import Bounds, Box, Structure, Thing, bounds_of
from overworld.baking.planning.draft import Draft
from overworld.baking.planning.grading import Carriageways
from replication.jit import Array

_CELL_M = 32
_BATCH = 64


def cells_under(bounds: Bounds, cell_m: float) -> Iterator[tuple[int, int]]:
    left, bottom, right, top = (math.floor(edge / cell_m) for edge in bounds)
    return itertools.product(range(left, right + 1), range(bottom, top + 1))


class _Footprints:
    def __init__(self, boxes: Iterable[Box]) -> None:
        self._cells = defaultdict(list)
        for box in boxes:
            for cell in cells_under(bounds_of(box.corners()), _CELL_M):
                self._cells[cell].append(box)

    def covers(self, x: float, y: float) -> bool:
        near = self._cells.get((int(x // _CELL_M), int(y // _CELL_M)), ())
        return any(box.outside_m(x, y) < 0 for box in near)

    def touches(self, box: Box) -> bool:
        cells = cells_under(bounds_of(box.corners()), _CELL_M)
        near = {other for cell in cells for other in self._cells.get(cell, ())}
        return any(not _is_beside(box, other) and not _is_beside(other, box) for other in near)


def _is_beside(box: Box, other: Box) -> bool:
    """Whether one of a box's sides has all of the other beyond it."""
    ahead, left = zip(*(box.local(*corner) for corner in other.corners()), strict=True)
    beyond_m = max(min(ahead), -max(ahead)) - box.length_m / 2
    return bool(max(beyond_m, max(min(left), -max(left)) - box.width_m / 2) > 0)


@functools.lru_cache(256)
def _lattice(along: int, across: int) -> Array:
    return np.reshape(
        np.meshgrid(np.linspace(-0.5, 0.5, along), np.linspace(-0.5, 0.5, across)), (2, -1)
    )


def _samples(box: Box) -> Array:
    ahead, left = _lattice(int(box.length_m / 3) + 2, int(box.width_m / 3) + 2)
    return np.array(box.at(ahead * box.length_m, left * box.width_m)).T


def settle(draft: Draft, roads: Carriageways) -> tuple[list[Structure], list[Thing]]:
    """What the source lists is kept, and is a fault if it is in the way. The rest just goes."""
    decks = _Footprints(patch.box.grown(-0.5) for patch in draft.patches if patch.level_m)

    def is_wet(xy: Array, margin_m: float) -> Array:
        found = draft.fields.above_water_m(*xy.T) < margin_m
        found[found] = [not decks.covers(*at) for at in xy[found].tolist()]
        return found

    def hindrances(structures: list[Structure]) -> Iterator[tuple[Structure, str | None]]:
        for first in range(0, len(structures), _BATCH):
            batch = structures[first : first + _BATCH]
            samples = [_samples(structure.box) for structure in batch]
            xy, starts = np.concatenate(samples), np.cumsum([0, *map(len, samples[:-1])])
            on_road = np.logical_or.reduceat(roads.clear_m(xy) < -0.25, starts)
            in_water = np.logical_or.reduceat(is_wet(xy, 0), starts)
            for structure, is_on, is_in in zip(batch, on_road, in_water, strict=True):
                yield structure, "on a road" if is_on else "in water" if is_in else None

    listed = []
    for it in draft.source.buildings:
        box = Box(it.x, it.y, it.length_m, it.width_m, math.radians(it.heading_deg))
        listed.append(Structure(box, it.height_m, it.roof, it.color))
    for structure, where in hindrances(listed):
        if where:
            draft.fault(f"building {where}", structure.box[:2], f"a building stands {where}")
    claimed = _Footprints(structure.box.grown(3) for structure in listed)
    kept, gone = [], []
    for structure, where in hindrances(draft.structures):
        if where or claimed.touches(structure.box):
            gone.append(structure.box.grown(1.5))
        else:
            kept.append(structure)

    walls, gaps = _Footprints(it.box.grown(0.8) for it in kept + listed), _Footprints(gone)
    xy = np.reshape([(thing.x, thing.y) for thing in draft.things], (-1, 2))
    is_clear = (roads.clear_m(xy) > 0.3) & ~is_wet(xy, 0.2)
    is_clear &= ((xy > 0) & (xy < draft.source.size_m)).all(axis=1)
    generated = _in_whole_clusters(
        draft.things,
        [
            is_free and not walls.covers(x, y) and not (kind == "door" and gaps.covers(x, y))
            for (_, kind, x, y, *_), is_free in zip(draft.things, is_clear, strict=True)
        ],
    )
    return kept + listed, generated + _listed_things(draft, roads, kept + listed)


def _in_whole_clusters(things: list[Thing], is_kept: list[bool]) -> list[Thing]:
    """A cluster is dropped if it has lost a point, or lies across two tiles."""
    homes = defaultdict(set)
    for thing, kept in zip(things, is_kept, strict=True):
        homes[thing.cluster].add((thing.x // TILE_M, thing.y // TILE_M) if kept else None)
    return [
        thing
        for thing in itertools.compress(things, is_kept)
        if thing.cluster is None or len(homes[thing.cluster]) == 1
    ]


def _listed_things(draft: Draft, roads: Carriageways, structures: list[Structure]) -> list[Thing]:
    source = draft.source
    props = [
        Thing("props", it.kind, it.x, it.y, math.radians(it.heading_deg)) for it in source.props
    ]
    walls = _Footprints(structure.box for structure in structures if props)
    clear_m = roads.clear_m(np.reshape([(prop.x, prop.y) for prop in props], (-1, 2)))
    for prop, is_on_road in zip(props, clear_m < -0.25, strict=True):
        if is_on_road or walls.covers(prop.x, prop.y):
            where = "on a road" if is_on_road else "in a building"
            draft.fault(f"prop {where}", (prop.x, prop.y), f"the prop {prop.kind!r} is {where}")
    homes: dict[str, tuple[float, float]] = {}
    points = []
    for it in source.points:
        points.append(
            Thing("points", it.kind, it.x, it.y, math.radians(it.heading_deg), it.cluster)
        )
        tile = it.x // TILE_M, it.y // TILE_M
        if it.cluster and homes.setdefault(it.cluster, tile) != tile:
            message = (
                f"the cluster {it.cluster!r} crosses a multiple of {TILE_M} m, and so is split"
            )
            draft.fault("split cluster", (it.x, it.y), message)
    return props + points
