"""A road graph's bytes. A client needs them before it can predict, so they are kept few."""

import zlib
from typing import Any

import msgpack
import numpy as np

from gameplay.terrain.roads_links import DTYPES, NONE, Links
from gameplay.terrain.tiles import TerrainError
from replication.jit import Array

FORMAT_VERSION = 1
MAX_BYTES = 64 << 20  # some 4,000 km of lane
_STEPS = 256  # in a metre, or in a metre a second


def as_stored(links: Links) -> Links:
    return links._replace(points=np.round(links.points * _STEPS) / np.float32(_STEPS))


def _packed(points: Array) -> bytes:
    """Points are evenly spaced along smooth lines, so their second differences are nearly 0."""
    steps = np.round(points.T * np.float64(_STEPS)).astype(np.int64)
    bends = np.diff(np.diff(steps, prepend=0), prepend=0)
    zigzag = np.ascontiguousarray(bends << 1 ^ bends >> 63, "<u4")
    return zigzag.view(np.uint8).reshape(-1, 4).T.tobytes()  # all the low bytes first


def _unpacked(data: bytes) -> Array:
    zigzag = np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<u4").astype(np.int64)
    steps = (zigzag >> 1 ^ -(zigzag & 1)).reshape(4, -1).cumsum(axis=1).cumsum(axis=1)
    return np.ascontiguousarray(steps.T / _STEPS, "<f4")


def encode(links: Links) -> bytes:
    parts = [_packed(part) if part is links.points else part.tobytes() for part in links]
    return zlib.compress(msgpack.packb([FORMAT_VERSION, *parts]))


def decode(data: bytes) -> Links:
    try:
        packed = zlib.decompressobj().decompress(data, MAX_BYTES)
        version, *parts = msgpack.unpackb(packed, max_array_len=16, max_map_len=0)
        if version != FORMAT_VERSION:
            raise ValueError(f"they have format version {version!r}, not {FORMAT_VERSION}")
        links = Links(*(np.frombuffer(*it).copy() for it in zip(parts, DTYPES, strict=True)))
        _check(links := links._replace(points=_unpacked(parts[1])))
    except (zlib.error, ValueError, TypeError) as error:
        raise TerrainError(f"the roads cannot be read: {error}") from None
    return links


def _check(links: Links) -> None:
    """Kernels follow these indices unchecked."""
    table, points, lists, junctions = links
    spans: list[tuple[Array, Any, int]] = [
        (table["first"], table["steps"], len(points) - 1),
        (table["first_next"], table["nexts"], len(lists)),
        (table["first_conflict"], table["conflicts"], len(lists)),
        (table["junction"], 1, len(junctions)),
        (table["source"] + 1, 0, len(table)),
        (lists, 1, len(table)),
    ]
    for first, count, most in spans:
        if ((first < 0) | (count < 0) | (first.astype(np.int64) + count > most)).any():
            raise ValueError("an index is out of range")
    if ((table["source"] != NONE) & (table["nexts"] != 1)).any():
        raise ValueError("a turn does not lead to one lane")
    is_long = (table["steps"] > 0) & (table["length_m"] > 0) & (table["length_m"] < 1e7)
    if not (is_long.all() and np.isfinite(points).all() and (points[:, 3] > 0).all()):
        raise ValueError("a link has no length, place or speed")
