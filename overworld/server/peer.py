"""One client, from its first byte to its last: which state it is in, and where its messages go."""

import enum
import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from gameplay.engine.login import Login
from gameplay.engine.session import Session
from gameplay.engine.whereabouts import within
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Hello, Inquiry
from netcore.messages import PING, PONG, Kind, unpack_fixed
from overworld.server.player_link import PlayerLink
from replication.netobjects.wire import ACK

if TYPE_CHECKING:
    from overworld.server.host import Host
    from overworld.server.hosted_world import HostedWorld
    from overworld.server.stay import Stay

log = logging.getLogger("overworld.links")

_ORDINARY_ENDS = (
    *(CloseCode.NORMAL, CloseCode.GOING_AWAY, CloseCode.RESTARTING),
    *(CloseCode.KICKED, CloseCode.REPLACED),
    *(CloseCode.REFUSED, CloseCode.ROOM_FULL, CloseCode.ROOM_LOCKED),
)


class State(enum.Enum):
    GREETING = "has sent no hello"
    LOGGING_IN = "waits for its login"
    WAITING = "waits for its world's next tick"
    PLAYING = "has a session"
    GONE = "is closed"


EXPECTED = {
    State.GREETING: {Kind.HELLO, Kind.LIST},
    State.LOGGING_IN: {Kind.PING},
    State.WAITING: {Kind.PING},
    State.PLAYING: {
        *(Kind.INPUT, Kind.COMMAND, Kind.UPLOAD),
        *(Kind.PING, Kind.MOVED, Kind.REPORT, Kind.FETCH),
    },
}


class Peer:
    """The receiver of one server link. It only queues; its world's tick decides."""

    hello = Hello()
    login: Login
    world: "HostedWorld"
    session: Session
    stay: "Stay"

    def __init__(self, host: "Host") -> None:
        self.state = State.GREETING
        self.link = PlayerLink(host.listener, self, host.gate.porch, host.assets)
        self.vouched_for: Login | None = None  # by a simulation, in place of a token
        self.was_told_of_clamping = False
        self.placings = 0
        self.unconfirmed_moves = 0  # until it has none, what it sends is for a world that it left
        self._host = host

    @property
    def address(self) -> str | None:
        """Where it comes from, unless it is in memory."""
        address = self.link.caller.address
        return None if address is None else str(address)

    def route_inputs(self) -> None:
        if self.unconfirmed_moves or self.world.pace.hears_inputs:
            self.link.divert()
        else:
            self.link.admit(self.world.batch, self.session._seat)
            self.link.plug(self.world.switchboard, self.session._seat)

    def on_message(self, message: bytes) -> None:
        kind = message[0] if message else None
        if kind not in EXPECTED[self.state]:
            raise PeerFault(
                f"a client that {self.state.value} cannot send a message of kind {kind}"
            )
        if kind == Kind.PING:
            (client_s,) = unpack_fixed(PING, message, "a ping")
            self.link.send(PONG.pack(Kind.PONG, client_s, self._host.now_s()))
        elif kind == Kind.HELLO:
            self._on_hello(Hello.unpack(message))
        elif kind == Kind.LIST:
            inquiry = Inquiry.unpack(message)
            self._log_in(inquiry.token, lambda: self._list_rooms(inquiry))
        elif kind == Kind.REPORT:
            self._host.reports.receive(self.stay, message)
        elif kind == Kind.FETCH:
            self._host.assets.receive(self.link, message)
        elif kind == Kind.MOVED:
            if not self.unconfirmed_moves or len(message) != 1:
                raise PeerFault("the client confirmed a move that was not made")
            self.unconfirmed_moves -= 1
            self.route_inputs()
        elif not self.unconfirmed_moves:
            self._on_play(message)

    def _on_hello(self, hello: Hello) -> None:
        self.hello = replace(hello, token="") if hello.token else hello
        if hello.resume:
            self._host.gate.let_back_in(self)
            self._wait_for_world()
        else:
            self._log_in(hello.token, self._join)

    def _log_in(self, token: str, then: Callable[[], None]) -> None:
        self.state = State.LOGGING_IN
        login = self.vouched_for or Login()
        login.name, login.token, login.address = self.hello.name, token, self.address
        self._host.gate.identify(self, login, then)

    def _list_rooms(self, inquiry: Inquiry) -> None:
        self.link.send(self._host.placing.listing(inquiry, self.login.world))
        self.link.close(CloseCode.NORMAL, "the rooms were listed")

    def _join(self) -> None:
        self._host.gate.let_in(self)
        self._wait_for_world()

    def _wait_for_world(self) -> None:
        self.state = State.WAITING
        self.link.end_handshake()
        if self.hello.takes_authority:
            self.link.allow_more(self._host.limits.upload_bytes_per_s)

    def _on_play(self, message: bytes) -> None:
        world, session = self.world, self.session
        if message[0] == Kind.INPUT:
            world.batch.add_message(session._seat, message)
            if world.pace.hears_inputs:
                world.pace.note_input(session._seat, is_bare=len(message) == ACK.size)
            return
        world.rouse()
        if message[0] == Kind.COMMAND:
            world.engine.commands.receive(session, message[1:])
        elif not (session.is_spectator and self.hello.takes_authority):
            world.engine.lender.receive(session, message[1:])

    def on_close(self, closure: Closure) -> None:
        state, self.state = self.state, State.GONE
        self._host.places.discard(self)
        if state is not State.GREETING:
            self._host.gate.note_closed(self)
        # A shard keeps a link waiting, with no world, while it asks the others where it belongs.
        if state in (State.WAITING, State.PLAYING) and hasattr(self, "world"):
            self.world.attendance.part(self, closure)
        if closure.by_peer:
            is_lost = closure.is_loss
            self._host.counters["closed_link_lost" if is_lost else "closed_by_client"] += 1
            return
        self._host.counters[f"closed_{closure.label}"] += 1
        if closure.code in _ORDINARY_ENDS:
            return
        if (more := self._host.throttle.passes(closure.code)) is not None:
            who = "a link" if state is State.GREETING else f"the link of {self.hello.name!r}"
            session = self.session if state is State.PLAYING else None
            with within(session._engine if session else None, session):
                log.warning("Closed %s: %r%s", who, closure.reason, more)
