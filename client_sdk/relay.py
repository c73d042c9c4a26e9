"""An uplink as another thread sees it: as it stood at the news that was last played back."""

from collections.abc import Callable, Mapping

from client_sdk.controls import Controls
from client_sdk.link_thread import LinkThread, News
from client_sdk.welcome import Welcome
from netcore.clock import PeerClock
from netcore.closing import Closure, PeerFault

_STALE_TICK_S = 0.25  # what was held has gone home long before a stalled loop could catch up


class Relay:
    def __init__(self, thread: LinkThread) -> None:
        self.hello = thread.uplink.hello
        self.welcome: Welcome | None = None
        self.closure: Closure | None = None
        self.is_synced = self.is_asleep = False
        self.server_tick = self.inputs_applied = self.resumes = self.snapshots = 0
        self.news_s = 0.0
        self.on_welcome: Callable[[Welcome], None] | None = None
        self.on_resumed: Callable[[Welcome], None] | None = None
        self.on_snapshot: Callable[[bytes], None] | None = None
        self.on_audit: Callable[[bytes], None] | None = None
        self.on_piece: Callable[[bytes], None] | None = None
        self.on_closed: Callable[[Closure], None] | None = None
        self.on_input: Callable[[int, Mapping[str, object]], None] | None = None
        self.on_tick: Callable[[], None] | None = None
        self.on_link_lost: Callable[[], None] | None = None
        self.is_awaited = False
        self._thread, self._uplink = thread, thread.uplink
        self._session = self._acts = self.inputs_shown = 0

    @property
    def is_up(self) -> bool:
        return self._uplink.is_up and self.closure is None

    @property
    def controls(self) -> Controls:
        return self._uplink.controls

    @property
    def clock(self) -> PeerClock:
        return self._uplink.clock

    @property
    def bytes_received(self) -> int:
        return self._uplink.bytes_received

    @property
    def unsent_commands(self) -> int:
        return self._uplink.unsent_commands

    def play_back(self, news: News, now_s: float) -> None:
        if self.closure is not None or (
            news.callback == "on_tick" and now_s - news.at_s > _STALE_TICK_S
        ):
            return
        self.news_s, self._session = news.at_s, news.session
        self.inputs_shown += max(news.inputs_applied - self.inputs_applied, 0)
        self.server_tick, self.inputs_applied = news.server_tick, news.inputs_applied
        self.is_synced, self.is_asleep = news.is_synced, news.is_asleep
        self.is_awaited = news.is_awaited and news.acts == self._acts
        self.snapshots += news.callback == "on_snapshot"
        self.resumes += news.callback == "on_resumed" and news.arguments[0].inputs_applied is None
        if news.callback in ("on_welcome", "on_resumed"):
            self.welcome = news.arguments[0]
        try:
            if news.callback == "on_closed":
                self.end(*news.arguments)
            elif (callback := getattr(self, news.callback)) is not None:
                callback(*news.arguments)
        except PeerFault as fault:
            self.end(Closure(fault.code, fault.reason))

    def end(self, closure: Closure) -> None:
        if self.closure is None:
            self.closure = closure
            self._thread.call(lambda: self._uplink.leave(closure.code, closure.reason))
            if self.on_closed is not None:
                self.on_closed(closure)

    def act(self) -> None:
        if self.is_awaited and self.welcome is not None and self.welcome.is_lockstep:
            self.is_awaited = False
            self._acts += 1
            self._thread.call(self._thread.act)

    def stir(self) -> None:
        if self._uplink.asleep_since_s is not None:
            self._thread.call(self._uplink.stir)

    def send(self, message: bytes) -> None:
        self._call_in_session(lambda: self._uplink.send(message))

    def send_command(self, message: bytes) -> None:
        self._call_in_session(lambda: self._uplink.send_command(message))

    def forget_commands(self, through: int) -> None:
        self._call_in_session(lambda: self._uplink.forget_commands(through))

    def _call_in_session(self, function: Callable[[], object]) -> None:
        """The link may be in another world by now, where this would mean something else."""
        session = self._session
        self._thread.call(lambda: self._thread.session == session and function())
