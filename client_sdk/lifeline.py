"""A session's links, one after another: noticing that one is dead, and getting the next."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from random import Random

from client_sdk.credentials import Credentials
from client_sdk.reconnect import Outage, Reconnect
from client_sdk.routing import MOST_REDIRECTS, Route, SideLink, checked_urls, discard
from client_sdk.welcome import Welcome
from netcore.client_link import ClientLink
from netcore.clock import PeerClock
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Hello
from netcore.messages import PING, Kind

WATCH_EVERY_S = 0.25
_STALL_S = 1.0  # a longer gap between two watches means that the client itself stood still
# What a proxy or a busy server can do to an attempt, and may not do to the next
_SETBACKS = (CloseCode.BAD_HANDSHAKE, CloseCode.HANDSHAKE_TIMEOUT, CloseCode.SERVER_FULL)
_PING_EVERY_S = 4.0
_FIRST_PINGS = 4  # these go out quickly, so that the clock is known soon after joining


class Lifeline:
    """It makes each new link, and hands that to `redial` to be connected."""

    def __init__(self, url: str, hello: Hello, now_s: Callable[[], float]) -> None:
        self.link = ClientLink(url, self, hello.pack())  # always the latest
        self.hello = hello
        self.welcome: Welcome | None = None
        self.is_up = False  # the link has been welcomed, and has not ended
        self.is_synced = False
        self.closure: Closure | None = None  # why the session ended, once it has
        self.reconnect = Reconnect()
        self.credentials = Credentials()
        self.random: Random | None = None  # for the backoff; set one to have it repeat
        self.redial: Callable[[ClientLink], None] | None = None
        self.losses: list[Closure] | None = None  # set a list to have lost links recorded
        self.clock = PeerClock()
        self.on_closed: Callable[[Closure], None] | None = None
        self.on_link_lost: Callable[[], None] | None = None  # whenever a link ends, and however
        self._url = self._first_url = url
        self._fallbacks: list[str] = []
        self._addresses: deque[str] = deque()  # to try in turn, in an outage
        self._next: tuple[str, ClientLink] | None = None  # to the shard that it is crossing to
        self._has_crossed = False  # while the welcome on that link is handled
        self._redirects = 0
        self._now_s = now_s
        self._outage: Outage | None = None
        self._loss: Closure | None = None
        self._is_resuming = False  # as opposed to joining afresh
        self._earlier_bytes = 0  # on the links before this one
        self._pings = 0
        self._ping_at_s = self._watched_s = self._silent_s = 0.0
        self._bytes_heard = 0

    @property
    def bytes_received(self) -> int:
        return self._earlier_bytes + self.link.bytes_received

    @property
    def watch_every_s(self) -> float:
        """How seldom a link that is quiet can be watched."""
        if self._pings < _FIRST_PINGS:
            return WATCH_EVERY_S
        return min(_STALL_S, self.reconnect.silence_s / 5)

    def on_message(self, message: bytes) -> None:
        raise NotImplementedError

    async def show_token(self, link: ClientLink) -> None:
        """Before a link is connected. A resume has the session's secret instead."""
        hello = Hello.unpack(link.greeting)
        if not hello.resume and (token := await self.credentials.fresh_token()):
            link.greeting = replace(hello, token=token).pack()

    def leave(self, code: int = CloseCode.NORMAL, reason: str = "the client left") -> None:
        self.link.close(code, reason)
        self._finish(Closure(code, reason))

    def _note_welcome(self, welcome: Welcome) -> None:
        self.welcome, self.is_up, self.is_synced, self._outage = welcome, True, False, None
        self._watched_s, self._silent_s, self._bytes_heard = self._now_s(), 0.0, 0
        self._fallbacks, self._redirects = checked_urls(welcome.fallbacks or [], self.link), 0
        self._drop_next()

    def _on_route(self, route: Route) -> None:
        self._fallbacks = route.fallbacks
        if route.to is None or self.redial is None:
            return
        self._drop_next()
        if self.is_up:
            hello = replace(self._hello_to_resume(), redirects=1)
            self._next = route.to, ClientLink(route.to, SideLink(self._cross), hello.pack())
            self.redial(self._next[1])
            return
        self._redirects += 1
        if self._redirects > MOST_REDIRECTS:
            raise PeerFault("the shards keep sending this client on", CloseCode.SILENT)
        if self._outage is not None:
            self._outage.begin_attempt(self._now_s())
        self._dial(route.to)

    def _cross(self, welcome: bytes) -> None:
        """The next shard has the session, so only now is the old link given up."""
        assert self._next is not None
        (self._url, link), self._next = self._next, None
        self._replace_link(link)
        link.receiver, self.is_up, self._is_resuming = self, False, True
        if self.on_link_lost is not None:
            self.on_link_lost()
        try:
            self._has_crossed = True
            self.on_message(welcome)
        finally:
            self._has_crossed = False

    def _drop_next(self) -> None:
        if self._next is not None:
            discard(self._next[1])
            self._next = None

    def _replace_link(self, link: ClientLink) -> None:
        discard(self.link)
        self._earlier_bytes += self.link.bytes_received
        self.link = link

    def _hello_to_resume(self) -> Hello:
        assert self.welcome is not None
        return replace(self.hello, resume=self.welcome.secret, schema_hash=self.welcome.schema_hash)

    def _dial(self, url: str) -> None:
        assert self.redial is not None
        hello = self._hello_to_resume() if self.welcome and self._is_resuming else self.hello
        hello = replace(hello, redirects=self._redirects)
        self._url = url
        self._replace_link(ClientLink(url, self, hello.pack()))
        self.redial(self.link)

    def _watch_link(self, now_s: float, *, is_quiet: bool) -> None:
        passed_s, self._watched_s = now_s - self._watched_s, now_s
        most_s = self.reconnect.silence_s
        if self.link.bytes_received != self._bytes_heard:
            self._bytes_heard, self._silent_s = self.link.bytes_received, 0.0
        else:
            self._silent_s += min(passed_s, _STALL_S)
            if self._silent_s >= most_s:
                self.link.close(CloseCode.SILENT, f"the server sent nothing for {most_s:g} s")
                self.link.abort()
                return
        is_first = self._pings < _FIRST_PINGS
        # With no snapshots to show that the server is there, it is asked before it counts as gone.
        if self._silent_s >= most_s / 2 if is_quiet and not is_first else now_s >= self._ping_at_s:
            self._pings += 1
            every_s = WATCH_EVERY_S if self._pings < _FIRST_PINGS else _PING_EVERY_S
            self._ping_at_s = now_s + every_s
            self.link.send(PING.pack(Kind.PING, now_s))

    def _seek_link(self) -> None:
        if (outage := self._outage) is None:
            return
        assert self._loss is not None
        now_s = self._now_s()
        if now_s >= outage.give_up_at_s:
            outcome = "no resume worked" if self._is_resuming else "it did not come back"
            self._finish(replace(self._loss, reason=f"{self._loss.reason}, and {outcome}"))
            self._drop_attempt()
        elif now_s < outage.due_at_s:
            return
        elif self.link.closure is None:
            self._drop_attempt()
        else:
            outage.begin_attempt(now_s)
            self._drop_next()
            self._redirects = 0
            self._addresses.rotate(-1)
            self._dial(self._addresses[-1])

    def _drop_attempt(self) -> None:
        self.link.close(CloseCode.SILENT, "the server did not answer in time")
        self.link.abort()

    def on_close(self, closure: Closure) -> None:
        was_up, self.is_up, self.is_synced = self.is_up, False, False
        if self.on_link_lost is not None:
            self.on_link_lost()
        if was_up and closure.is_loss and self.losses is not None:
            self.losses.append(closure)
        is_restart = closure.code == CloseCode.RESTARTING
        may_pass = closure.is_loss or is_restart
        if self._outage is not None and (may_pass or closure.code in _SETBACKS):
            self._is_resuming &= not is_restart
            self._outage.back_off(self._now_s())
        elif was_up and may_pass and self.redial is not None and self.reconnect.give_up_s:
            assert self.welcome is not None
            self._is_resuming = not is_restart
            self._loss, self.random = closure, self.random or Random()
            # Any shard sends it to the right one, and its own may be dead.
            self._addresses = deque(dict.fromkeys([*self._fallbacks, self._url, self._first_url]))
            self._outage = Outage(self.reconnect, self.random, self._now_s(), self.welcome.resume_s)
        else:
            self._finish(closure)

    def _finish(self, closure: Closure) -> None:
        if self.closure is None:
            self.closure, self._outage = closure, None
            self._drop_next()
            if self.on_closed is not None:
                self.on_closed(closure)
