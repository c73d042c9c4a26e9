"""Where one world's batches go, and what happens when the disk will not take them."""

import io
import itertools
import logging
import os
from collections import Counter
from pathlib import Path

from overworld.replays.header import Header
from overworld.replays.pictures import Marker
from overworld.replays.reel import Batch, Reel
from overworld.replays.spool import Spool
from overworld.replays.tape import Tape

log = logging.getLogger("overworld.replays")


def create(path: Path, header: Header) -> io.FileIO:
    """It never replaces a file. One with private state can be read only by its owner."""
    mode = 0o600 if header.is_private else 0o666
    return io.FileIO(path, "x", opener=lambda name, flags: os.open(name, flags, mode))


class Destination:
    """Methods whose names start with an underscore run in the spool."""

    def __init__(self, path: Path, header: Header, spool: Spool, counters: Counter[str]) -> None:
        self.path = path
        self.reel = Reel(header.schema, self.deliver)
        self._header = header
        self._spool = spool
        self._counters = counters
        self._tape: Tape | None = None
        self._is_failing = self._is_closing = False
        counters["replay_blocks_lost"] += 0  # so that no other thread adds the key

    def open(self) -> Tape:
        """Take the path or, if there is a file already, the first free one with a number."""
        wanted = path = self.path
        for number in itertools.count(2):
            try:
                self._tape = Tape(create(path, self._header), self._header)
                break
            except FileExistsError:
                path = wanted.with_name(f"{wanted.stem}-{number}{wanted.suffix}")
        self.path = path
        if path != wanted:
            log.warning("%s exists and is kept, so the recording goes to %s", wanted, path)
        log.info("Recording the world %r to %s", self._header.world, path)
        assert self._tape is not None
        return self._tape

    def deliver(self, batch: Batch) -> None:
        if self._is_closing:
            self._spool.put(lambda: self._write(batch))
        elif not self._spool.offer(lambda: self._write(batch), batch.size_bytes):
            self.note_lost("the disk is too slow")

    def close(self, markers: list[Marker]) -> None:
        self._is_closing = True
        self.reel.flush()
        self._spool.put(lambda: self._close(markers))

    def note_lost(self, cause: object) -> None:
        self._counters["replay_blocks_lost"] += 1
        self.reel.wants_keyframe = True
        if not self._is_failing:
            self._is_failing = True
            log.error(
                "Cannot record to %s: %s. What it holds can be played, the world runs on, and "
                "recording carries on when it can.",
                self.path,
                cause,
            )

    def _write(self, batch: Batch) -> None:
        try:
            if not (self._tape or self.open()).write(batch):
                self.note_lost("an earlier block was lost")
            elif self._is_failing and batch.is_key:
                self._is_failing = False
                log.warning("Recording to %s again, from tick %d", self.path, batch.first_tick)
        except (OSError, ValueError) as error:
            self.note_lost(getattr(error, "strerror", None) or error)

    def _close(self, markers: list[Marker]) -> None:
        try:
            if self._tape is not None:
                self._tape.close(markers)
        except OSError as error:
            log.error("Cannot finish %s: %s. It can still be played.", self.path, error.strerror)
