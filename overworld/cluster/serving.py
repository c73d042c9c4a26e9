"""A shard on real sockets, the real clock and NATS."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import cast

import numpy as np

from gameplay.engine.game import Game
from overworld.cli.serving import running
from overworld.cluster.borders import border_kernels
from overworld.cluster.brokers.nats_access import NatsAccess
from overworld.cluster.brokers.nats_broker import NatsBroker
from overworld.cluster.charter import Terms
from overworld.cluster.hosting.worlds import ShardWorld
from overworld.cluster.shard import POLL_EVERY_S, Shard
from overworld.compiling import compiling_on_all_cores
from overworld.server.hosted_world import HostedWorld
from overworld.server.pace import Pace
from overworld.server.real_time import RealTime
from overworld.server.server import Server
from overworld.server.warmup import compile_kernels
from overworld.settings import Settings
from replication.netobjects.structs import SLOT


def compile_border_kernels() -> None:
    line, block, flags = np.zeros(1, np.int64), np.zeros((4, 3), np.int64), np.zeros(1, np.bool_)
    ground, slots = (
        border_kernels.Ground(line, line, flags, 1, 1, 1.0, 1.0, 1.0, 0),
        np.zeros(1, SLOT),
    )
    told, reals = border_kernels.Told(line, block), block.view(np.float64)
    border_kernels.sift(
        block, reals, 0, 0, 0, 0, flags, slots, ground, told, False, block, block, line
    )
    border_kernels.pick(block, 0, 0, line)
    border_kernels.write_clones(np.frombuffer(b"", np.int64), 0, line, line, slots, 0, block)


def _pace_of(world: HostedWorld) -> Pace:
    border = cast(ShardWorld, world).border
    return RealTime(world) if border is None else border.clock


class ShardServer:
    """`ended` gives None after a drain, and otherwise what stopped it."""

    server: Server
    shard: Shard

    def __init__(self) -> None:
        self.ended: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()
        self._ready = asyncio.Event()

    async def wait_ready(self) -> bool:
        """False if it ended first."""
        await self._ready.wait()
        return not self.ended.done()

    async def _keep_polling(self) -> None:
        while not self.ended.done():
            self.shard.poll()
            if self.shard.journal.lease is not None and self.shard.journal.lease.is_ready:
                self._ready.set()
            await asyncio.sleep(POLL_EVERY_S)
        self._ready.set()


@contextlib.asynccontextmanager
async def shard_server(
    game: Game, settings: Settings, access: NatsAccess, terms: Terms, url: str | None = None
) -> AsyncIterator[ShardServer]:
    """Leaving the block ends it as a crash would. To lose nothing, drain it first."""
    made = ShardServer()
    with compiling_on_all_cores([type(kit) for kit in game._kits]):
        compile_kernels()  # all now, since it may take longer than a lease lasts
        compile_border_kernels()
        game._warm_up()

    def prepare(server: Server) -> None:
        server._first_worlds, server._make_pace = [], _pace_of
        made.server, made.shard = server, Shard(server._host, broker, "", terms)
        made.shard.on_end = made.ended.set_result

    async with NatsBroker(access) as broker, running(game, settings, prepare):
        port = str(made.server._address[1])
        made.shard.url = (url or made.server.url).replace("{port}", port).rstrip("/")
        made.shard.start()
        polling = asyncio.create_task(made._keep_polling())
        try:
            yield made
        finally:
            polling.cancel()
            made.shard.finish(ConnectionAbortedError())
            # Its worlds go on elsewhere, so no hook of theirs may run here.
            made.shard.host.worlds.clear()
