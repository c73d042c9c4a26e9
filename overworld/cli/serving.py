"""`overworld serve`."""

import asyncio
import contextlib
import itertools
import json
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import TextIO

from gameplay.engine.game import Game
from netcore import eventloop
from overworld.failure import FAILED
from overworld.launching import launched, start_logging
from overworld.loading import load_game
from overworld.settings import Settings

log = logging.getLogger("overworld")

_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def serve_until_stopped(spec: str, settings: Settings, *, as_json: bool) -> None:
    start_logging(settings.log_level)
    stdout = sys.stdout
    with contextlib.redirect_stdout(sys.stderr if as_json else stdout):
        game = load_game(spec)
        eventloop.run(_serve(game, settings, stdout, as_json))


def _on_signals(drain: Callable[[], object]) -> None:
    """The first signal drains. Another exits at once, since the game's code may be stuck."""

    earlier = itertools.count()  # one step, since a handler can be interrupted by the next

    def handle(_number: int, frame: FrameType | None) -> None:
        if not next(earlier):
            drain()
            return
        log.error("Stopped without draining, here:\n%s", "".join(traceback.format_stack(frame, 5)))
        os._exit(FAILED)

    for number in _SIGNALS:
        signal.signal(number, handle)


async def _serve(game: Game, settings: Settings, stdout: TextIO, as_json: bool) -> None:
    limits = settings.make_limits()
    try:
        eventloop.allow_sockets(limits.players + limits.pending_links)
    except OSError as error:
        log.warning("%s", error)
    async with launched(game, settings, limits) as server:
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()
        _on_signals(lambda: loop.call_soon_threadsafe(signalled.set))
        worlds, seed = list(server.worlds), server.world.seed
        ready = {"url": server.url, "game": game.name, "worlds": worlds, "seed": seed}
        many = f", {len(worlds)} worlds" if len(worlds) > 1 else ""
        line = f"Serving {game.name} at {server.url} (seed {seed}{many})"
        print(json.dumps(ready) if as_json else line, file=stdout, flush=True)

        ends = [asyncio.create_task(end) for end in (signalled.wait(), server.wait_stopped())]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        for end in ends:
            end.cancel()
    counted = ", ".join(f"{name} {count}" for name, count in server.counters.items())
    log.info("Stopped. Counters: %s", counted or "none")
