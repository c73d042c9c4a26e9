"""Users' async bots, run in a simulation's virtual time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, cast

from client_sdk.bots.swarm import Behaviour
from client_sdk.client import Client
from client_sdk.errors import Disconnected
from overworld.simulation import SimulatedClient
from replication.synctree.records import Command

_TURNS_PER_TICK = 4  # enough for a bot to wake, act, and wait again


class _VirtualLoop(asyncio.SelectorEventLoop):
    now_s = 0.0

    def time(self) -> float:
        return self.now_s


class _Awaitable:
    """A simulated client with the async half of `ow.Client`."""

    def __init__(self, client: SimulatedClient, stepped: asyncio.Event) -> None:
        self._client = client
        self._stepped = stepped

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    async def _until(self, is_ready: Callable[[], object]) -> None:
        while not is_ready():
            self._client._require_link()
            await self._stepped.wait()

    async def command(
        self, command: Command | str, fields: Mapping[str, object] | None = None
    ) -> Any:
        reply = self._client.command(command, fields)
        await self._until(lambda: reply.done)
        return reply.result()

    async def step(self, **fields: object) -> None:
        self._client.set_input(**fields)
        uplink = self._client._uplink
        welcome, number = uplink.welcome, uplink._inputs_sent + 1
        await self._until(lambda: uplink.inputs_applied >= number or uplink.welcome is not welcome)

    async def ticks(self) -> AsyncIterator[int]:
        while True:
            seen = self._client.tick
            await self._until(lambda: self._client.tick != seen)  # noqa: B023
            yield self._client.tick

    async def events(self) -> AsyncIterator[Any]:
        while True:
            await self._until(lambda: self._client._events)
            yield self._client._events.popleft()

    async def close(self) -> None:
        self._client.close()


class VirtualBots:
    """`asyncio.sleep` in a bot counts the simulation's time."""

    def __init__(self, on_error: Callable[[Exception], None]) -> None:
        self._on_error = on_error
        self._loop: _VirtualLoop | None = None
        self._stepped = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    def start(self, behaviour: Behaviour, client: SimulatedClient) -> None:
        self._loop = self._loop or _VirtualLoop()
        self._tasks.append(self._loop.create_task(self._play(behaviour, client)))

    async def _play(self, behaviour: Behaviour, client: SimulatedClient) -> None:
        awaitable = _Awaitable(client, self._stepped)
        try:
            await awaitable._until(lambda: client._uplink.is_synced)
            await behaviour(cast(Client, awaitable))
        except Disconnected:
            pass
        except Exception as error:
            self._on_error(error)

    def step(self, now_s: float) -> None:
        if self._loop is not None:
            self._loop.now_s = now_s
            self._stepped.set()
            self._stepped.clear()
            for _ in range(_TURNS_PER_TICK):
                self._loop.stop()  # so that it runs what is ready once, and never blocks
                self._loop.run_forever()

    def close(self) -> None:
        if self._loop is not None:
            for task in self._tasks:
                task.cancel()
            self.step(self._loop.now_s)
            self._loop.close()
            self._loop = None
