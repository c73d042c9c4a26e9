"""A world with its links and its clock: from the frames that came in to the frames that go out."""

from collections import deque
from typing import TYPE_CHECKING

from gameplay.engine.engine import Engine
from gameplay.engine.stages import Stage
from netcore.clock import TickClock
from netcore.closing import CloseCode, Closure
from netcore.framing import FrameBatch
from netcore.messages import Kind, pack_message
from overworld.server.peer import Peer, State
from overworld.server.stay import Signal, Standing, Stay
from replication.netobjects.audit import Expected, digest, expected_view
from replication.netobjects.input_kernels import BAD_ACK, CLAMPED, MALFORMED, OUT_OF_ORDER
from replication.netobjects.structs import IN_STEP

if TYPE_CHECKING:
    from overworld.server.host import Host

NO_SESSION = "the session has ended, or this is not its secret"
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
        self.resuming: dict[Peer, Stay] = {}
        self.playing: dict[int, Peer] = {}  # by seat; a suspended session's has a closed link
        self.has_stopped = False
        self._host = host
        self._parting: deque[Stay] = deque()
        self._lost: deque[Peer] = deque()
        self._suspended: dict[Stay, float] = {}  # since when, the oldest first
        self._audited: dict[int, Peer] = {}

    def part(self, peer: Peer, closure: Closure) -> None:
        if peer in self.joining:
            del self.joining[peer]
        elif peer in self.resuming:
            del self.resuming[peer]
        elif closure.is_loss:
            self._lost.append(peer)
        elif peer.stay.peer is peer:
            self._end(peer.stay, Signal.ENDED)

    def _end(self, stay: Stay, signal: Signal) -> None:
        if stay.standing is not Standing.GONE:
            stay.signal(signal)
            self._suspended.pop(stay, None)
            self._host.places.discard(stay)
            self._parting.append(stay)

    def _suspend_and_expire(self) -> None:
        while self._lost:
            peer = self._lost.popleft()
            if peer.stay.peer is peer and peer.stay.standing is Standing.PLAYING:
                self._suspend(peer.stay)
        oldest_kept_s = self._host.now_s() - self._host.limits.resume_s
        while self._suspended:
            stay, since_s = next(iter(self._suspended.items()))
            if since_s >= oldest_kept_s:
                break
            self._host.counters["resumes_expired"] += 1
            self._end(stay, Signal.TIMED_OUT)

    def _suspend(self, stay: Stay) -> None:
        stay.signal(Signal.LINK_LOST)
        self._suspended[stay] = self._host.now_s()
        self._host.counters["suspends"] += 1
        self.engine.suspend(stay.session)

    def _resume(self) -> bool:
        """After the steps, so that no command runs between the old link's scope and the new."""
        waiting = list(self.resuming.items())[: self._host.limits.joins_per_tick]
        for peer, stay in waiting:
            if not stay.accepts(peer.hello.resume):
                peer.link.close(CloseCode.SESSION_GONE, NO_SESSION)
                continue
            if stay.standing is Standing.PLAYING:
                stay.peer.link.close(CloseCode.REPLACED, "the session went on over another link")
                self._suspend(stay)
            if (closure := self.engine.roster.dropped.get(stay.session)) is not None:
                peer.link.close(closure.code, closure.reason)
                continue
            del self.resuming[peer], self._suspended[stay]
            stay.signal(Signal.RESUMED)
            stay.spend(peer.hello.resume)
            self._welcome(peer, stay)
            self._host.counters["resumes"] += 1
            self.engine.resume(stay.session)
        return bool(waiting)

    def tick(self, steps: int = 1) -> None:
        """Run the steps that are due, and send one snapshot. With none, only replicate."""
        engine, stopwatch = self.engine, self._host.stopwatch
        self._receive()
        self._suspend_and_expire()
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
        any_resumed = bool(self.resuming) and self._resume()
        if self._see_off() or any_resumed or engine.tick == first_tick:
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
            hello = peer.hello
            session = engine.seat(
                hello.name, takes_authority=hello.takes_authority, predicts=hello.predict
            )
            stay = Stay(session, peer, self._host.secrets)
            self._host.places.discard(peer)
            self._host.places.add(stay)
            self._welcome(peer, stay)
            self._host.counters["joins"] += 1
            engine.greet(session)
            if session in engine.roster.dropped:  # refused, so it must see nothing of the world
                self._close_dropped()

    def _welcome(self, peer: Peer, stay: Stay) -> None:
        engine, session = self.engine, stay.session
        peer.stay, peer.session, stay.peer = stay, session, peer
        peer.state, session._round_trip = State.PLAYING, peer.link.round_trip
        self.playing[session._seat] = peer
        self._audited.pop(session._seat, None)
        if is_audited := peer.hello.audit and self._can_audit_another():
            self._audited[session._seat] = peer
        welcome = {
            "session": session.id,
            "world": engine.world.name,
            "game": engine.game.name,
            "audit": is_audited,
            "secret": stay.secret,
            "resume_s": self._host.limits.resume_s,
            "commands_received": session._commands_received,
            "view_m": session.view_m,
            "looks": engine.store.schema.looks,
            "schema_hash": engine.store.schema.hash,
            "schema": engine.store.schema.description,
        }
        peer.link.send(pack_message(Kind.WELCOME, welcome))
        peer.link.admit(self.batch, session._seat)

    def _can_audit_another(self) -> bool:
        audited = sum(len(world._audited) for world in self._host.worlds.values())
        return audited < self._host.limits.audited_sessions

    def _close_dropped(self) -> None:
        for session, closure in list(self.engine.roster.dropped.items()):
            peer = self.playing[session._seat]
            peer.link.close(closure.code, closure.reason)
            self._end(peer.stay, Signal.ENDED)  # even if it had no link left to close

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

    def stop(self, reason: str, code: int = CloseCode.GOING_AWAY) -> None:
        """Run one last tick for the STOPPING systems, and see everyone off."""
        if self.has_stopped:
            return
        self.has_stopped = True
        self.engine.set_stage(Stage.STOPPING)
        try:
            self.tick()
        finally:
            for peer in [*self.joining, *self.resuming, *self.playing.values()]:
                peer.link.close(code, reason)
            for peer in self.playing.values():
                self._end(peer.stay, Signal.ENDED)
        self.batch.clear()
        self._see_off()
        self.engine.stop()
