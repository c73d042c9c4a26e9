"""One file that is being written. It only ever ends with a whole block, or with part of one."""

import contextlib
import io
import os

from netcore.messages import array_header, pack
from overworld.replays.blocks import (
    END_MAGIC,
    ENDING,
    HEAD_BYTES,
    MAGIC,
    OPENING,
    VERSION,
    Kind,
    pack_block,
)
from overworld.replays.header import Header
from overworld.replays.pictures import Marker
from overworld.replays.reel import Batch


class Tape:
    """A write that fails raises OSError and is undone, so a later keyframe can carry on."""

    def __init__(self, file: io.FileIO, header: Header) -> None:
        self._file = file
        self._header = header
        self._heads: list[bytes] = []
        self._size_bytes = 0
        self._next_serial = 0
        self._last_tick: int | None = None

    def write(self, batch: Batch) -> bool:
        """False if it was left out, because it builds on one that was lost."""
        markers, follows = batch.markers, batch.serial == self._next_serial
        if not (follows or batch.is_key):
            return False
        if not follows and self._last_tick is not None:
            lost = f"ticks {self._last_tick + 1} to {batch.first_tick - 1} could not be written"
            markers = [Marker(self._last_tick + 1, "gap", lost), *markers]
        frames = b"".join([array_header(len(batch.frames)), *batch.frames]) if batch.frames else b""
        kind = Kind.KEY if batch.is_key else Kind.DELTAS
        frames_block = pack_block(kind, batch.first_tick, batch.last_tick, frames)
        self._append([*_markers_block(markers), frames_block])
        self._next_serial, self._last_tick = batch.serial + 1, batch.last_tick
        if batch.is_key:
            os.fsync(self._file.fileno())
        return True

    def close(self, markers: list[Marker]) -> None:
        with self._file:
            self._append(_markers_block(markers))
            index = pack_block(Kind.INDEX, 0, 0, b"".join(self._heads))
            self._append([index], ENDING.pack(self._size_bytes, END_MAGIC))
            os.fsync(self._file.fileno())

    def _append(self, blocks: list[bytes], ending: bytes = b"") -> None:
        opening = b""
        if not self._size_bytes:
            opening = OPENING.pack(MAGIC, VERSION)
            blocks = [pack_block(Kind.HEADER, 0, 0, self._header.packed), *blocks]
        data = memoryview(b"".join([opening, *blocks, ending]))
        written = 0
        try:
            self._file.seek(self._size_bytes)
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with contextlib.suppress(OSError):
                self._file.truncate(self._size_bytes)
            raise
        self._size_bytes += len(data)
        self._heads += [block[:HEAD_BYTES] for block in blocks]


def _markers_block(markers: list[Marker]) -> list[bytes]:
    if not markers:
        return []
    return [pack_block(Kind.MARKERS, markers[0].tick, markers[-1].tick, pack(markers))]
