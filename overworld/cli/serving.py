"""`overworld serve`."""

import asyncio
import contextlib
import logging
import os
import sys
import traceback
from collections.abc import AsyncIterator, Callable
from types import FrameType
from typing import TextIO

from gameplay.engine.game import Game
from netcore import eventloop
from overworld.admin.logs import start_logging
from overworld.admin.private_files import state_folder
from overworld.cli.ready import Ready
from overworld.cli.signals import on_signals
from overworld.failure import FAILED
from overworld.launching import launched
from overworld.loading import load_game
from overworld.server.server import Server
from overworld.settings import Settings

log = logging.getLogger("overworld")


def serve_until_stopped(spec: str, settings: Settings, *, as_json: bool) -> None:
    start_logging(settings.log_level, settings.log_format)
    stdout = sys.stdout
    with contextlib.redirect_stdout(sys.stderr if as_json else stdout):
        game = load_game(spec)
        eventloop.run(_serve(game, settings, stdout, as_json))


@contextlib.asynccontextmanager
async def running(
    game: Game, settings: Settings, prepare: Callable[[Server], None] | None = None
) -> AsyncIterator[Server]:
    """A server with room for all its links, which logs its counters once it has stopped."""
    limits = settings.make_limits()
    if settings.crash_dir is None:
        settings = settings.model_copy(update={"crash_dir": str(state_folder() / "crashes")})
    try:
        eventloop.allow_sockets(limits.players + limits.pending_links)
    except OSError as error:
        log.warning("%s", error)
    async with launched(game, settings, limits, prepare) as server:
        yield server
    counted = ", ".join(f"{name} {count}" for name, count in server.counters.items())
    log.info("Stopped. Counters: %s", counted or "none")


def ready_of(game: Game, server: Server) -> Ready:
    return Ready(server.url, game.name, list(server.worlds), server.world.seed, server.admin_url)


async def until_stopped(server: Server, is_asked: asyncio.Event) -> None:
    ends = [asyncio.create_task(end) for end in (is_asked.wait(), server.wait_stopped())]
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    for end in ends:
        end.cancel()


def exit_at_once(frame: FrameType | None) -> None:
    log.error("Stopped without draining, here:\n%s", "".join(traceback.format_stack(frame, 5)))
    os._exit(FAILED)


async def _serve(game: Game, settings: Settings, stdout: TextIO, as_json: bool) -> None:
    async with running(game, settings) as server:
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()
        on_signals(lambda: loop.call_soon_threadsafe(signalled.set), exit_at_once)
        print(ready_of(game, server).line(as_json=as_json), file=stdout, flush=True)
        await until_stopped(server, signalled)
