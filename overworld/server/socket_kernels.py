"""Reading and writing the sockets of a whole world, in one call each. For Linux only."""

import socket

import numpy as np
from numba import types

from netcore.framing import MASKED, MAX_SMALL_PAYLOAD, SMALL_MASKED_HEADER, WHOLE_BINARY
from netcore.messages import Kind
from replication.jit import Array, inner, kernel
from replication.synctree.varint import byte_at

# The columns of `lines`, which has a row for each seat
DESCRIPTOR, MAY_READ, MAY_WRITE, FRAMES_READ = range(4)

READ_BYTES = 256  # the most that is taken from one socket in one call
MOST_FRAMES_A_READ = READ_BYTES // (SMALL_MASKED_HEADER + 1)

_INPUT = int(Kind.INPUT)
_FLAGS = int(getattr(socket, "MSG_DONTWAIT", 0) | getattr(socket, "MSG_NOSIGNAL", 0))
_CALL = types.intp(types.intc, types.uintp, types.uintp, types.intc)
_recv, _send = types.ExternalFunction("recv", _CALL), types.ExternalFunction("send", _CALL)


@inner
def _measure_inputs(data: Array, at: int, end: int, sizes: Array, count: int) -> int:
    """Append the size of each frame, and return the new count. It stays as it was unless these
    bytes are small, whole input frames and nothing else.
    """
    found = count
    while at < end:
        if end - at <= SMALL_MASKED_HEADER or data[at] != WHOLE_BINARY:
            return count
        payload = byte_at(data, at + 1) - MASKED
        size = SMALL_MASKED_HEADER + payload
        if not 0 < payload <= MAX_SMALL_PAYLOAD or at + size > end:
            return count
        if byte_at(data, at + 2) ^ byte_at(data, at + SMALL_MASKED_HEADER) != _INPUT:
            return count
        sizes[found] = size
        found, at = found + 1, at + size
    return found


@kernel
def read_sockets(
    lines: Array, data: Array, sizes: Array, senders: Array, others: Array
) -> tuple[int, int]:
    """Read each socket once. Input frames are packed from the start of `data`, as in a FrameBatch.
    Any other read goes at its end, with a row of (seat, start, end) in `others`.

    Returns how many frames and how many others. `data` has READ_BYTES for each line. An error or
    the end of a stream is left for the event loop to find.
    """
    at = count = other_count = 0
    back = len(data)
    for seat in range(len(lines)):
        line = lines[seat]
        if not line[MAY_READ]:
            continue
        size = _recv(line[DESCRIPTOR], data[at:].ctypes.data, READ_BYTES, _FLAGS)
        if size <= 0:
            continue
        found = _measure_inputs(data, at, at + size, sizes, count)
        if found > count:
            for frame in range(count, found):
                senders[frame] = seat
            line[FRAMES_READ] += found - count
            at, count = at + size, found
            continue
        back -= size
        for byte in range(size - 1, -1, -1):  # the two may overlap
            data[back + byte] = data[at + byte]
        others[other_count, 0], others[other_count, 1] = seat, back
        others[other_count, 2] = back + size
        other_count += 1
    return count, other_count


@kernel
def write_sockets(lines: Array, data: Array, starts: Array, ends: Array, unsent: Array) -> int:
    """Send each seat its span of `data`. Whatever a socket may not or does not take gets a row of
    (seat, start, end) in `unsent`. Returns how many.
    """
    count = 0
    for seat in range(len(ends)):
        start, end = starts[seat], ends[seat]
        if start < end and seat < len(lines) and lines[seat, MAY_WRITE]:
            address = data[start:].ctypes.data
            start += max(_send(lines[seat, DESCRIPTOR], address, end - start, _FLAGS), np.int64(0))
        if start < end:
            unsent[count, 0], unsent[count, 1], unsent[count, 2] = seat, start, end
            count += 1
    return count
