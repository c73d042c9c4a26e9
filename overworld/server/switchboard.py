"""A world's plain sockets, read and written by its tick with no Python call for each.

A socket stays with the event loop, but is given a low-water mark that an input alone does not
reach. So inputs wait in the operating system for the tick, and anything more wakes the loop.
"""

import asyncio
import logging
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from netcore.framing import SMALL_MASKED_HEADER
from netcore.messages import PING
from overworld.server.socket_kernels import (
    DESCRIPTOR,
    FRAMES_READ,
    MAY_READ,
    MAY_WRITE,
    MOST_FRAMES_A_READ,
    READ_BYTES,
    read_sockets,
    write_sockets,
)
from replication.jit import Array
from replication.netobjects.frames import Frames
from replication.netobjects.wire import INPUT_HEAD
from replication.synctree.pool import doubled

if TYPE_CHECKING:
    from overworld.server.peer import Peer
    from overworld.server.plugged_link import PluggedLink

log = logging.getLogger("overworld.links")

_IS_SUPPORTED = sys.platform == "linux" and hasattr(read_sockets, "py_func")  # and is compiled
# These put their bytes on the socket unchanged, and close it only after `connection_lost`.
_PLAIN_TRANSPORTS = ("TCPTransport", "_SelectorSocketTransport")
_COLUMNS = 4


def descriptor_of(transport: asyncio.BaseTransport) -> int | None:
    """Its socket's, if the switchboard can take it."""
    if _IS_SUPPORTED and type(transport).__name__ in _PLAIN_TRANSPORTS:
        return int(transport.get_extra_info("socket").fileno())
    return None


def compile_socket_kernels() -> None:
    if _IS_SUPPORTED:
        lines, rows = np.zeros((0, _COLUMNS), np.int64), np.zeros((0, 3), np.int64)
        data, numbers = np.zeros(0, np.uint8), np.zeros(0, np.int64)
        read_sockets(lines, data, numbers, numbers, rows)
        write_sockets(lines, data, numbers, numbers, rows)


class Switchboard:
    """Links plug themselves in, by seat, and say when they may be read and written."""

    def __init__(self, input_fields: int) -> None:
        # A client sends its ping right behind an input, and an answer that waited for the tick
        # would spoil its clock.
        self.wake_bytes = 2 * SMALL_MASKED_HEADER + INPUT_HEAD.size + input_fields + PING.size
        self.links: dict[int, PluggedLink] = {}
        self._lines = np.zeros((0, _COLUMNS), np.int64)

    def plug(self, link: "PluggedLink", seat: int, descriptor: int) -> None:
        self.clear(seat)
        if seat >= len(self._lines):
            self._lines = doubled(self._lines, seat + 1)
            self._data = np.empty(len(self._lines) * READ_BYTES, np.uint8)
            self._sizes = np.empty(len(self._lines) * MOST_FRAMES_A_READ, np.int64)
            self._senders = np.empty_like(self._sizes)
            self._others = np.empty((len(self._lines), 3), np.int64)
        self.links[seat] = link
        self._lines[seat, DESCRIPTOR] = descriptor

    def permit(self, seat: int, may_read: bool, may_write: bool) -> None:
        self._lines[seat, MAY_READ], self._lines[seat, MAY_WRITE] = may_read, may_write

    def frames_read(self, seat: int) -> int:
        """Since it was plugged in."""
        return int(self._lines.item(seat, FRAMES_READ))

    def unplug(self, seat: int) -> None:
        del self.links[seat]
        self._lines[seat] = 0

    def clear(self, seat: int) -> None:
        """Have whichever link is at this seat unplug itself."""
        if (link := self.links.get(seat)) is not None:
            link.unplug()

    def read(self) -> tuple[Array, Array, Array]:
        """The input frames that wait, with their sizes and their seats. Whatever else has come
        goes to its link, as if from the event loop.
        """
        data, sizes, senders = self._data, self._sizes, self._senders
        count, others = read_sockets(self._lines, data, sizes, senders, self._others)
        reads = [(self.links[s], data[a:b].tobytes()) for s, a, b in self._others[:others].tolist()]
        for link, read in reads:
            try:
                link.data_received(read)
            except Exception:  # as the event loop does, so that it costs one link and no tick
                log.exception("A link failed")
                link.abort()
        return data, sizes[:count], senders[:count]

    def write(self, frames: Frames, playing: Mapping[int, "Peer"]) -> None:
        """What a socket does not take at once goes through its link, which keeps it in order."""
        if not self.links:
            for seat, frame in frames.items():
                playing[seat].link.send_frame(frame)
            return
        unsent = np.empty((len(frames.ends), 3), np.int64)
        count = write_sockets(self._lines, frames.data, frames.starts, frames.ends, unsent)
        for seat, start, end in unsent[:count].tolist():
            playing[seat].link.send_frame(frames.data[start:end].tobytes())
