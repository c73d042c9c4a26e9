"""One client, from its first byte to its last: which state it is in, and where its messages go."""

import enum
import logging
from typing import TYPE_CHECKING

from gameplay.engine.session import Session
from netcore.closing import CloseCode, Closure, PeerFault
from netcore.handshake import Hello
from netcore.messages import PING, PONG, Kind, unpack_fixed
from netcore.server_link import ServerLink

if TYPE_CHECKING:
    from overworld.server.host import Host
    from overworld.server.hosted_world import HostedWorld
    from overworld.server.stay import Stay

log = logging.getLogger("overworld.links")

_ORDINARY_ENDS = (
    *(CloseCode.NORMAL, CloseCode.GOING_AWAY, CloseCode.RESTARTING),
    *(CloseCode.KICKED, CloseCode.REPLACED),
)


class State(enum.Enum):
    GREETING = "has sent no hello"
    WAITING = "waits for its world's next tick"
    PLAYING = "has a session"
    GONE = "is closed"


EXPECTED = {
    State.GREETING: {Kind.HELLO},
    State.WAITING: {Kind.PING},
    State.PLAYING: {Kind.INPUT, Kind.COMMAND, Kind.UPLOAD, Kind.PING},
}


class Peer:
    """The receiver of one server link. It only queues; its world's tick decides."""

    hello: Hello
    world: "HostedWorld"
    session: Session
    stay: "Stay"

    def __init__(self, host: "Host") -> None:
        self.state = State.GREETING
        self.link = ServerLink(host.listener, self)
        self.was_told_of_clamping = False
        self._host = host

    def on_message(self, message: bytes) -> None:
        kind = message[0] if message else None
        if kind not in EXPECTED[self.state]:
            raise PeerFault(
                f"a client that {self.state.value} cannot send a message of kind {kind}"
            )
        if kind == Kind.INPUT:
            self.world.batch.add_message(self.session._seat, message)
        elif kind == Kind.COMMAND:
            self.world.engine.commands.receive(self.session, message[1:])
        elif kind == Kind.UPLOAD:
            self.world.engine.lender.receive(self.session, message[1:])
        elif kind == Kind.PING:
            (client_s,) = unpack_fixed(PING, message, "a ping")
            self.link.send(PONG.pack(Kind.PONG, client_s, self._host.now_s()))
        else:
            self.hello = Hello.unpack(message)
            self.world = self._host.place(self)
            self.state = State.WAITING
            self.link.end_handshake()
            if self.hello.takes_authority:
                self.link.allow_more(self._host.limits.upload_bytes_per_s)

    def on_close(self, closure: Closure) -> None:
        state, self.state = self.state, State.GONE
        self._host.forget(self)
        if state is not State.GREETING:
            self.world.part(self, closure)
        if closure.by_peer:
            is_lost = closure.is_loss
            self._host.counters["closed_link_lost" if is_lost else "closed_by_client"] += 1
            return
        self._host.counters[f"closed_{closure.label}"] += 1
        if closure.code in _ORDINARY_ENDS:
            return
        if (more := self._host.throttle.passes(closure.code)) is not None:
            who = "a link" if state is State.GREETING else f"the link of {self.hello.name!r}"
            log.warning("Closed %s: %r%s", who, closure.reason, more)
