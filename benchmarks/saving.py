"""What a save costs the tick, on a real server."""

import asyncio
import contextlib
import gc
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import overworld as ow
from benchmarks.results import Result
from netcore import eventloop
from overworld.games import herd, roam
from overworld.saving.saver import Saver

_MOST_ADDED_MS = 10
_WARM_UP_S = 2.0
_BETWEEN_SAVES_S = 0.25


def _note_waits(server: ow.Server) -> list[float]:
    """For each tick from now on, how long its thread was not running, as for want of the GIL."""
    hosted, waits_s = server._host.worlds["default"], []
    tick = hosted.tick

    def timed(steps: int = 1) -> None:
        started_s, cpu_s = time.perf_counter(), time.thread_time()
        tick(steps)
        waits_s.append((time.perf_counter() - started_s) - (time.thread_time() - cpu_s))

    vars(hosted)["tick"] = timed
    return waits_s


@contextlib.contextmanager
def _noting_collections(saver: Saver) -> Iterator[list[float]]:
    """How long each garbage collection took that fell inside one of the saver's steps."""
    advance, took_s, is_inside, started_s = saver._advance, [], False, 0.0

    def marked(*, waits: bool) -> None:
        nonlocal is_inside
        is_inside = True
        advance(waits=waits)
        is_inside = False

    def note(phase: str, _details: object) -> None:
        nonlocal started_s
        if phase == "start":
            started_s = time.perf_counter()
        elif is_inside:
            took_s.append(time.perf_counter() - started_s)

    vars(saver)["_advance"] = marked
    gc.callbacks.append(note)
    try:
        yield took_s
    finally:
        gc.callbacks.remove(note)


async def measure(game: ow.Game, entities: int, seconds: float) -> list[Result]:
    copies_ms, added_ms, own_ms, took_ms = [], [], [], []
    with tempfile.TemporaryDirectory() as folder:
        path, tunables = Path(folder, "world.db"), {"entities": entities}
        async with ow.serve(game, port=0, tunables=tunables, save=path, save_every_s=1e6) as server:
            gc.freeze()  # as `overworld serve` does
            await asyncio.sleep(min(_WARM_UP_S, seconds))
            saver, waits_s = server._host.saver, _note_waits(server)
            assert saver is not None
            end_s = time.perf_counter() + seconds
            with _noting_collections(saver) as collections_s:
                while (started_s := time.perf_counter()) < end_s:
                    waits_s.clear()
                    collections_s.clear()
                    await server.save()
                    took_ms.append((time.perf_counter() - started_s) * 1000)
                    copies_ms.append(saver.copy_s * 1000)
                    added_ms.append(copies_ms[-1] + max(waits_s, default=0) * 1000)
                    own_ms.append(added_ms[-1] - sum(collections_s) * 1000)
                    await asyncio.sleep(_BETWEEN_SAVES_S)
            size_mb = server.counters["save_bytes"] / len(took_ms) / 1e6
        gc.unfreeze()
        started_s = time.perf_counter()
        async with ow.serve(game, port=0, save=path):
            load_s = time.perf_counter() - started_s
    what, median = f"saving `{game.name}` with {entities:,} entities", statistics.median
    return [
        Result(
            f"{what}: the most added to a tick, in {len(took_ms)} saves",
            f"{max(added_ms):.1f} ms (median {median(added_ms):.1f}, "
            f"of which the copy is {median(copies_ms):.1f}); "
            f"{max(own_ms):.1f} ms without garbage collections",
            f"under {_MOST_ADDED_MS} ms",
            max(added_ms) < _MOST_ADDED_MS,
        ),
        Result(
            f"{what}: until durable; size; loading",
            f"{median(took_ms):.0f} ms; {size_mb:.1f} MB; {load_s:.2f} s",
        ),
    ]


def saving(seconds: float) -> Iterator[Result]:
    """What saving `roam` with 100,000 entities, and `herd` with 10,000, adds to a tick."""
    for game, entities in ((roam.game, 100_000), (herd.game, 10_000)):
        yield from eventloop.run(measure(game, entities, seconds))
