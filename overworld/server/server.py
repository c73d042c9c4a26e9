"""The host on real sockets and the real clock."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from gameplay.engine.errors import SaveError
from gameplay.engine.rooms import Options
from gameplay.engine.world import World
from netcore.eventloop import allow_sockets
from overworld.access.moderation import Moderation
from overworld.access.protocols import protocol_maker
from overworld.server import steering
from overworld.server.binding import bind, explaining
from overworld.server.host import Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.operating import Operating
from overworld.server.pace import Pace
from overworld.server.scheduling import Scheduler
from overworld.server.warmup import compile_kernels
from overworld.server.workers import Pools

_NOT_RUNNING = "the server is not running; use it as `async with ow.serve(game) as server`"


class Server(Moderation):
    """A dedicated server in this process. `ow.serve` makes one, and `async with` runs it."""

    def __init__(
        self,
        host: Host,
        pools: Pools,
        address: tuple[str, int],
        worlds: list[str],
        make_pace: Callable[[HostedWorld], Pace],
    ) -> None:
        self._host = host
        self._pools = pools
        self._address = address
        self._first_worlds = worlds
        self._make_pace = make_pace
        self._new_protocol = protocol_maker(host)
        self._operating = Operating()
        self._socket: asyncio.AbstractServer | None = None
        self._stopping = asyncio.Lock()
        self._all_stopped = asyncio.Event()
        self._on_tick: Callable[[int, float], None] | None = None  # steps run, seconds taken

    @property
    def url(self) -> str:
        """The address that clients join."""
        host, port = self._address
        host = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
        scheme = "ws" if self._host.gate.access.tls_cert_file is None else "wss"
        return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"

    @property
    def admin_url(self) -> str | None:
        """The address of the admin port and its inspector, if it has one."""
        return None if self._operating.admin is None else self._operating.admin.url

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

    @property
    def recording(self) -> Path | None:
        """The file that the default world is recorded to."""
        return self._host.recordings.first_path if self._host.recordings else None

    def open_world(
        self,
        name: str,
        *,
        tunables: Mapping[str, object] | None = None,
        options: Options | Mapping[str, object] | None = None,
    ) -> World:
        """Start another world, which stays open when empty. `tunables` go over the server's own."""
        if self._socket is None:
            raise RuntimeError(_NOT_RUNNING)
        checked = self._host.game.rooms.options._checked(options)
        if self._host.directory.stored.claim(name, tunables or {}):
            return self._host.worlds[name].engine.world
        return self._host.opening.open_world(name, tunables or {}, checked).engine.world

    def tune(self, values: Mapping[str, object], *, world: str | None = None) -> None:
        """Change tunables in one world, or else in all, and in those that open later.

        If any value is bad, this raises ValueError and changes nothing.
        """
        if self._socket is None:
            raise RuntimeError(_NOT_RUNNING)
        if self._scheduler.running is not None:
            raise RuntimeError("tunables change between ticks, so not from a system or a handler")
        steering.tune(self._host, values, world)

    def broadcast(self, text: str, *, world: str | None = None) -> int:
        """Send a text to every session of one world, or else of all. Returns how many that is."""
        return steering.broadcast(self._host, text, world)

    async def save(self) -> int:
        """Save every world as it is now. Returns the save's number, once it is durable."""
        if self._host.saver is None:
            raise SaveError("this server keeps no saves; start it with --save FILE, or save=")
        if self._socket is None:
            raise SaveError(_NOT_RUNNING)
        # Others may be waiting for the same save, so a caller's timeout must not cancel it.
        return await asyncio.shield(asyncio.wrap_future(self._host.saver.request()))

    async def __aenter__(self) -> Self:
        if self._host.worlds:
            raise RuntimeError("a server runs once; call ow.serve again for another")
        limits = self._host.limits
        with contextlib.suppress(OSError):  # most servers never come near their limits
            allow_sockets(limits.players + limits.pending_links)
        # Bound first, so that a port in use is reported before any of the game's code has run.
        socket = await bind(self._new_protocol, *self._address, start=False)
        try:
            self._operating.prepare(self)
            compile_kernels()
            self._host.open_first_worlds(self._first_worlds)
            await self._operating.start()
            with explaining(*self._address):
                await socket.start_serving()
        except BaseException:
            socket.close()
            await self._operating.stop()
            self._pools.close()
            await self._finish_recordings()
            if self._host.saver is not None:
                self._host.saver.close()
            raise
        self._socket = socket
        self._address = self._address[0], socket.sockets[0].getsockname()[1]
        self._scheduler = Scheduler(self._host, self._after_run)
        self._host.set_pace(self._make_pace)
        return self

    async def _move_to(self, host: str, port: int) -> None:
        assert self._socket is not None
        self._socket.close()
        self._socket = await bind(self._new_protocol, host, port, start=True)
        self._address = host, port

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
        self._scheduler.stop()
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
            self._host.gate.close()
            await self._finish_recordings()
            self._all_stopped.set()
            await self._operating.stop()
        await asyncio.sleep(0)  # an aborted transport closes its socket in the loop's next turn

    async def _finish_recordings(self) -> None:
        if (recordings := self._host.recordings) is not None:
            await recordings.finish()

    async def wait_stopped(self) -> None:
        """Wait until `stop` is called, or every world has stopped and no client may open one."""
        await self._all_stopped.wait()

    def _after_run(self, steps: int, seconds: float) -> None:
        if steps and self._on_tick is not None:
            self._on_tick(steps, seconds)
        if not (self._host.directory.by_code or self._host.game.rooms.clients_create):
            self._all_stopped.set()
