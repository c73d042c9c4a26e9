"""The host on real sockets and the real clock."""

import asyncio
import errno
import logging
import math
import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Self

from gameplay.engine.game import Game, positive
from gameplay.engine.tunables import make_tunables
from gameplay.engine.world import World
from netcore.limits import Limits
from overworld.server.host import DEFAULT_WORLD, WATCH_EVERY_S, Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.warmup import compile_kernels
from overworld.server.workers import Pools

log = logging.getLogger("overworld")

_BACKLOG = 4096


class CannotListen(OSError):
    """The address is taken, or is not this machine's to use."""


class Server:
    """A dedicated server in this process. `ow.serve` makes one, and `async with` runs it."""

    def __init__(
        self,
        host: Host,
        pools: Pools,
        address: tuple[str, int],
        worlds: list[str],
        tunables: Mapping[str, object],
    ) -> None:
        self._host = host
        self._pools = pools
        self._address = address
        self._first_worlds = worlds
        self._tunables = tunables
        self._socket: asyncio.AbstractServer | None = None
        self._timers: dict[HostedWorld | None, asyncio.TimerHandle] = {}
        self._all_stopped = asyncio.Event()
        self._on_tick: Callable[[int, float], None] | None = None  # steps run, seconds taken

    @property
    def url(self) -> str:
        """The address that clients join."""
        host, port = self._address
        host = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
        return f"ws://[{host}]:{port}" if ":" in host else f"ws://{host}:{port}"

    @property
    def worlds(self) -> dict[str, World]:
        """Its worlds by name, the default one first."""
        return {name: world.engine.world for name, world in self._host.worlds.items()}

    @property
    def world(self) -> World:
        """The default world."""
        return next(iter(self._host.worlds.values())).engine.world

    @property
    def counters(self) -> dict[str, int]:
        """How often each thing has happened, such as `joins` or `closed_flood`."""
        return dict(sorted((+self._host.counters).items()))

    def open_world(self, name: str, *, tunables: Mapping[str, object] | None = None) -> World:
        """Start another world. `tunables` goes over the server's own."""
        game, values = self._host.game, {**self._tunables, **(tunables or {})}
        checked = make_tunables(game._blueprint().tunables, values, game.name)
        world = self._host.open_world(name, checked)
        if self._socket is not None:
            self._start_ticking(world)
        return world.engine.world

    async def __aenter__(self) -> Self:
        compile_kernels()
        try:
            for name in self._first_worlds:
                self.open_world(name)
            await self._listen()
        except BaseException:
            self._pools.close()
            raise
        for world in self._host.worlds.values():
            self._start_ticking(world)
        self._watch()
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.stop()

    async def stop(self) -> None:
        """Drain: stop the worlds, tell each client why, and give them a moment to hang up."""
        if self._socket is None:
            return
        socket, self._socket = self._socket, None
        for timer in self._timers.values():
            timer.cancel()
        links = self._host.listener.links
        try:
            self._host.drain()
            deadline_s = time.perf_counter() + self._host.limits.close_s
            while links and time.perf_counter() < deadline_s:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        finally:
            socket.close()
            for link in list(links):
                link.transport.abort()
            self._pools.close()
            self._all_stopped.set()

    async def wait_stopped(self) -> None:
        """Wait until `stop` is called, or every world has stopped itself."""
        await self._all_stopped.wait()

    async def _listen(self) -> None:
        host, port = self._address
        try:
            socket = await asyncio.get_running_loop().create_server(
                self._host.new_link, host, port, backlog=_BACKLOG
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise CannotListen(
                    f"port {port} is in use on {host}. Stop what is using it, or choose another."
                ) from None
            raise CannotListen(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self._socket, self._address = socket, (host, socket.sockets[0].getsockname()[1])

    def _start_ticking(self, world: HostedWorld) -> None:
        self._host.start_clock(world, list(self._host.worlds.values()).index(world))
        self._schedule(world)

    def _schedule(self, world: HostedWorld) -> None:
        # uvloop's timers count whole milliseconds, and one that fired early would be wasted. The
        # wait is never nothing, so that the sockets are read even when every tick is late.
        wait_ms = max(1, math.ceil((world.clock.due_at_s - time.perf_counter()) * 1000))
        self._timers[world] = asyncio.get_running_loop().call_later(
            wait_ms / 1000, self._tick, world
        )

    def _tick(self, world: HostedWorld) -> None:
        host, skipped = self._host, world.clock.skipped
        started_s = host.stopwatch.start()
        try:
            if steps := world.clock.take_due(started_s):
                world.tick(steps)
                host.counters["ticks_skipped"] += world.clock.skipped - skipped
                if self._on_tick is not None:
                    self._on_tick(steps, time.perf_counter() - started_s)
        except Exception as error:  # the game's errors are caught closer in, so this one is ours
            host.counters["server_errors"] += 1
            if (more := host.throttle.passes(type(error))) is not None:
                log.exception("A tick of world %r failed%s", world.engine.world.name, more)
        if not world.has_stopped:
            self._schedule(world)
        elif all(other.has_stopped for other in host.worlds.values()):
            self._all_stopped.set()

    def _watch(self) -> None:
        self._timers[None] = asyncio.get_running_loop().call_later(WATCH_EVERY_S, self._watch)
        self._host.watch()


def serve(
    game: Game,
    *,
    host: str = "127.0.0.1",
    port: int = 7777,
    worlds: Iterable[str] = (DEFAULT_WORLD,),
    seed: int | None = None,
    tunables: Mapping[str, object] | None = None,
    limits: Limits | None = None,
    budget_bytes_per_s: float | None = None,
) -> Server:
    """A server for `game`, for use as `async with ow.serve(game) as server`.

    Port 0 picks a free one. The first of `worlds` is the default. With no `seed`, one is drawn.
    `budget_bytes_per_s` replaces the game's.
    """
    names = [worlds] if isinstance(worlds, str) else list(worlds)
    if not names:
        raise ValueError("a server needs at least one world")
    if budget_bytes_per_s is not None:
        positive(budget_bytes_per_s, "budget_bytes_per_s")
    pools = Pools()
    hosted = Host(
        game,
        seed=secrets.randbits(63) if seed is None else seed,
        limits=limits or Limits(),
        now_s=time.perf_counter,
        workers=pools,
        raises_game_errors=False,
        budget_bytes_per_s=budget_bytes_per_s,
    )
    return Server(hosted, pools, (host, port), names, tunables or {})
