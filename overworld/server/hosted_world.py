"""A world with its links and its clock: from the frames that came in to the frames that go out."""

from collections import deque
from typing import TYPE_CHECKING

from gameplay.engine.engine import Engine
from gameplay.engine.stages import Stage
from netcore.clock import TickClock
from netcore.closing import CloseCode
from netcore.framing import FrameBatch
from netcore.messages import Kind, pack_message
from overworld.server.peer import Peer, State
from replication.netobjects.audit import Expected, digest, expected_view
from replication.netobjects.input_kernels import BAD_ACK, CLAMPED, MALFORMED, OUT_OF_ORDER
from replication.netobjects.structs import IN_STEP

if TYPE_CHECKING:
    from overworld.server.host import Host

_AUDIT_EVERY_S = 2.0
_INPUT_FAULTS = {
    MALFORMED: "an input does not match the game's input fields",
    BAD_ACK: "the client acknowledged a snapshot that was not sent",
    OUT_OF_ORDER: "inputs must be numbered 1, 2, 3 and so on",
}


class HostedWorld:
    clock: TickClock

    def __init__(self, host: "Host", engine: Engine) -> None:
        self.engine = engine
        self.batch = FrameBatch()
        self.joining: dict[Peer, None] = {}
        self.playing: dict[int, Peer] = {}  # by seat
        self.has_stopped = False
        self._host = host
        self._parting: deque[Peer] = deque()
        self._audited: dict[int, Peer] = {}

    def part(self, peer: Peer) -> None:
        if peer in self.joining:
            del self.joining[peer]
        else:
            self._parting.append(peer)

    def tick(self, steps: int = 1) -> None:
        """Run the steps that are due, and send one snapshot. With none, only replicate."""
        engine, stopwatch = self.engine, self._host.stopwatch
        self._receive()
        stopwatch.lap("receive")
        self.admit(self._host.limits.joins_per_tick)
        stopwatch.lap("joins and leaves")
        first_tick = engine.tick
        for _ in range(steps):
            if engine.stage is Stage.STOPPING and not self.has_stopped:
                break  # its one last step is for `stop` to run
            engine.step()
        self._host.counters["inputs_dropped"] += engine.inputs.dropped
        engine.inputs.dropped = 0
        if self._see_off() or engine.tick == first_tick:
            engine.settle()
            stopwatch.lap("joins and leaves")

        frames, playing = engine.snapshot(), self.playing
        for seat, frame in frames.items():
            playing[seat].link.send_frame(frame)
        stopwatch.lap("write")
        if self._audited:
            self._audit(frames)
            stopwatch.lap("audits")
        # After the write, so that a player who is kicked still gets this tick's replies.
        self._close_dropped()
        if engine.stage is Stage.STOPPING:
            self.stop("the world has stopped")

    def _receive(self) -> None:
        # Before any seat changes hands, since frames are filed under their sender's seat.
        for seat, fault in self.engine.inputs.receive(self.batch, self.engine.shadows.pulse):
            peer = self.playing[seat]
            if fault != CLAMPED:
                peer.link.close(CloseCode.BAD_MESSAGE, _INPUT_FAULTS[fault])
                continue
            self._host.counters["inputs_clamped"] += 1
            if not peer.was_told_of_clamping:
                peer.was_told_of_clamping = True
                notice = "an input was outside its field's range, and such inputs are clamped"
                self.engine.post.notify(peer.session, "notice", notice)

    def admit(self, most: int) -> None:
        engine = self.engine
        while most and self.joining and engine.stage in (Stage.RUNNING, Stage.PAUSED):
            most -= 1
            peer = next(iter(self.joining))
            del self.joining[peer]
            session = peer.session = engine.seat(
                peer.hello.name, takes_authority=peer.hello.takes_authority
            )
            peer.state, session._round_trip = State.PLAYING, peer.link.round_trip
            self.playing[session._seat] = peer
            if is_audited := peer.hello.audit and self._can_audit_another():
                self._audited[session._seat] = peer
            welcome = {
                "session": session.id,
                "world": engine.world.name,
                "game": engine.game.name,
                "audit": is_audited,
                "schema_hash": engine.store.schema.hash,
                "schema": engine.store.schema.description,
            }
            peer.link.send(pack_message(Kind.WELCOME, welcome))
            peer.link.admit(self.batch, session._seat)
            self._host.counters["joins"] += 1
            engine.greet(session)
            if session in engine.roster.dropped:  # refused, so it must see nothing of the world
                self._close_dropped()

    def _can_audit_another(self) -> bool:
        audited = sum(len(world._audited) for world in self._host.worlds.values())
        return audited < self._host.limits.audited_sessions

    def _close_dropped(self) -> None:
        for session, closure in list(self.engine.roster.dropped.items()):
            self.playing[session._seat].link.close(closure.code, closure.reason)

    def _see_off(self) -> bool:
        any_left = bool(self._parting)
        while self._parting:
            session = self._parting.popleft().session
            del self.playing[session._seat]
            self._audited.pop(session._seat, None)
            self.engine.leave(session)
        return any_left

    def expected_by(self, peer: Peer) -> Expected:
        engine, session = self.engine, peer.session
        leave_ratio = engine.replicator.rules.leave_ratio
        return expected_view(engine.store, engine.seats, session._seat, session.id, leave_ratio)

    def _audit(self, frames: dict[int, bytes]) -> None:
        engine = self.engine
        period = max(1, round(_AUDIT_EVERY_S * engine.game.tick_hz))
        for turn, (seat, peer) in enumerate(self._audited.items(), engine.shadows.pulse):
            is_due = turn % period == 0 and seat in frames
            if is_due and engine.seats.records["resync"][seat] == IN_STEP:
                expected = self.expected_by(peer)
                audit = {"waiting": expected.waiting, "digest": digest(expected.view)}
                peer.link.send(pack_message(Kind.AUDIT, audit))

    def stop(self, reason: str) -> None:
        """Run one last tick for the STOPPING systems, and see everyone off."""
        if self.has_stopped:
            return
        self.has_stopped = True
        self.engine.set_stage(Stage.STOPPING)
        try:
            self.tick()
        finally:
            for peer in [*self.joining, *self.playing.values()]:
                peer.link.close(CloseCode.GOING_AWAY, reason)
        self.batch.clear()
        self._see_off()
        self.engine.stop()
