"""NATS servers for tests, each on loopback, and shards in the test's own process."""

import asyncio
import contextlib
import gc
import json
import socket
import subprocess
import time

from web import programs

from overworld.cli.options import settings_from
from overworld.cluster.brokers.local_nats import as_a_child
from overworld.cluster.brokers.nats_access import NatsAccess
from overworld.cluster.charter import Terms
from overworld.cluster.leases.lease import Fenced
from overworld.cluster.serving import shard_server

PATIENT = {"lease_s": 20}  # for a test with no death, which a busy machine must not bring about


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class NatsServer:
    def __init__(self, folder, prefix=(), host="127.0.0.1", **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.prefix, port = folder, prefix, free_port()
        self.url = f"nats://{host}:{port}"
        settings = {"listen": f"{host}:{port}", "jetstream": {"store_dir": str(folder)}} | settings
        (folder / "nats.conf").write_text(json.dumps(settings, indent=1))

    def start(self):
        log = self.folder / "nats.log"
        log.write_text("")
        command = [*self.prefix, programs.nats_server(), "-c", self.folder / "nats.conf", "-l", log]
        self.process = subprocess.Popen(command, **as_a_child())
        while "Server is ready" not in log.read_text():
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.02)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


async def until(is_done, seconds=60):
    """The deadline only keeps a failure from hanging."""
    async with asyncio.timeout(seconds):
        while not (found := is_done()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return found


class Cluster(contextlib.AsyncExitStack):
    """A shard that is fenced off starts again, as one of the command's does."""

    def __init__(self, game, urls, name, count, *, sets=(), admin_port=None, **terms):
        super().__init__()
        self.game, self.count, self.lives = game, count, []
        self.access = NatsAccess(urls=tuple(urls), name=name)
        brisk = {"lease_s": 1.5, "checkpoint_s": 1, "cells_per_side": 2, "expected_shards": count}
        self.terms = Terms(**brisk | terms)
        self.settings = settings_from(None, {"port": 0, "admin_port": admin_port}, list(sets), None)
        self.servers, self._keepers = {}, []

    async def __aenter__(self):
        await super().__aenter__()
        # Each shard takes the collector over, and they do not give it back in turn.
        self.callback(gc.set_threshold, *gc.get_threshold())
        self.push_async_callback(self._stop)
        for _ in range(self.count):
            self.add()
        await self.settle(self.count)
        return self

    def add(self):
        self._keepers.append(asyncio.create_task(self._keep()))

    async def _keep(self):
        error = Fenced()
        while isinstance(error, Fenced):
            async with shard_server(self.game, self.settings, self.access, self.terms) as running:
                self.lives.append(running.shard)
                self.servers[running.shard] = running
                error = await asyncio.shield(running.ended)
        assert error is None or isinstance(error, ConnectionAbortedError), repr(error)

    async def _stop(self):
        for keeper in self._keepers:
            keeper.cancel()
        for outcome in await asyncio.gather(*self._keepers, return_exceptions=True):
            assert not isinstance(outcome, Exception), repr(outcome)

    @property
    def shards(self):
        return [shard for shard in self.lives if not shard.has_ended]

    def kill(self, shard):
        """Not a byte more leaves it, for NATS or for a client."""
        shard.broker._unsent.clear()
        shard.broker._start = lambda work: work.close()
        for link in list(shard.host.listener.links):
            link.abort()
        shard.finish(ConnectionAbortedError())

    async def settle(self, count):
        def is_settled():
            for keeper in self._keepers:
                assert not keeper.done() or keeper.result() is None
            shards = self.shards
            is_up = all(s.is_ready and s.may_act and s.is_settled for s in shards)
            if not (is_up and len(shards) == count):
                return False
            if shards[0].border is None:
                return any(shard.host.worlds for shard in shards)
            cells = [len(shard.estate.cells) for shard in shards]
            return all(cells) and sum(cells) == self.terms.cells_per_side**2

        await until(is_settled)

    def owners(self, entity_type):
        """By id, the shards that write each entity."""
        found = {}
        for shard in self.shards:
            for entity_id in shard.border.engine.world.owned(entity_type).ids.tolist():
                found.setdefault(entity_id, []).append(shard.number)
        return found

    def counted(self, name):
        return sum(shard.host.counters[name] for shard in self.lives)
