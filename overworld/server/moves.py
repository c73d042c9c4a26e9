"""Sessions on their way from one world to another."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

from gameplay.engine.errors import JoinRefused
from gameplay.engine.rooms import JoinRequest
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from overworld.server.stay import Standing, Stay

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld


@dataclass(frozen=True, eq=False)
class _Move:
    to: "HostedWorld"
    is_spectator: bool


class Moves:
    """A move is agreed, and its place claimed, when the game asks. It is made after the snapshot,
    so that the client has the tick's replies and events first.
    """

    def __init__(self, world: "HostedWorld") -> None:
        self.waiting: dict[Stay, _Move] = {}
        self._world = world

    def ask(self, session: Session, name: str, is_spectator: bool) -> None:
        world = self._world
        peer = world.playing.get(session._seat)
        if peer is None or peer.session is not session:
            raise JoinRefused(f"{session.name} has left")
        to = world.host.directory.named(name, peer.address)
        earlier = self.waiting.get(peer.stay)
        if earlier is not None and (earlier.to, earlier.is_spectator) == (to, is_spectator):
            return
        if refusal := to.door.refusal(is_spectator=is_spectator):
            raise refusal
        data = MappingProxyType(session.data)
        here, account = world.engine.world.name, session.account
        to.engine.vet(JoinRequest(session.name, is_spectator, here, data, account, session.claims))
        if earlier is not None:
            earlier.to.door.release(earlier)
        move = self.waiting[peer.stay] = _Move(to, is_spectator)
        to.door.claim(move, is_spectator=is_spectator)
        world.rouse()

    def make(self) -> None:
        """One to a world that is loading waits for it."""
        for stay in list(self.waiting):
            move = self.waiting[stay]  # a hook of an earlier one may have changed it
            is_wanted = stay.standing is not Standing.GONE
            if is_wanted and move.to.engine.stage is Stage.LOADING:
                continue
            del self.waiting[stay]
            move.to.door.release(move)
            if is_wanted and move.to.attendance.is_open:
                move.to.rouse()
                if move.to.door.refusal(is_spectator=move.is_spectator, is_claimed=True):
                    move.to.receive()
                    move.to.attendance.see_off()  # whoever gave up the seat goes first
                self._world.host.counters["moves"] += 1
                self._world.attendance.hand_over(stay, move.to, is_spectator=move.is_spectator)

    def cancel(self) -> None:
        while self.waiting:
            _, move = self.waiting.popitem()
            move.to.door.release(move)
