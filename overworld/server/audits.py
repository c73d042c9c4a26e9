"""Digests by which a client can check its mirror against the world's own columns."""

from collections.abc import Container
from typing import TYPE_CHECKING

from netcore.messages import Kind, pack_message
from overworld.server.peer import Peer
from replication.netobjects.audit import digest
from replication.netobjects.structs import IN_STEP

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

_AUDIT_EVERY_S = 2.0
_BATCH_S, _BATCH_TICKS = 0.003, 8


class Audits:
    def __init__(self, world: "HostedWorld") -> None:
        self.peers: dict[int, Peer] = {}  # by seat
        self._world = world
        self._sent_until = -1  # the last snapshot whose audits have gone

    def enrol(self, peer: Peer) -> bool:
        """Whether this link will be audited."""
        host, seat = self._world.host, peer.session._seat
        self.peers.pop(seat, None)
        if peer.hello.audit:
            audited = sum(len(world.audits.peers) for world in host.worlds.values())
            if audited < host.limits.audited_sessions:
                self.peers[seat] = peer
        return seat in self.peers

    def send_due(self, served: Container[int]) -> None:
        """A tick's first audit costs several times the next, so while there is time it brings
        forward those of the next few ticks.
        """
        engine, now_s, seats = self._world.engine, self._world.host.now_s, list(self.peers)
        period, pulse = max(1, round(_AUDIT_EVERY_S * engine.game.tick_hz)), engine.shadows.pulse
        if pulse <= self._sent_until or not seats[-pulse % period :]:
            return
        until_s = now_s() + _BATCH_S
        for turn in range(pulse, pulse + min(_BATCH_TICKS, period)):
            self._sent_until, began_s = turn, now_s()
            for seat in seats[-turn % period :: period]:
                if seat in served:
                    self._send(seat)
            if 2 * now_s() - began_s > until_s:  # the next would take as long
                break

    def send_all(self) -> None:
        """A world that goes to sleep might never come round to their turn."""
        for seat, peer in self.peers.items():
            if not peer.session.suspended:
                self._send(seat)

    def _send(self, seat: int) -> None:
        if self._world.engine.seats.records["resync"][seat] == IN_STEP:
            expected = self._world.expected_by(self.peers[seat])
            audit = {"waiting": expected.waiting, "digest": digest(expected.view)}
            self.peers[seat].link.send(pack_message(Kind.AUDIT, audit))
