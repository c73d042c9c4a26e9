"""The kinds of message on a link, and msgpack that is safe to read from a stranger."""

import enum
import struct
from collections.abc import Callable
from typing import Any, NoReturn

import msgpack

from netcore.closing import PeerFault

PROTOCOL_VERSION = 1


class Kind(enum.IntEnum):
    """The first byte of every message. Clients send those under 16."""

    HELLO = 1
    INPUT = 2
    COMMAND = 3
    PING = 4
    UPLOAD = 5
    MOVED = 6
    LIST = 7
    REPORT = 8
    FETCH = 9
    WELCOME = 16
    SNAPSHOT = 17
    PONG = 18
    AUDIT = 19
    ROOMS = 20
    PIECE = 21
    ROUTE = 22


PING = struct.Struct("<Bd")  # kind, the client's clock
PONG = struct.Struct("<Bdd")  # kind, the client's clock, the server's clock


def pack(value: object) -> bytes:
    return msgpack.packb(value)


def packer() -> Callable[[object], bytes]:
    """`pack`, for many values in a row. That one allocates a quarter of a megabyte each time."""
    return msgpack.Packer(buf_size=1024).pack  # type: ignore[call-arg]


def array_header(count: int) -> bytes:
    """What goes before `count` packed values to make them a list."""
    return bytes([0x90 | count]) if count < 16 else struct.pack("!BI", 0xDD, count)


def pack_message(kind: Kind, value: object) -> bytes:
    return bytes([kind]) + pack(value)


def _refuse_extension(code: int, data: bytes) -> NoReturn:
    raise ValueError("an extension type")


def unpack(data: bytes, what: str) -> Any:
    """Read one msgpack value, with memory in proportion to `data`."""
    size = len(data)
    try:
        # Nested headers can promise far more items than follow, and msgpack allocates on the
        # promise. Skipping first allocates nothing, and proves that every item is there.
        scout = msgpack.Unpacker(max_buffer_size=max(size, 1))
        scout.feed(data)
        scout.skip()
        return msgpack.unpackb(
            data,
            strict_map_key=False,
            max_str_len=size,
            max_bin_len=size,
            max_array_len=size,
            max_map_len=size,
            max_ext_len=0,
            ext_hook=_refuse_extension,
        )
    except (ValueError, TypeError, msgpack.UnpackException):
        raise PeerFault(f"{what} is not one whole msgpack value") from None


def unpack_fixed(layout: struct.Struct, message: bytes, what: str) -> tuple[Any, ...]:
    """The values after the kind byte of a message whose size is fixed."""
    if len(message) != layout.size:
        raise PeerFault(f"{what} has {len(message)} bytes, not {layout.size}")
    return layout.unpack(message)[1:]
