"""A session as the server keeps it: its lifecycle, its current link, and its secrets."""

import enum
import secrets
from typing import TYPE_CHECKING, NamedTuple

from gameplay.engine.session import Session
from netcore.handshake import SECRET_BYTES

if TYPE_CHECKING:
    from overworld.server.peer import Peer

NO_SESSION = "the session has ended, or this is not its secret"


class Standing(enum.Enum):
    PLAYING = enum.auto()
    SUSPENDED = enum.auto()
    GONE = enum.auto()


class Signal(enum.Enum):
    LINK_LOST = enum.auto()  # silence, a broken connection, or a resume that overtook the link
    RESUMED = enum.auto()
    TIMED_OUT = enum.auto()
    ENDED = enum.auto()  # a clean close, a kick, a fault, or the end of the world


NEXT = {
    (Standing.PLAYING, Signal.LINK_LOST): Standing.SUSPENDED,
    (Standing.PLAYING, Signal.ENDED): Standing.GONE,
    (Standing.SUSPENDED, Signal.RESUMED): Standing.PLAYING,
    (Standing.SUSPENDED, Signal.TIMED_OUT): Standing.GONE,
    (Standing.SUSPENDED, Signal.ENDED): Standing.GONE,
}


class Crossing(NamedTuple):
    """How the last link of a session that has come from another shard stood, and when."""

    inputs_applied: int | None
    input_credit: int
    tick: int


class Stay:
    """It outlasts a move, which gives it another session.

    `index` is the server's map from each secret to its stay, which this keeps up to date.
    """

    def __init__(
        self, session: Session, peer: "Peer", index: dict[bytes, "Stay"], secret: bytes = b""
    ) -> None:
        self.session = session
        self.peer = peer  # the latest, even once its link is closed
        self.standing = Standing.PLAYING
        self.moves = 0
        # What an earlier session owes its client: the value of `moves` then, and the mail
        self.answers: tuple[int, list[object]] | None = None
        self._index = index
        self._spent = b""
        self.crossing: Crossing | None = None  # until its link has followed it
        self.secret = self._draw(secret)

    def signal(self, signal: Signal) -> None:
        self.standing = NEXT[self.standing, signal]
        if self.standing is Standing.GONE:
            self._index.pop(self._spent, None)
            del self._index[self.secret]

    def note_move(self, answers: list[object]) -> None:
        self._retire_spent_secret()  # while the seat that can tell is still this stay's
        # A session that got no command may never have been heard of, so the last answers stand.
        if self.session._commands_received:
            self.answers = self.moves, answers
        self.moves += 1

    def accepts(self, secret: bytes) -> bool:
        """A spent secret is good until the client shows that it got the welcome with the next."""
        if self._index.get(secret) is not self:
            return False
        self._retire_spent_secret()
        return secret in self._index

    def _retire_spent_secret(self) -> None:
        if self.session._roster.seats.records["acked_snapshots"][self.session._seat]:
            self._index.pop(self._spent, None)

    def spend(self, secret: bytes) -> None:
        # A second use is given the same successor, so it does not matter which welcome arrives.
        if secret == self.secret:
            self._index.pop(self._spent, None)
            self._spent, self.secret = secret, self._draw()

    def _draw(self, secret: bytes = b"") -> bytes:
        secret = secret or secrets.token_bytes(SECRET_BYTES)
        self._index[secret] = self
        return secret
