"""What shards write for each other. They trust one another, as they trust the store."""

import enum
from typing import Any

import msgpack


class Packet(enum.IntEnum):
    """A message between shards is a list: one of these, its sender, and then its parts."""

    LEASE = 1
    PARCEL = 2
    RECEIPT = 3
    FRAME = 4
    QUESTION = 5
    REPLY = 6
    ROOMS = 7
    SHARED = 8


class Item(enum.IntEnum):
    """A parcel is a list of items, and an item is a list: one of these, and then its parts."""

    PARTY = 1
    ERRAND = 2
    CELL = 3
    MOVER = 4
    WORLD = 5
    SHARED = 6


def pack(value: object) -> bytes:
    # msgpack's own default would allocate a quarter of a megabyte for each.
    return msgpack.Packer(buf_size=2048).pack(value)  # type: ignore[call-arg]


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, strict_map_key=False)


def unpack_frozen(data: bytes) -> Any:
    """With tuples for lists, so that they can be keys."""
    return msgpack.unpackb(data, strict_map_key=False, use_list=False)
