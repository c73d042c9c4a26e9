"""The host on real sockets and the real clock."""

import asyncio
import contextlib
import errno
import itertools
import logging
import math
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Self

from gameplay.engine.game import Game, positive
from gameplay.engine.tunables import make_tunables
from gameplay.engine.world import World
from netcore.eventloop import allow_sockets
from netcore.limits import Limits
from overworld.server.host import DEFAULT_WORLD, WATCH_EVERY_S, Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.warmup import compile_kernels
from overworld.server.workers import Pools

log = logging.getLogger("overworld")

_BACKLOG = 4096
_NOT_RUNNING = "the server is not running; use it as `async with ow.serve(game) as server`"


class CannotListen(OSError):
    """The address is taken, or is not this machine's to use."""


@contextlib.contextmanager
def _explaining(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotListen(
                f"port {port} is in use on {host}. Stop what is using it, or choose another."
            ) from None
        raise CannotListen(f"cannot listen on {host}:{port}: {error.strerror or error}") from None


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
        self._clock_indexes = itertools.count()
        self._stopping = asyncio.Lock()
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
        if not self._host.worlds:
            raise RuntimeError(_NOT_RUNNING)
        return next(iter(self._host.worlds.values())).engine.world

    @property
    def counters(self) -> dict[str, int]:
        """How often each thing has happened, such as `joins` or `closed_flood`."""
        return dict(sorted((+self._host.counters).items()))

    def open_world(self, name: str, *, tunables: Mapping[str, object] | None = None) -> World:
        """Start another world. `tunables` goes over the server's own."""
        if self._socket is None:
            raise RuntimeError(_NOT_RUNNING)
        world = self._open(name, tunables or {})
        self._start_ticking(world)
        return world.engine.world

    def _open(self, name: str, tunables: Mapping[str, object]) -> HostedWorld:
        game, values = self._host.game, {**self._tunables, **tunables}
        checked = make_tunables(game._blueprint().tunables, values, game.name)
        return self._host.open_world(name, checked)

    async def __aenter__(self) -> Self:
        if self._host.worlds:
            raise RuntimeError("a server runs once; call ow.serve again for another")
        limits = self._host.limits
        with contextlib.suppress(OSError):  # most servers never come near their limits
            allow_sockets(limits.players + limits.pending_links)
        # Bound first, so that a port in use is reported before any of the game's code has run.
        with _explaining(*self._address):
            socket = await asyncio.get_running_loop().create_server(
                self._host.new_link, *self._address, backlog=_BACKLOG, start_serving=False
            )
        try:
            compile_kernels()
            for name in self._first_worlds:
                self._open(name, {})
            with _explaining(*self._address):
                await socket.start_serving()
        except BaseException:
            socket.close()
            self._pools.close()
            raise
        self._socket = socket
        self._address = self._address[0], socket.sockets[0].getsockname()[1]
        for world in self._host.worlds.values():
            self._start_ticking(world)
        self._watch()
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.stop()

    async def stop(self, *, restarting: bool = False) -> None:
        """Drain: stop the worlds, tell each client why, and give links and jobs a moment to end.

        With `restarting`, clients wait for the next server at this address, and join it afresh.
        """
        async with self._stopping:
            socket, self._socket = self._socket, None
            if socket is not None:
                await self._drain(socket, restarting)

    async def _drain(self, socket: asyncio.AbstractServer, restarting: bool) -> None:
        for timer in self._timers.values():
            timer.cancel()
        links, pools = self._host.listener.links, self._pools
        try:
            self._host.drain(restarting=restarting)
            deadline_s = time.perf_counter() + self._host.limits.close_s
            while (links or pools.is_busy) and time.perf_counter() < deadline_s:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        finally:
            socket.close()
            for link in list(links):
                link.abort()
            pools.close()
            self._all_stopped.set()
        await asyncio.sleep(0)  # an aborted transport closes its socket in the loop's next turn

    async def wait_stopped(self) -> None:
        """Wait until `stop` is called, or every world has stopped itself."""
        await self._all_stopped.wait()

    def _start_ticking(self, world: HostedWorld) -> None:
        self._host.start_clock(world, next(self._clock_indexes))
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
            return
        del self._timers[world]
        if all(other.has_stopped for other in host.worlds.values()):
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
    if type(port) is not int or not 0 <= port <= 65_535:
        raise ValueError(f"a port is a whole number from 0 to 65535, not {port!r}")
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
