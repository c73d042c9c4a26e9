"""The async client: `ow.connect`."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Self

from client_sdk.core import ClientCore
from client_sdk.dialing import Dialer
from client_sdk.errors import Disconnected
from client_sdk.ticker import Ticker
from client_sdk.uplink import Uplink
from gameplay.engine.game import Game
from netcore.closing import CloseCode, Closure
from netcore.handshake import Hello
from replication.synctree.records import Command


class Client(ClientCore):
    """A player's link to a server, and its mirror of the world. `ow.connect` makes one.

    Inside `async with`, it has joined and holds everything in its scope.
    """

    _uplink: Uplink

    def __init__(self, url: str, hello: Hello, game: Game | None, timeout_s: float) -> None:
        super().__init__(
            Uplink(url, hello, time.perf_counter), game, time.perf_counter, raises=False
        )
        self._url = url
        self._dialer = Dialer(self._uplink)
        self._timeout_s = timeout_s
        self._sleepers: list[asyncio.Future[None]] = []
        self._ticker = Ticker(self._uplink)
        self._was_entered = False
        self._on_reply: Callable[[str, float, bool], None] | None = None

    async def __aenter__(self) -> Self:
        if self._was_entered:
            raise RuntimeError("a client joins once; call ow.connect again for another")
        self._was_entered = True
        self._warm_up()
        try:
            async with asyncio.timeout(self._timeout_s):
                await self._dialer.dial()
                await self._until(lambda: self._uplink.is_synced)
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
                self._uplink.act()  # in lockstep, it runs only in a step
                await self._next_news()
            value, is_ok = reply.result(), True
        except asyncio.CancelledError:
            name = ""
            raise
        finally:
            if self._on_reply is not None and name:
                self._on_reply(name, time.perf_counter() - started_s, is_ok)
        return value

    async def step(self, **fields: object) -> None:
        """Change these fields of the input, and wait until the mirror shows a tick that had them.

        In lockstep, the world waits for each call from the first on.
        """
        uplink = self._uplink
        if self.is_spectator:
            raise RuntimeError("a spectator has no input; follow the world with ticks()")
        self.set_input(**fields)
        if uplink.is_lockstep:
            uplink.acts_by_itself = False
            await self._until(lambda: uplink.is_awaited)
            replica, shown = None, uplink.inputs_shown
            while replica is not self._replica and shown == uplink.inputs_shown:  # a move lost it
                replica = self._replica
                uplink.act()
                await self._until(lambda: uplink.is_awaited)
        elif uplink.is_quiet:
            await self._next_tick()
        else:
            welcome, number = uplink.welcome, uplink._inputs_sent + 1
            await self._until(
                lambda: (
                    uplink.inputs_applied >= number
                    or uplink.is_quiet
                    or (uplink.is_synced and uplink.welcome is not welcome)
                )
            )

    async def ticks(self) -> AsyncIterator[int]:
        """Yield the server's tick after each snapshot. A slow loop skips to the latest. While the
        world sleeps, it goes on at the tick rate.

        It ends when this client closes, and raises Disconnected if the session ends otherwise.
        """
        uplink = self._uplink
        replica, seen, tick = self._joined(), uplink.snapshots, 0
        while True:
            if uplink.snapshots == seen and not self._has_left:
                await self._next_tick()
            if self._moved_to is not None:
                seen = uplink.snapshots  # those were of the world that it has left
            if uplink.snapshots == seen and uplink.asleep_since_s is None:
                if self._has_left:
                    return
                continue
            # The count that is kept during a sleep may have run a little ahead.
            tick = max(tick if replica is self._replica else 0, uplink.tick_at(self._now_s()))
            replica, seen = self._joined(), uplink.snapshots
            yield tick

    async def events(self) -> AsyncIterator[Any]:
        """Yield each event in order, starting with those not yet taken. It ends as `ticks` does."""
        while await self._wait_until(lambda: bool(self._events)):
            yield self._events.popleft()

    async def _wait_until(self, is_ready: Callable[[], bool]) -> bool:
        self._joined()
        while not is_ready():
            if self._has_left:
                return False
            self._require_link()
            await self._sleep()
        return True

    async def _until(self, is_ready: Callable[[], bool]) -> None:
        while not is_ready():
            await self._next_news()

    async def _next_tick(self) -> None:
        """Until the next news or, while the world sleeps, for the length of a tick at most."""
        if self._uplink.asleep_since_s is None:
            await self._next_news()
            return
        timer = asyncio.get_running_loop().call_later(1 / self.world.tick_hz, self._wake)
        try:
            await self._next_news()
        finally:
            timer.cancel()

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

    def _on_snapshot(self, message: bytes) -> None:
        super()._on_snapshot(message)
        self._wake()

    def _on_closed(self, closure: Closure) -> None:
        super()._on_closed(closure)
        self._wake()

    def __repr__(self) -> str:
        return f"<Client {self.name!r} of {self._url}>"
