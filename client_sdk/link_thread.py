"""An uplink on a thread of its own, which keeps the link alive and queues all that it hears."""

import asyncio
import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from client_sdk.dialing import Dialer
from client_sdk.errors import Disconnected
from client_sdk.reconnect import Reconnect
from client_sdk.ticker import Ticker
from client_sdk.uplink import Uplink
from netcore.closing import CloseCode
from netcore.handshake import Hello

MOST_QUEUED = 20_000
MOST_QUEUED_BYTES = 64 * 1024 * 1024
_WITH_BYTES = ("on_snapshot", "on_audit", "on_piece")


class News(NamedTuple):
    """One call of the uplink's, and how things stood when it was made."""

    callback: str
    arguments: tuple[Any, ...]
    size: int
    at_s: float
    session: int
    server_tick: int
    inputs_applied: int
    is_synced: bool
    is_awaited: bool
    is_asleep: bool
    acts: int


class LinkThread:
    def __init__(self, url: str, hello: Hello, reconnect: Reconnect) -> None:
        uplink = self.uplink = Uplink(url, hello, time.perf_counter)
        uplink.reconnect, uplink.acts_by_itself = reconnect, False
        self.session = 0  # how many it has had
        self.acts = 0
        self._news: deque[News] = deque()
        self._queued_bytes = 0
        self._arrival = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="overworld-link", daemon=True)
        self._is_over = asyncio.Event()
        self._dialer = Dialer(uplink)
        self._ticker = Ticker(uplink)
        names = ["on_welcome", "on_resumed", "on_closed", "on_link_lost", *_WITH_BYTES]
        for name in names + ["on_input"] * hello.predict + ["on_tick"] * hello.takes_authority:
            setattr(uplink, name, self._queuer(name))

    def start(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread.start()

    def stop(self) -> None:
        self.call(self.uplink.leave)
        self._thread.join()

    def call(self, function: Callable[[], object]) -> None:
        """Run it on the link's thread, unless that has ended."""
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(function)

    def act(self) -> None:
        self.acts += 1
        self.uplink.act()

    def wait(self, timeout_s: float | None) -> int:
        """How many items are queued, once there is one or the time is up."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._news, timeout_s)
            return len(self._news)

    def take(self) -> News | None:
        with self._arrival:
            if not self._news:
                return None
            self._queued_bytes -= self._news[0].size
            return self._news.popleft()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._live())

    async def _live(self) -> None:
        dialing = asyncio.create_task(self._dial())
        await self._is_over.wait()
        dialing.cancel()
        await self._dialer.hang_up()

    async def _dial(self) -> None:
        try:
            await self._dialer.dial()
        except Disconnected as error:
            self.uplink.leave(error.code, error.reason)

    def _queuer(self, callback: str) -> Callable[..., None]:
        def queue(*arguments: Any) -> None:
            uplink = self.uplink
            self.session += callback == "on_welcome"
            size = len(arguments[0]) if callback in _WITH_BYTES else 0
            news = News(
                callback,
                arguments,
                size,
                time.perf_counter(),
                self.session,
                uplink.server_tick,
                uplink.inputs_applied,
                uplink.is_synced,
                uplink.is_awaited,
                uplink.asleep_since_s is not None,
                self.acts,
            )
            with self._arrival:
                self._news.append(news)
                self._queued_bytes += size
                self._arrival.notify()
            if callback == "on_closed":
                self._is_over.set()
            elif len(self._news) > MOST_QUEUED or self._queued_bytes > MOST_QUEUED_BYTES:
                reason = "too much has come since poll() was last called"
                uplink.leave(CloseCode.NOT_READING, reason)

        return queue
