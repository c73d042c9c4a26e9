"""A world on a shard. It ticks only while the lease is good, and it knows of those elsewhere."""

from collections.abc import Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from gameplay.engine.engine import Engine
from gameplay.engine.errors import JoinRefused
from gameplay.engine.rooms import JoinRequest, Room
from gameplay.engine.session import Session
from netcore.closing import CloseCode
from overworld.cluster.brokers.packing import Item
from overworld.cluster.checkpoints.travellers import Packed, pack_login, release, seat_stay
from overworld.server.hosted_world import HostedWorld
from overworld.server.stay import Standing, Stay

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border
    from overworld.cluster.shard import Shard


class ShardWorld(HostedWorld):
    def __init__(self, shard: "Shard", engine: Engine, serial: int) -> None:
        super().__init__(shard.host, engine, serial)
        self.shard = shard
        self.border: Border | None = None  # if it is split
        self.order = shard.tenure.revision << 12 | serial & 0xFFF  # among the cluster's rooms
        self._movers: dict[Stay, tuple[str, bool]] = {}

    @property
    def may_step(self) -> bool:
        is_ready = self.border is None or self.border.is_ready
        return is_ready and self.shard.may_act and not self.shard.draining.has_halted

    @property
    def is_busy(self) -> bool:
        return super().is_busy or bool(self._movers)

    def tick(self, steps: int = 1) -> None:
        shard, border = self.shard, self.border
        if not shard.may_act or shard.draining.has_halted:
            return
        if border is not None:
            border.before_tick(steps)
        if self.may_step:
            super().tick(steps)
            self._send_movers()
        if border is not None:
            border.after_tick()
            self.host.stopwatch.lap("borders")
        shard.after_tick()

    def save(self) -> Future[Any]:
        return self.shard.keeping.request(self)

    def rooms(self, where: Mapping[str, Any]) -> list[Room]:
        return [room for _, _, room in self.shard.rooms.matching(where)]

    def is_moving(self, stay: Stay) -> bool:
        return stay in self._movers or stay in self.moves.waiting

    def move(self, session: Session, name: str, is_spectator: bool) -> None:
        found = None if name in self.host.running() else self.shard.rooms.named(name)
        peer = self.playing.get(session._seat)
        if found is None or peer is None or peer.session is not session:
            super().move(session, name, is_spectator)
            self._movers.pop(self.playing[session._seat].stay, None)
            return
        room = found[1]
        if room.locked and not is_spectator:
            raise JoinRefused._with(CloseCode.ROOM_LOCKED, "the room is locked")
        if room.seats is not None and room.players >= room.seats and not is_spectator:
            raise JoinRefused._with(CloseCode.ROOM_FULL, "the room is full")
        if (earlier := self.moves.waiting.pop(peer.stay, None)) is not None:
            earlier.to.door.release(earlier)
        self._movers[peer.stay] = name, is_spectator
        self.rouse()

    def _send_movers(self) -> None:
        while self._movers:
            stay, (name, is_spectator) = self._movers.popitem()
            if stay.standing is Standing.GONE or (found := self.shard.rooms.named(name)) is None:
                continue
            stay.note_move(self.engine.post.answers_owed(stay.session))
            self.shard.desk.route(stay.peer, found[0])
            release(stay, self.shard, has_left=True)
            packed = pack_login(stay) | {"is_spectator": is_spectator}
            self.shard.couriers.post(found[0], Item.MOVER, name, self.engine.world.name, packed)
            self.host.counters["moves"] += 1


def take_mover(shard: "Shard", name: str, moved_from: str, packed: Packed) -> None:
    """Their place could not be claimed from afar, so they may yet be turned away."""
    world = shard.host.running().get(name)
    try:
        if not isinstance(world, ShardWorld):
            raise JoinRefused._with(CloseCode.UNKNOWN_WORLD, "the room has closed")
        if refusal := world.door.refusal(is_spectator=packed["is_spectator"]):
            raise refusal
    except JoinRefused as error:
        shard.desk.refuse(packed["secret"], error._close_code, str(error))
        return
    stay = seat_stay(world, packed, is_exact=not shard.couriers.is_repeat)
    session = stay.session
    who = session.name, session.is_spectator, moved_from, session.data
    try:
        world.engine.vet(JoinRequest(*who, session.account, session.claims))
    except JoinRefused as error:
        release(stay, shard, has_left=False)
        shard.desk.refuse(packed["secret"], error._close_code, str(error))
        return
    world.engine.greet(session)
    shard.desk.note_seated(stay, packed)
