"""One tile, and its bytes."""

import zlib
from collections.abc import Mapping
from typing import TypeAlias

import msgpack
import numpy as np

from gameplay.terrain.layers import GROUNDS, LAYERS, MAX_THINGS, THINGS, TILE_BYTES
from replication.jit import Array

Tile: TypeAlias = Mapping[str, Array]  # each of LAYERS and THINGS, in stored units
TileKey: TypeAlias = tuple[int, int]  # its column and its row

_MAX_BYTES = TILE_BYTES + sum(dtype.itemsize for dtype in THINGS.values()) * MAX_THINGS + 4096


class TerrainError(Exception):
    """Baked land is missing, damaged or of an unknown version."""


def encode_tile(tile: Tile) -> bytes:
    """zlib, which a browser can undo, over a msgpack map of little-endian arrays."""
    parts = {}
    for name, layer in LAYERS.items():
        assert tile[name].shape == layer.shape, name
        parts[name] = tile[name].astype(layer.dtype).tobytes()
    for name, dtype in THINGS.items():
        if len(tile[name]) > MAX_THINGS:
            raise TerrainError(f"a tile has {len(tile[name])} {name}; the most is {MAX_THINGS}")
        parts[name] = tile[name].astype(dtype).tobytes()
    return zlib.compress(msgpack.packb(parts), 1)


def decode_tile(data: bytes) -> Tile:
    """The arrays are read-only."""
    try:
        inflater = zlib.decompressobj()
        packed = inflater.decompress(data, _MAX_BYTES)
        if not inflater.eof:
            raise ValueError("it is cut short or too large")
        parts = msgpack.unpackb(packed, max_map_len=64, max_array_len=0, max_str_len=64)
        tile = {name: np.frombuffer(parts[name], dtype) for name, dtype in THINGS.items()}
        for name, layer in LAYERS.items():
            tile[name] = np.frombuffer(parts[name], layer.dtype).reshape(layer.shape)
    except (zlib.error, ValueError, TypeError, KeyError) as error:
        raise TerrainError(f"it is not a tile: {error}") from None
    if max(tile["ground"].max(), tile["cave_ground"].max()) >= len(GROUNDS):
        raise TerrainError("it has an unknown type of ground")
    for name in THINGS:
        things = tile[name]
        reals = [
            things[part] for part in ("x", "y", "heading") if part in (things.dtype.names or ())
        ]
        if len(things) > MAX_THINGS or not np.isfinite(reals).all():
            raise TerrainError(f"its {name} are too many, or not at finite places")
    return tile
