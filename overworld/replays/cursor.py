"""A place in a recording, and the picture there."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from gameplay.engine.errors import ReplayError
from overworld.replays.archive import Archive
from overworld.replays.blocks import Kind
from overworld.replays.decoding import Decoder
from overworld.replays.pictures import Picture, RecordedEvent


class Cursor:
    def __init__(self, archive: Archive) -> None:
        self.tick = -1  # of the latest frame applied
        self.events: list[RecordedEvent] = []  # of that frame
        self.is_at_key = False
        self._archive = archive
        self._decoder = Decoder(archive.header.schema)
        self._next_block = 0
        self._frames: deque[Any] = deque()  # the rest of the current block

    @property
    def picture(self) -> Picture:
        return self._decoder.picture

    @property
    def next_tick(self) -> float:
        """No frame that is still to come is earlier than this."""
        if self._frames:
            return int(self._frames[0][0])
        blocks = self._archive.blocks
        return blocks[self._next_block].first_tick if self._next_block < len(blocks) else math.inf

    def seek(self, tick: int) -> Picture:
        key = self._archive.key_before(tick)
        if tick < self.tick or key >= self._next_block:
            self._go_to(key)
        for _ in self.advance(tick):
            pass
        return self.picture

    def _go_to(self, block: int) -> None:
        self._next_block, self.tick, self.events = block, -1, []
        self._frames.clear()

    def advance(self, tick: int) -> Iterator[int]:
        """Apply each frame up to a tick, and give its tick."""
        try:
            while self.next_tick <= tick:
                if self._frames:
                    self._apply(*self._frames.popleft())
                    yield self.tick
                else:
                    self._load()
        except ReplayError:
            self._go_to(0)  # the picture may be half made, so the next seek starts afresh
            raise

    def events_at(self, tick: int) -> list[RecordedEvent]:
        return self.events if self.tick == tick else []

    def _load(self) -> None:
        head = self._head = self._archive.blocks[self._next_block]
        with self._archive.reading(head):
            frames, previous_tick = self._archive.items(head), head.first_tick - 1
            for frame in frames:
                if type(frame) is not list or list(map(type, frame)) != [int, list, list]:
                    raise ValueError("a frame is malformed")
                if not previous_tick < frame[0] <= head.last_tick:
                    raise ValueError("a frame is out of order")
                previous_tick = frame[0]
            if head.kind == Kind.KEY and not (frames and frames[0][0] == head.first_tick):
                raise ValueError("a block lacks its keyframe")
        self._frames.extend(frames)
        self._next_block += 1

    def _apply(self, tick: int, entries: list[Any], events: list[Any]) -> None:
        self.is_at_key = self._head.kind == Kind.KEY and tick == self._head.first_tick
        if self.is_at_key:
            self._decoder.reset()
        with self._archive.reading(self._head):
            self._decoder.apply(entries)
            self.tick, self.events = tick, [self._decoder.event(tick, each) for each in events]
