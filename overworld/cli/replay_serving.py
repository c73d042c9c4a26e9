"""`overworld replay serve`."""

import asyncio
import json
from collections.abc import Mapping

from netcore import eventloop
from overworld.admin.logs import start_logging
from overworld.cli.options import settings_from
from overworld.cli.replaying import printable, span_of
from overworld.cli.serving import exit_at_once
from overworld.cli.signals import on_signals
from overworld.failure import FAILED, Failure
from overworld.replays.replay import Replay
from overworld.replays.theatre import serve_replay
from overworld.server.binding import CannotListen
from overworld.server.server import Server


def serve(replay: Replay, as_json: bool, watchers: int, flags: Mapping[str, object]) -> None:
    settings = settings_from(None, flags, None, None)
    start_logging(settings.log_level)
    address, access = {"host": settings.host, "port": settings.port}, settings.make_access()
    try:
        server = serve_replay(replay, watchers=watchers, access=access, **address)
    except ValueError as error:
        raise Failure(str(error)) from None
    try:
        eventloop.run(_until_signalled(server, replay, as_json))
    except CannotListen as error:
        raise Failure(str(error), FAILED) from None


async def _until_signalled(server: Server, replay: Replay, as_json: bool) -> None:
    async with server:
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()
        on_signals(lambda: loop.call_soon_threadsafe(signalled.set), exit_at_once)
        url, span = server.url, span_of(replay, replay.first_tick, replay.last_tick)
        page = f"http{url.removeprefix('ws')}/"
        line = f"Replaying {replay.game} at {url} ({span['seconds']:g} s). Watch it at {page}"
        ready = {"ok": True, "url": url, "page": page, "game": replay.game} | span
        print(json.dumps(ready) if as_json else printable(line), flush=True)
        await signalled.wait()
