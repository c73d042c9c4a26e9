"""The async client: `ow.connect`."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Self

from client_sdk.core import ClientCore
from client_sdk.dialing import Dialer
from client_sdk.errors import Disconnected
from client_sdk.mirror import compile_mirror
from client_sdk.reconnect import Reconnect
from client_sdk.welcome import Welcome
from gameplay.engine.game import Game
from netcore.clock import TickClock
from netcore.closing import CloseCode, Closure
from netcore.handshake import Hello
from replication.synctree.records import Command


class Client(ClientCore):
    """A player's link to a server, and its mirror of the world. `ow.connect` makes one.

    Inside `async with`, it has joined and holds everything in its scope.
    """

    def __init__(self, url: str, hello: Hello, game: Game | None, timeout_s: float) -> None:
        super().__init__(url, hello, game, time.perf_counter, raises=False)
        self._url = url
        self._dialer = Dialer(self._uplink)
        self._timeout_s = timeout_s
        self._sleepers: list[asyncio.Future[None]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._was_entered = False
        self._on_reply: Callable[[str, float, bool], None] | None = None

    async def __aenter__(self) -> Self:
        if self._was_entered:
            raise RuntimeError("a client joins once; call ow.connect again for another")
        self._was_entered = True
        compile_mirror()
        try:
            async with asyncio.timeout(self._timeout_s):
                await self._dialer.dial()
                while not self._uplink.is_synced:
                    await self._next_news()
            self._check_callbacks()
        except BaseException as error:
            await self.close()
            if isinstance(error, TimeoutError):
                reason = f"{self._url} did not let this client in within {self._timeout_s:g} s"
                raise Disconnected(reason, CloseCode.HANDSHAKE_TIMEOUT) from None
            raise
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Leave the world. Leaving `async with` does this."""
        await self._dialer.hang_up()

    async def command(
        self, command: Command | str, fields: Mapping[str, object] | None = None
    ) -> Any:
        """Run a command, and return its reply once the mirror shows what it did.

        Raises CommandError if it is refused.
        """
        name = command.type_name if isinstance(command, Command) else str(command)
        started_s, is_ok = time.perf_counter(), False
        try:
            reply = self._send_command(command, fields)
            while not reply.done:
                await self._next_news()
            value, is_ok = reply.result(), True
        except asyncio.CancelledError:
            name = ""
            raise
        finally:
            if self._on_reply is not None and name:
                self._on_reply(name, time.perf_counter() - started_s, is_ok)
        return value

    async def ticks(self) -> AsyncIterator[int]:
        """Yield the server's tick after each snapshot. A slow loop skips to the latest.

        It ends when this client closes, and raises Disconnected if the session ends otherwise.
        """
        seen = self._uplink.snapshots
        while await self._wait_until(lambda: self._uplink.snapshots != seen):  # noqa: B023
            seen = self._uplink.snapshots
            yield self.tick

    async def events(self) -> AsyncIterator[Any]:
        """Yield each event in order, starting with those not yet taken. It ends as `ticks` does."""
        while await self._wait_until(lambda: bool(self._events)):
            yield self._events.popleft()

    async def _wait_until(self, is_ready: Callable[[], bool]) -> bool:
        self._joined()
        while not is_ready():
            closure = self._uplink.closure
            if closure is not None and closure.code == CloseCode.NORMAL and not closure.by_peer:
                return False
            self._require_link()
            await self._sleep()
        return True

    async def _next_news(self) -> None:
        self._require_link()
        await self._sleep()

    async def _sleep(self) -> None:
        """Until the next snapshot, or the end of the session."""
        future = asyncio.get_running_loop().create_future()
        self._sleepers.append(future)
        await future

    def _wake(self) -> None:
        sleepers, self._sleepers = self._sleepers, []
        for future in sleepers:
            if not future.done():
                future.set_result(None)

    def _on_welcome(self, welcome: Welcome) -> None:
        super()._on_welcome(welcome)
        if self._timer is not None:
            self._timer.cancel()
        self._clock = TickClock(welcome.schema.tick_hz, time.perf_counter())
        self._on_timer()

    def _on_timer(self) -> None:
        for _ in range(self._clock.take_due(time.perf_counter())):
            self._uplink.tick()
        if self._uplink.closure is None:
            delay_s = max(self._clock.due_at_s - time.perf_counter(), 0.001)
            self._timer = asyncio.get_running_loop().call_later(delay_s, self._on_timer)

    def _on_snapshot(self, message: bytes) -> None:
        super()._on_snapshot(message)
        self._wake()

    def _on_closed(self, closure: Closure) -> None:
        super()._on_closed(closure)
        if self._timer is not None:
            self._timer.cancel()
        self._wake()

    def __repr__(self) -> str:
        return f"<Client {self.name!r} of {self._url}>"


def connect(
    url: str,
    *,
    name: str = "guest",
    world: str | None = None,
    game: Game | None = None,
    predict: bool = False,
    takes_authority: bool = False,
    timeout_s: float = 15.0,
    reconnect: Reconnect | None = None,
) -> Client:
    """A client of the server at `url`, for use as `async with ow.connect(url) as client`.

    It needs none of the game's code. With `game`, its entities and events are that game's own
    classes, and a game that differs from the server's is refused. It resumes a lost link by itself,
    as `reconnect` says. With `game`, it can `predict` what it controls, and with
    `takes_authority` the server may lend it entities.
    """
    hello = Hello(name, world or "", takes_authority=takes_authority, predict=predict)
    client = Client(url, hello, game, timeout_s)
    client._uplink.reconnect = reconnect or Reconnect()
    return client
