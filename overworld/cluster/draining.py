"""Stopping a shard so that nothing is lost: its cells go first, and then its heir gets the rest."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from gameplay.engine.stages import Stage
from netcore.closing import CloseCode
from overworld.cluster.brokers.chores import Chore

if TYPE_CHECKING:
    from overworld.cluster.shard import Shard

_STEP_S = 0.05
_NOTICE_S = 0.3  # to hear whether the others are stopping too
_HANDING_OVER_S = 30.0
_FORWARDING_S = 0.5  # for what was sent to its entities before others heard where they went
_SETTLING_S = 5.0


class Draining:
    def __init__(self, shard: "Shard") -> None:
        self.has_begun = self.has_halted = self.is_sealing = self.is_sealed = False
        self.was_last = False  # so its players left, with no shard to go to
        self._shard = shard

    def begin(self) -> None:
        if not self.has_begun:
            self.has_begun = True
            self._shard.chores.start(self._drain())

    def _until(self, is_done: Callable[[], object], most_s: float = math.inf) -> Chore[None]:
        until_s = self._shard.now_s() + most_s
        while not is_done() and self._shard.now_s() < until_s:
            yield _STEP_S

    def _has_handed_over(self) -> bool:
        shard, border = self._shard, self._shard.border
        is_alone = not shard.members.takers() and shard.may_act
        if border is None or not border.is_ready or is_alone:
            return True
        store = border.engine.store
        is_lending = bool(border.engine.lender.ledger.lent)
        has_placed = any(table.owned for table in store.tables if table.layout.is_placed)
        has_viewers = border.engine.seats.records["has_viewpoint"].any()
        return not (shard.estate.cells or has_placed or has_viewers or is_lending)

    def _drain(self) -> Chore[None]:
        shard, host = self._shard, self._shard.host
        yield from self._until(lambda: shard.has_joined)
        yield from self._until(lambda: shard.is_ready or not shard.is_lead)
        shard.journal.hurry()
        yield _NOTICE_S
        yield from self._until(self._has_handed_over, _HANDING_OVER_S)
        if shard.border is not None and shard.members.takers():
            yield _FORWARDING_S
        yield from self._until(lambda: shard.may_act and not shard.inheriting.is_busy)
        if all(other.lease.is_draining for other in shard.members.others):
            self.was_last = True
            for world in host.running().values():
                world.attendance.close_all(CloseCode.GOING_AWAY, "the cluster is shutting down")
                world.rouse()
                world.tick(0)
        self.has_halted = True
        for world in host.running().values():
            for peer in [*world.joining, *world.attendance.resuming]:
                if peer.hello.resume:
                    peer.link.close(CloseCode.REPLACED, "this shard is stopping")
                elif takers := shard.members.takers():
                    shard.desk.route(peer, takers[0].shard, peer.link.path.rstrip("/"))
                    peer.link.close(CloseCode.REPLACED, "this shard is stopping")
        shard.accounts.poll(at_once=True)
        yield from self._until(lambda: not shard.couriers.is_busy, _SETTLING_S)
        yield from self._until(lambda: not (shard.inheriting.is_busy or shard.accounts.is_busy))
        self.is_sealing = True
        parts = list(shard.keeping.parts.values())
        yield from self._until(lambda: not any(part.is_writing for part in parts))
        for part in parts:
            for session in part.world.engine.roster.by_id.values():
                part.world.engine.lender.set_linked(session, False, "its shard is stopping")
            if part.world.engine.stage is not Stage.LOADING:
                shard.chores.start(shard.keeping.write(part, is_last=True))
        while any(part.is_writing for part in parts):
            yield 0.001
        self.is_sealed = True
        shard.journal.hurry(self._send_players_on)
        shard.journal.poll()
        yield from self._until(lambda: shard.journal.lease and shard.journal.lease.has_stopped)
        peers = [peer for world in host.running().values() for peer in world.playing.values()]
        yield from self._until(lambda: all(peer.link.closure for peer in peers), _SETTLING_S)
        shard.finish(None)

    def _send_players_on(self) -> None:
        shard = self._shard
        for heir in shard.members.takers()[:1]:
            for world in shard.host.running().values():
                for peer in world.playing.values():
                    shard.desk.route(peer, heir.shard)
