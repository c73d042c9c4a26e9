"""Collecting garbage between ticks, in a process that belongs to the server."""

import asyncio
import contextlib
import gc
import itertools
import math
import sys
import time
from collections.abc import Iterator

from overworld.server.host import Host

_LOOK_EVERY_S = 0.1
_ROOM_S = 0.005  # with less before a tick, it waits until that is over
_LEAST_YOUNG = 500
_MOST_YOUNG = 100_000  # Python still collects by itself if one tick leaves this many
_NEVER = 2**30
_MIDDLE_EVERY = 4
_GROWTH = 1.25
_RECOUNT = 0.01  # counting the heap takes milliseconds, so it waits for this share of new objects
# The most of the time that full collections get: if they fit between ticks, and if not.
_SHARE, _SHARE_IF_LATE = 1 / 1000, 1 / 5000


class OldGarbage:
    """Says when a full collection is worth its pause: once the heap has grown, or after a while."""

    def __init__(self, now_s: float, blocks: int) -> None:
        self.note_collected(now_s, blocks, 0.01)

    def note_collected(self, now_s: float, blocks: int, took_s: float) -> None:
        self._at_s, self._blocks, self._took_s = now_s, blocks, took_s

    def is_due(self, now_s: float, blocks: int, spare_s: float) -> bool:
        share = _SHARE if self._took_s < spare_s else _SHARE_IF_LATE
        return blocks > _GROWTH * self._blocks or (now_s - self._at_s) * share > self._took_s


@contextlib.contextmanager
def collecting_between_ticks(host: Host) -> Iterator[None]:
    """Take the collector over, and leave it afterwards as it was."""
    thresholds, was_frozen = gc.get_threshold(), gc.get_freeze_count() > 0
    gc.freeze()  # numba's many objects live for good
    gc.set_threshold(_MOST_YOUNG, 10, _NEVER)
    task = asyncio.create_task(_collect(host))
    try:
        yield
    finally:
        task.cancel()
        gc.set_threshold(*thresholds)
        if not was_frozen:
            gc.unfreeze()


def _spare_s(host: Host) -> float:
    due_at_s = min((world.pace.due_at_s for world in host.ticking), default=math.inf)
    return due_at_s - time.perf_counter()


async def _collect(host: Host) -> None:
    blocks, made = sys.getallocatedblocks(), 0
    old = OldGarbage(time.perf_counter(), blocks)
    for turn in itertools.count():
        await asyncio.sleep(_LOOK_EVERY_S)
        if not gc.isenabled():
            continue
        if gc.get_count()[0] >= _LEAST_YOUNG or not turn % _MIDDLE_EVERY:
            if (spare_s := _spare_s(host)) < _ROOM_S:
                await asyncio.sleep(max(spare_s, 0) + 0.001)
            made += gc.get_count()[0]
            gc.collect(0 if turn % _MIDDLE_EVERY else 1)
        if turn % (2 * _MIDDLE_EVERY):
            continue
        if made > _RECOUNT * blocks:
            blocks, made = sys.getallocatedblocks(), 0
        if old.is_due(now_s := time.perf_counter(), blocks, _spare_s(host)):
            gc.collect()
            blocks, made = sys.getallocatedblocks(), 0
            old.note_collected(now_s, blocks, time.perf_counter() - now_s)
