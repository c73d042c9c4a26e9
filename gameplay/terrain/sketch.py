"""Land made in memory from a few numbers, for tests and small games."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from gameplay.terrain.atlas import Atlas, Manifest, hash_of, tiles_across
from gameplay.terrain.layers import GROUNDS, LAYERS, THINGS, TILE_M, TOP_STEP_M
from gameplay.terrain.roads import Road, RoadGraph
from gameplay.terrain.tiles import TileKey, encode_tile
from gameplay.terrain.walkable import walk_costs
from replication.jit import Array
from replication.naming import unknown

Paint: TypeAlias = float | str | Callable[[Array, Array], Any]
Box: TypeAlias = tuple[float, float, float, float]

_DEFAULTS: dict[str, Paint] = {"temperature": 8, "humidity": 8, "shore": 1000}


def sketch(
    size_m: float | tuple[float, float],
    *,
    sea_level_m: float = 0,
    walls: Iterable[Box] = (),
    wall_m: float = 4,
    props: Iterable[tuple[Any, ...]] = (),
    points: Iterable[tuple[Any, ...]] = (),
    roads: Iterable[Road] = (),
    places: Mapping[str, tuple[float, float]] | None = None,
    districts: Sequence[str] = ("wild",),
    **layers: Paint,
) -> Atlas:
    """Land with no bake. Each layer takes a value, or a function of the arrays x and y.

    A wall is (left, bottom, right, top). A prop is (kind, x, y, heading) and a point is (kind, x,
    y, heading, cluster), where what follows y may be left out.
    """
    for name in layers.keys() - LAYERS.keys():
        raise TypeError(unknown("land", "layer", name, LAYERS))
    size = (float(np.ravel(size_m)[0]), float(np.ravel(size_m)[-1]))
    paints = _DEFAULTS | {"water": sea_level_m} | layers
    names = {"ground": GROUNDS, "cave_ground": GROUNDS, "district": districts}
    prop_kinds, props_by_tile = _by_tile(props, "props")
    point_kinds, points_by_tile = _by_tile(points, "points")
    boxes, blobs, hashes = list(walls), {}, []
    columns, rows = tiles_across(size)
    for key in [(column, row) for row in range(rows) for column in range(columns)]:
        tile = {name: _painted(name, key, paints.get(name), names.get(name)) for name in LAYERS}
        x, y = _samples("top", key)
        for left, bottom, right, top in boxes:
            tile["top"][(left < x) & (x < right) & (bottom < y) & (y < top)] = wall_m / TOP_STEP_M
        if "walk" not in layers:
            step_m, unit = LAYERS["water"].step_m, LAYERS["water"].unit
            water_m = tile["water"].repeat(step_m, 0).repeat(step_m, 1) * unit
            tile["walk"] = walk_costs(tile["height"] * unit, water_m, tile["top"], tile["ground"])
        tile["props"] = np.array(props_by_tile[key], THINGS["props"])
        tile["points"] = np.array(points_by_tile[key], THINGS["points"])
        tile["lamps"] = np.zeros(0, THINGS["lamps"])
        hashes.append(hash_of(blob := encode_tile(tile)))
        blobs[hashes[-1]] = blob
    roads_hash = ""
    if roads := list(roads):
        roads_hash = hash_of(blob := RoadGraph.from_roads(roads).to_bytes())
        blobs[roads_hash] = blob
    manifest = Manifest(
        size_m=size,
        sea_level_m=sea_level_m,
        districts=list(districts),
        prop_kinds=prop_kinds,
        point_kinds=point_kinds,
        places=dict(places or {}),
        tiles=hashes,
        roads=roads_hash,
    )
    return Atlas(manifest, blobs.__getitem__)


def _samples(name: str, key: TileKey) -> tuple[Array, ...]:
    layer = LAYERS[name]
    along = (np.arange(layer.shape[-1]) + (0 if layer.at_corners else 0.5)) * layer.step_m
    return tuple(np.meshgrid(along + key[0] * TILE_M, along + key[1] * TILE_M))


def _painted(name: str, key: TileKey, paint: Paint | None, names: Sequence[str] | None) -> Array:
    layer = LAYERS[name]
    stored = np.zeros(layer.shape, layer.dtype)
    if paint is None:
        return stored
    values = np.asarray(paint(*_samples(name, key)) if callable(paint) else paint)
    if names is not None and values.dtype.kind == "U":
        used, where = np.unique(values, return_inverse=True)
        for word in set(used.tolist()) - set(names):
            raise ValueError(unknown(f"the layer {name}", "value", word, names))
        values = np.array([names.index(word) for word in used])[where].reshape(values.shape)
    limits = np.iinfo(layer.dtype)
    values = np.clip(np.round(values / layer.unit), limits.min, limits.max)
    # A value with no axis for the levels is the first level's.
    (stored[0] if layer.levels and values.ndim < 3 else stored)[...] = values
    return stored


def _by_tile(
    things: Iterable[tuple[Any, ...]], sort: str
) -> tuple[list[str], dict[TileKey, list[tuple[Any, ...]]]]:
    kinds: dict[str, int] = {}
    by_tile = defaultdict(list)
    for kind, x, y, *rest in things:
        heading, cluster = [*rest, 0, 0][:2]
        record = (x, y, heading, kinds.setdefault(kind, len(kinds)), cluster)
        by_tile[int(x // TILE_M), int(y // TILE_M)].append(
            record if sort == "points" else record[:-1]
        )
    return list(kinds), by_tile
