"""Inside the process that runs one version of the game."""

import asyncio
import contextlib
import importlib
import os
import signal
import sys
import threading
import time
from pathlib import Path
from types import FrameType
from typing import Any

from gameplay.engine.game import Game
from netcore import eventloop
from overworld.admin.logs import start_logging
from overworld.cli.reloading.imports import ImportNoter, folders_of
from overworld.cli.reloading.messages import Load, Order, Source, Started, stamp_of
from overworld.cli.serving import ready_of, running, until_stopped
from overworld.failure import FAILED, Failure
from overworld.loading import load_game, origin_of
from overworld.server.binding import CannotListen
from overworld.server.server import Server
from overworld.server.warmup import compile_kernels
from overworld.settings import Settings

_STUCK_S = 2.0  # how long a tick may keep a stop waiting
_INTERRUPT_EVERY_S = 0.1
_SPARE_S = 3.0  # for the leave and stop hooks
_SAVING_S = 30.0


class Stuck(Exception):
    """Raised into the game's code, so that the log shows where it was and clients can be told."""


class Inside:
    def __init__(self, orders: Any, reports: Any) -> None:
        self._orders = orders
        self._reports = reports
        self._reporting = threading.RLock()  # any of the game's threads may import
        self._loop: asyncio.AbstractEventLoop | None = None
        self._may_listen, self._must_stop = asyncio.Event(), asyncio.Event()
        self._last_order: Order | None = None  # stays None if the supervisor is lost
        self._is_draining = False
        self._drain_s = 0.0

    def run(self) -> None:
        compile_kernels()
        with contextlib.suppress(EOFError):
            load = self._orders.recv()
            threading.Thread(target=self._obey, name="orders", daemon=True).start()
            try:
                self._load_and_serve(load)
            except Failure as failure:
                self._report(failure)
        self._reports.close()
        if self._must_stop.is_set() and self._last_order is None:
            _end_with_all_children()  # which the supervisor would have done

    def _report(self, news: object) -> None:
        with self._reporting, contextlib.suppress(OSError):  # `_obey` acts on a lost supervisor
            self._reports.send(news)

    def _load_and_serve(self, load: Load) -> None:
        settings = load.read_settings()
        start_logging(settings.log_level, settings.log_format)
        self._note_sources(load.spec)
        game = load_game(load.spec)
        if settings.seed is None:
            settings = settings.model_copy(update={"seed": load.seed})
        # The version before still has the port, so the worlds start on another and then move.
        kept_port = load.port if settings.port in (0, load.port) else None
        if kept_port is not None:
            settings = settings.model_copy(update={"port": 0})
        eventloop.run(self._serve(game, settings, kept_port))

    def _note_sources(self, spec: str) -> None:
        def note(path: Path) -> None:
            self._report(Source(path, stamp_of(path)))

        # Cached bytecode is trusted by its source's size and second, which two saves can share.
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        if isinstance(origin := origin_of(spec), Path):
            note(origin)
            sys.meta_path.insert(0, ImportNoter([origin.parent], note))
        elif origin is not None:
            sys.meta_path.insert(0, ImportNoter(folders_of(origin), note))

    async def _serve(self, game: Game, settings: Settings, kept_port: int | None) -> None:
        if settings.save is not None:  # the version before has the file, until it has stopped
            await self._take_over(settings)
        async with running(game, settings.model_copy(update={"admin_port": None})) as server:
            if settings.save is None:
                await self._take_over(settings)
            if kept_port is not None:
                await _move(server, settings.host, kept_port)
            if settings.admin_port is not None:  # which the version before had until now
                await _open_admin(server, settings.admin_port)
            self._report(ready_of(game, server))
            await until_stopped(server, self._must_stop)
            self._is_draining = True
            await server.stop(restarting=self._last_order is Order.GIVE_WAY)

    async def _take_over(self, settings: Settings) -> None:
        saving_s = 0 if settings.save is None else _SAVING_S
        self._drain_s = _STUCK_S + settings.make_limits().close_s + _SPARE_S + saving_s
        self._loop = loop = asyncio.get_running_loop()
        signal.signal(signal.SIGINT, self._raise_if_stuck)
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(self._must_stop.set))
        self._report(Started(self._drain_s))
        await self._may_listen.wait()

    def _obey(self) -> None:
        """A thread, since it must act when the event loop is stuck or the supervisor is killed."""
        with contextlib.suppress(EOFError, OSError):
            while (order := self._orders.recv()) is Order.LISTEN:
                self._set(self._may_listen)
            self._last_order = order
        self._set(self._must_stop)
        deadline_s = time.monotonic() + self._drain_s
        time.sleep(min(_STUCK_S, self._drain_s))
        while time.monotonic() < deadline_s:
            if not self._is_draining and sys.platform != "win32":
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            time.sleep(_INTERRUPT_EVERY_S)
        _end_with_all_children()

    def _set(self, event: asyncio.Event) -> None:
        if self._loop is not None:
            with contextlib.suppress(RuntimeError):  # the server has stopped by itself
                self._loop.call_soon_threadsafe(event.set)

    def _raise_if_stuck(self, _number: int, _frame: FrameType | None) -> None:
        if not self._is_draining:
            raise Stuck(f"this was still running {_STUCK_S:g} s after the server was told to stop")


def _end_with_all_children() -> None:
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(FAILED)


async def _open_admin(server: Server, port: int) -> None:
    try:
        server._operating.bind(port)
    except (CannotListen, ValueError) as error:
        raise Failure(str(error), FAILED) from None
    await server._operating.start()


async def _move(server: Server, host: str, port: int) -> None:
    try:
        await server._move_to(host, port)
    except CannotListen as error:
        raise Failure(str(error), FAILED) from None
