"""Whole numbers in as few bytes as they need: seven bits a byte, the low bits first."""

import numpy as np

from replication.jit import Array, inner

MAX_VARINT_BYTES = 8
BAD = -1  # in place of a position, after a number that is cut off or too long


@inner
def byte_at(data: Array, at: int) -> int:
    """A byte as a signed number, since numba turns a mix of signed and unsigned into floats."""
    return np.int64(data[at])  # type: ignore[return-value]


@inner
def u16_at(data: Array, at: int) -> int:
    return byte_at(data, at) | byte_at(data, at + 1) << 8


@inner
def put_little(out: Array, at: int, value: int, size: int) -> None:
    for byte in range(size):
        out[at + byte] = value >> 8 * byte & 0xFF


@inner
def zigzag(value: int) -> int:
    return (value << 1) ^ (value >> 63)


@inner
def unzigzag(value: int) -> int:
    return (value >> 1) ^ -(value & 1)


@inner
def put_varint(out: Array, at: int, value: int, really: bool) -> int:
    """Write `value`, or only measure it, and return the position after it."""
    while value >= 0x80:
        if really:
            out[at] = (value & 0x7F) | 0x80
        value >>= 7
        at += 1
    if really:
        out[at] = value
    return at + 1


@inner
def get_varint(data: Array, at: int, end: int) -> tuple[int, int]:
    """The number at `at` and the position after it. A BAD position stays BAD."""
    value = 0
    if at >= 0:
        for index in range(min(MAX_VARINT_BYTES, end - at)):
            byte = byte_at(data, at + index)
            value |= (byte & 0x7F) << (7 * index)
            if byte < 0x80:
                return value, at + index + 1
    return 0, BAD


def signed_varint(value: int) -> bytes:
    value = (value << 1) ^ (value >> 63)
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])
