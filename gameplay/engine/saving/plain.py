"""msgpack for the values that a game hands to a save. Reading one runs no code that it names."""

import io
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgpack
import numpy as np

from gameplay.engine.saving.shapes import check_whole
from replication.netobjects.entity import Entity

TUPLE, SET, FROZEN_SET, BIG_INT, ARRAY, ENTITY, GENERATOR = range(1, 8)  # extension types

_MOST_POOL_WORDS = 1024  # numpy's is 4
_COLLECTIONS: dict[int, Any] = {TUPLE: tuple, SET: set, FROZEN_SET: frozenset}
_BIT_GENERATORS: dict[str, Any] = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}


@dataclass(frozen=True)
class Handle:
    """An entity in data that has no world yet."""

    type_name: str
    id: int


def pack_plain(value: object) -> bytes:
    return msgpack.packb(value, default=_extended, strict_types=True)


def pack_loosely(value: object) -> bytes:
    """Like `pack_plain`, with a subclass of `str` or `int`, such as an enum, taken as its base."""

    def based(part: Any) -> Any:
        if isinstance(part, str):
            return str.__str__(part)
        return int(part) if isinstance(part, int) and type(part) is not int else _extended(part)

    return msgpack.packb(value, default=based, strict_types=True)


def _extended(value: Any) -> Any:
    for code, kind in _COLLECTIONS.items():
        if type(value) is kind:
            return msgpack.ExtType(code, pack_plain(list(value)))
    if isinstance(value, Entity | Handle):
        return msgpack.ExtType(ENTITY, pack_plain([value.type_name, value.id]))
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, list | deque):
        return list(value)
    if isinstance(value, np.number | np.bool_ | np.str_):
        return value.item()
    if type(value) is int:
        return msgpack.ExtType(BIG_INT, hex(value).encode())
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        np.save(file := io.BytesIO(), np.asarray(value), allow_pickle=False)
        return msgpack.ExtType(ARRAY, file.getvalue())
    if isinstance(value, np.random.Generator):
        bits: Any = value.bit_generator
        if type(bits) in _BIT_GENERATORS.values():
            seeds = getattr(bits.seed_seq, "state", {"entropy": 0})
            return msgpack.ExtType(GENERATOR, pack_plain([bits.state, seeds]))
    raise TypeError(
        f"a save cannot hold a {type(value).__name__}. It holds None, booleans, numbers, text, "
        "bytes, lists, tuples, sets, dicts, entities, and numpy's arrays and generators."
    )


def unpack_plain(packed: bytes, find: Callable[[Handle], object] = lambda handle: handle) -> Any:
    def extension(code: int, data: bytes) -> Any:
        if code == BIG_INT:
            return int(data, 16)
        if code == ARRAY:
            return _array_from(data)
        parts = unpack_plain(data, find)
        if code == ENTITY:
            return find(Handle(*parts))
        if code == GENERATOR:
            state, seeds = parts
            if seeds.get("pool_size", 0) > _MOST_POOL_WORDS:
                raise ValueError("a generator's pool of seeds is too large")
            bits = _BIT_GENERATORS[state["bit_generator"]](np.random.SeedSequence(**seeds))
            bits.state = state
            return np.random.Generator(bits)
        return _COLLECTIONS[code](parts)

    check_whole(packed)
    return msgpack.unpackb(packed, strict_map_key=False, ext_hook=extension)


def _array_from(data: bytes) -> Any:
    """numpy allocates for the shape that a header claims, before it looks for the cells."""
    file, npy = io.BytesIO(data), np.lib.format
    is_first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if math.prod(shape) * dtype.itemsize > len(data):
        raise ValueError("an array is cut short")
    return np.load(io.BytesIO(data), allow_pickle=False)
