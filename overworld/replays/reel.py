"""Gathering frames into batches, each of which becomes one block of a file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from netcore.messages import pack
from overworld.replays.encoding import Encoder
from overworld.replays.pictures import Marker, Picture
from replication.netobjects.schema import Schema

BLOCK_S = 1.0  # what a crash can lose
BLOCK_BYTES = 4 << 20
# A seek starts from the keyframe before it, so these bound its work.
KEY_EVERY_FRAMES = 100
KEY_EVERY_BYTES = 64 << 20


@dataclass
class Batch:
    serial: int  # a gap in these tells the file's writer that one was lost
    is_key: bool
    first_tick: int
    last_tick: int
    frames: list[bytes] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    size_bytes: int = 0


class Reel:
    def __init__(self, schema: Schema, deliver: Callable[[Batch], None]) -> None:
        self.wants_keyframe = True  # it takes effect when the next batch starts
        self._schema = schema
        self._deliver = deliver
        self._encoder = Encoder(schema)
        self._batch: Batch | None = None
        self._batches = self._frames_since_key = self._bytes_since_key = 0

    def add(self, tick: int, picture: Picture, events: list[Any], markers: list[Marker]) -> None:
        """Each call has a later tick. One in which nothing happened takes no room."""
        batch = self._batch or self._start(tick)
        entries = self._encoder.entries(picture)
        if entries or events or (batch.is_key and not batch.frames):
            batch.frames.append(frame := pack([tick, entries, events]))
            batch.size_bytes += len(frame)
            self._bytes_since_key += len(frame)
            self._frames_since_key += 1
        batch.last_tick = tick
        batch.markers += markers
        batch.size_bytes += sum(len(marker.text) for marker in markers)
        is_long = tick + 1 - batch.first_tick >= BLOCK_S * self._schema.tick_hz
        if is_long or batch.size_bytes >= BLOCK_BYTES:
            self.flush()

    def _start(self, tick: int) -> Batch:
        is_due = self._frames_since_key >= KEY_EVERY_FRAMES
        if is_key := self.wants_keyframe or is_due or self._bytes_since_key >= KEY_EVERY_BYTES:
            self.wants_keyframe, self._encoder = False, Encoder(self._schema)
            self._frames_since_key = self._bytes_since_key = 0
        self._batch = Batch(self._batches, is_key, tick, tick)
        self._batches += 1
        return self._batch

    def flush(self) -> None:
        batch, self._batch = self._batch, None
        if batch is not None:
            self._deliver(batch)
