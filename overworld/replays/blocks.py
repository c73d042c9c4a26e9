"""The outside of a file: its opening bytes, and compressed, checksummed blocks."""

import enum
import struct
import zlib
from typing import NamedTuple

import zstandard

MAGIC = b"\x89OWR\r\n\x1a\n"  # a transfer that treats the file as text spoils this first
VERSION = 1
OPENING = struct.Struct("<8sI")
ENDING = struct.Struct("<Q8s")  # where the index starts, and END_MAGIC
END_MAGIC = b"OWRINDEX"

MAX_TICK = 2**48
MAX_RAW_BYTES = 256 << 20
MAX_RATIO = 64  # so that a small file cannot ask for much memory

_FIELDS = struct.Struct("<BQQIII")
HEAD_BYTES = _FIELDS.size + 4


class Kind(enum.IntEnum):
    HEADER = 1
    KEY = 2  # frames, of which the first is a keyframe
    DELTAS = 3
    MARKERS = 4
    INDEX = 5


class Head(NamedTuple):
    kind: int
    first_tick: int
    last_tick: int
    raw_bytes: int
    stored_bytes: int
    checksum: int
    offset: int  # of the head in its file

    @property
    def end(self) -> int:
        return self.offset + HEAD_BYTES + self.stored_bytes


def pack_block(kind: Kind, first_tick: int, last_tick: int, raw: bytes) -> bytes:
    if len(raw) > MAX_RAW_BYTES:
        raise ValueError(f"a block holds at most {MAX_RAW_BYTES} bytes, not {len(raw)}")
    stored = zstandard.compress(raw, 1) if raw else b""
    stored = stored.ljust(-(-len(raw) // MAX_RATIO), b"\0")
    fields = _FIELDS.pack(kind, first_tick, last_tick, len(raw), len(stored), zlib.crc32(stored))
    return fields + zlib.crc32(fields).to_bytes(4, "little") + stored


def read_head(data: bytes, offset: int) -> Head:
    fields = data[: _FIELDS.size]
    if len(data) != HEAD_BYTES or zlib.crc32(fields) != int.from_bytes(data[-4:], "little"):
        raise ValueError("a block's head fails its checksum")
    head = Head._make((*_FIELDS.unpack(fields), offset))
    if not Kind.HEADER <= head.kind <= Kind.INDEX:
        raise ValueError(f"a block is of the unknown kind {head.kind}")
    if not head.first_tick <= head.last_tick <= MAX_TICK:
        raise ValueError("a block's ticks are out of range")
    is_too_big = head.raw_bytes > min(MAX_RAW_BYTES, MAX_RATIO * head.stored_bytes)
    if is_too_big or head.stored_bytes > 2 * head.raw_bytes + 64:
        raise ValueError(f"a block of {head.stored_bytes} bytes claims to hold {head.raw_bytes}")
    return head


def unpack_block(head: Head, stored: bytes) -> bytes:
    if len(stored) != head.stored_bytes or zlib.crc32(stored) != head.checksum:
        raise ValueError("a block fails its checksum")
    if not head.raw_bytes:
        return b""
    try:
        # zstandard allocates what the frame's own header says, so that must agree first.
        if zstandard.frame_content_size(stored) == head.raw_bytes:
            return zstandard.ZstdDecompressor().decompress(stored, allow_extra_data=True)
    except zstandard.ZstdError:
        pass
    raise ValueError("a block cannot be decompressed")
