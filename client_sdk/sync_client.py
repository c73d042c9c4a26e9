"""The client for loops that are not async."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, Self

from client_sdk.core import ClientCore
from client_sdk.errors import Disconnected
from client_sdk.link_thread import LinkThread
from client_sdk.reconnect import Reconnect
from client_sdk.relay import Relay
from client_sdk.replies import Reply
from gameplay.engine.game import Game
from netcore.closing import CloseCode, Closure
from netcore.handshake import Hello
from replication.synctree.records import Command


class _Answer(Future[Any]):
    """Only `poll` completes it, so on the thread that polls, waiting for it has to poll."""

    def __init__(self, client: "SyncClient") -> None:
        super().__init__()
        self._client = client
        self.set_running_or_notify_cancel()  # a command that is sent cannot be taken back

    def result(self, timeout: float | None = None) -> Any:
        return super().result(self._poll_until_done(timeout))

    def exception(self, timeout: float | None = None) -> BaseException | None:
        return super().exception(self._poll_until_done(timeout))

    def _poll_until_done(self, timeout_s: float | None) -> float | None:
        if self.done() or threading.current_thread() is not self._client._poller:
            return timeout_s
        self._client._poll_until(self.done, math.inf if timeout_s is None else timeout_s, acts=True)
        return 0


class SyncClient(ClientCore):
    """A client for a loop that is not async. `ow.connect_sync` makes one.

    A thread keeps its link alive. The mirror changes, and callbacks run, only inside `poll`.
    """

    _uplink: Relay

    def __init__(
        self, url: str, hello: Hello, game: Game | None, reconnect: Reconnect, *, is_stepping: bool
    ) -> None:
        self._thread = LinkThread(url, hello, reconnect)
        relay = Relay(self._thread)
        super().__init__(relay, game, time.perf_counter, raises=False)
        self._news_s = lambda: relay.news_s
        self._url = url
        self._is_stepping = is_stepping
        self._is_polling = False
        self._poller = threading.current_thread()
        self._answered: list[tuple[Reply, _Answer]] = []

    def _join(self, timeout_s: float) -> None:
        self._warm_up()
        self._thread.start()
        try:
            self._poll_until(lambda: self._uplink.is_synced, timeout_s)
            self._require_link()
            if not self._uplink.is_synced:
                reason = f"{self._url} did not let this client in within {timeout_s:g} s"
                raise Disconnected(reason, CloseCode.HANDSHAKE_TIMEOUT)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Leave the world. Leaving `with` does this."""
        self._uplink.end(Closure(CloseCode.NORMAL, "the client left"))
        self._thread.stop()
        self._complete_answers()

    def poll(self, timeout_s: float = 0) -> bool:
        """Bring the mirror up to date and run the callbacks. Returns whether a snapshot had come.

        It waits up to `timeout_s` for one. It raises Disconnected once the session has ended,
        unless by `close`.
        """
        if not timeout_s >= 0:
            raise ValueError(f"timeout_s must be 0 or more, not {timeout_s!r}")
        seen = self._uplink.snapshots
        self._poll_until(
            lambda: self._uplink.snapshots != seen, timeout_s, acts=not self._is_stepping
        )
        if not self._has_left:
            self._require_link()
        return self._uplink.snapshots != seen

    def command(
        self, command: Command | str, fields: Mapping[str, object] | None = None
    ) -> Future[Any]:
        """Send a command. The future is completed by the `poll` that shows what it did.

        Its `result()` polls until then, and raises CommandError if the command was refused.
        """
        reply, answer = self._send_command(command, fields), _Answer(self)
        reply._on_done = lambda: self._answered.append((reply, answer))
        if reply.done:
            answer.set_exception(reply._error)
        return answer

    def step(self, **fields: object) -> None:
        """Change these fields of the input, and poll until the mirror shows a tick that had them.

        In lockstep, the world waits for each call from the first on.
        """
        relay, uplink = self._uplink, self._thread.uplink
        if self.is_spectator:
            raise RuntimeError("a spectator has no input; follow the world with poll()")
        self._is_stepping = True
        if uplink.is_lockstep:
            self._poll_until(lambda: relay.is_awaited, math.inf)
            self.set_input(**fields)
            replica, shown = None, relay.inputs_shown
            while replica is not self._replica and shown == relay.inputs_shown:  # a move lost it
                replica = self._replica
                relay.act()
                self._poll_until(lambda: relay.is_awaited, math.inf)
        else:
            self.poll()
            self.set_input(**fields)
            if uplink.is_quiet:
                self.poll(1 / self.world.tick_hz)
                return
            welcome, seen, number = relay.welcome, relay.snapshots, uplink._inputs_sent + 1

            def is_shown() -> bool:
                has_settled = relay.is_asleep and relay.snapshots != seen and uplink.is_quiet
                is_afresh = relay.is_synced and relay.welcome is not welcome
                return relay.inputs_applied >= number or has_settled or is_afresh

            self._poll_until(is_shown, math.inf)
        self._require_link()

    def _poll_until(
        self, is_ready: Callable[[], bool], timeout_s: float, *, acts: bool = False
    ) -> None:
        if self._is_polling:
            raise RuntimeError("a callback cannot poll or wait; use the future's add_done_callback")
        self._is_polling, self._poller = True, threading.current_thread()
        deadline_s, wait_s = time.perf_counter() + timeout_s, 0.0
        try:
            while self._uplink.closure is None:
                self._play_back(self._thread.wait(None if math.isinf(wait_s) else wait_s))
                if is_ready() and (self._is_stepping or not acts):
                    return
                if acts:
                    self._uplink.act()
                if is_ready() or (wait_s := deadline_s - time.perf_counter()) <= 0:
                    return
        finally:
            self._is_polling = False

    def _play_back(self, count: int) -> None:
        """Only those that were there at the start, so that slow callbacks cannot keep it here."""
        for _ in range(count):
            if (news := self._thread.take()) is not None:
                self._uplink.play_back(news, time.perf_counter())
                self._complete_answers()

    def _complete_answers(self) -> None:
        while self._answered:
            reply, answer = self._answered.pop(0)
            if reply._error is None:
                answer.set_result(reply._value)
            else:
                answer.set_exception(reply._error)

    def __repr__(self) -> str:
        return f"<SyncClient {self.name!r} of {self._url}>"
