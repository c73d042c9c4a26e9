"""Holding what was read from a save against the shape that it should have.

A checksum shows only that the bytes are those that were written, and not who wrote them.
"""

import contextlib
import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgpack

from gameplay.engine.errors import SaveError
from replication.synctree.fields import MAX_ID

COUNT = range(2**51)
ID = range(1, MAX_ID - 2**32)  # which leaves room for the ids of the next run


class Damaged(SaveError):
    """Bytes that are not those that a server wrote."""


class MapOf(NamedTuple):
    keys: Any
    values: Any


@contextlib.contextmanager
def reading(what: str) -> Iterator[None]:
    """What goes wrong in here is the save's fault, so run none of the game's code in it."""
    try:
        yield
    except (SaveError, MemoryError):
        raise
    except Exception as error:  # fields and classes are made from it, which can fail in many ways
        raise Damaged(f"it is damaged: {what} cannot be read: {error!r:.200}") from None


def check_whole(packed: bytes) -> None:
    """msgpack allocates for as many items as a header promises. Skipping allocates nothing."""
    scout = msgpack.Unpacker(max_buffer_size=max(len(packed), 1))
    scout.feed(packed)
    while scout.tell() < len(packed):
        scout.skip()


def check_shape(value: Any, shape: Any, path: str) -> None:
    """A shape is a type, a range, a list of one shape, a dict of them, a MapOf, or a tuple of None
    and a shape. A dict may have further keys. Raises ValueError.
    """
    match shape, value:
        case MapOf(keys, values), dict():
            for key, item in value.items():
                check_shape(key, keys, f"a key of {path}")
                check_shape(item, values, f"{path}.{key}")
        case tuple((None, other)), _:
            if value is not None:
                check_shape(value, other, path)
        case list([each]), list():
            for item in value:
                check_shape(item, each, f"an item of {path}")
        case dict(), dict():
            for key, each in shape.items():
                check_shape(value[key], each, f"{path}.{key}")
        case range(), int() if type(value) is int and value in shape:
            pass
        case _:
            if isinstance(shape, range | tuple | list | dict) or not isinstance(value, shape):
                raise ValueError(f"{path} cannot be {reprlib.repr(value)}")
