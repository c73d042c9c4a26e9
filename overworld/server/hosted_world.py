"""A world with its links: from the frames that came in to the frames that go out."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gameplay.engine.engine import Engine
from gameplay.engine.rooms import Room
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from gameplay.engine.surroundings import Venue
from netcore.closing import CloseCode
from netcore.framing import FrameBatch
from overworld.server.attendance import Attendance
from overworld.server.audits import Audits
from overworld.server.door import Door
from overworld.server.moves import Moves
from overworld.server.pace import Pace
from overworld.server.peer import Peer
from overworld.server.switchboard import Switchboard
from replication.netobjects.audit import Expected, expected_view
from replication.netobjects.input_kernels import BAD_ACK, CLAMPED, MALFORMED, OUT_OF_ORDER

if TYPE_CHECKING:
    from overworld.replays.recorder import Recorder
    from overworld.server.host import Host

_INPUT_FAULTS = {
    MALFORMED: "an input does not match the game's input fields",
    BAD_ACK: "the client acknowledged a snapshot that was not sent",
    OUT_OF_ORDER: "inputs must be numbered 1, 2, 3 and so on",
}


class HostedWorld(Venue):
    def __init__(self, host: "Host", engine: Engine, serial: int) -> None:
        self.host = host
        self.engine = engine
        self.serial = serial  # how many worlds the host had opened before it
        self.has_stopped = self.was_emptied = False
        self.recorder: Recorder | None = None
        self.before_change: Callable[[], None] | None = None  # while a save has yet to copy it
        self.batch = FrameBatch()
        self.switchboard = Switchboard(len(engine.store.schema.input._fields))
        self.pace = Pace(self)
        self.door = Door(engine, host.now_s)
        self.audits = Audits(self)
        self.moves = Moves(self)
        self.attendance = Attendance(self)
        self.joining, self.playing = self.attendance.joining, self.attendance.playing
        self.admit = self.attendance.admit
        engine.venue = self

    @property
    def is_busy(self) -> bool:
        """Whether anyone waits to come or go."""
        is_stopping = self.engine.stage is Stage.STOPPING
        return is_stopping or self.attendance.is_busy or bool(self.moves.waiting)

    def tick(self, steps: int = 1) -> None:
        """Run the steps that are due, and send one snapshot. With none, only replicate."""
        if self.before_change is not None:
            self.before_change()
        engine, attendance, stopwatch = self.engine, self.attendance, self.host.stopwatch
        self._read_sockets()
        attendance.suspend_and_expire()
        stopwatch.lap("receive")
        attendance.admit(self.host.limits.joins_per_tick)
        stopwatch.lap("joins and leaves")
        first_tick = engine.tick
        for _ in range(steps):
            if engine.stage is Stage.STOPPING and not self.has_stopped:
                break  # its one last step is for `stop` to run
            if self.recorder is not None and engine.tick != first_tick:
                self._record()  # a tick that was caught up on gets no snapshot
            engine.step()
        if engine.inputs.dropped:
            self.host.counters["inputs_dropped"] += engine.inputs.dropped
            self.host.gate.cheats.note_dropped_inputs(self)
            engine.inputs.dropped = 0
        any_resumed = bool(attendance.resuming) and attendance.resume()
        if attendance.see_off() or any_resumed or engine.tick == first_tick:
            engine.settle()
            stopwatch.lap("joins and leaves")

        if self.recorder is not None and engine.tick != first_tick:
            self._record()

        self.pace.before_snapshot()
        frames = engine.snapshot()
        self.switchboard.write(frames, self.playing)
        stopwatch.lap("write")
        for onlooker in self.host.onlookers:
            onlooker.note_frames(self, frames)
        if self.audits.peers:
            self.audits.send_due(frames)
            stopwatch.lap("audits")
        # After the write, so that a player who is kicked or moved still gets this tick's replies.
        attendance.close_dropped()
        if self.moves.waiting:
            self.moves.make()
        if engine.stage is Stage.STOPPING:
            self.stop(engine.room.close_reason)

    def _record(self) -> None:
        assert self.recorder is not None
        self.recorder.capture()
        self.host.stopwatch.lap("recording")

    def _read_sockets(self) -> None:
        waiting = self.switchboard.read() if self.switchboard.links else None
        self.receive()  # first, since what the event loop has read of a link is older
        if waiting is not None:
            self._answer_faults(self.engine.inputs.decode(*waiting, self.engine.shadows.pulse))

    def receive(self) -> None:
        # Before any seat changes hands, since frames are filed under their sender's seat.
        self._answer_faults(self.engine.inputs.receive(self.batch, self.engine.shadows.pulse))

    def _answer_faults(self, faults: list[tuple[int, int]]) -> None:
        for seat, fault in faults:
            peer = self.playing[seat]
            if fault != CLAMPED:
                peer.link.close(CloseCode.BAD_MESSAGE, _INPUT_FAULTS[fault])
                continue
            self.host.counters["inputs_clamped"] += 1
            if not peer.was_told_of_clamping:
                peer.was_told_of_clamping = True
                notice = "an input was outside its field's range, and such inputs are clamped"
                self.engine.post.notify(peer.session, "notice", notice)

    def expected_by(self, peer: Peer) -> Expected:
        engine, session = self.engine, peer.session
        leave_ratio = engine.replicator.rules.leave_ratio
        return expected_view(engine.store, engine.seats, session._seat, session.id, leave_ratio)

    def stop(self, reason: str, code: int = CloseCode.GOING_AWAY) -> None:
        """Run one last tick for the STOPPING systems, and see everyone off."""
        if self.has_stopped:
            return
        self.rouse()
        is_ended = self.engine.stage is Stage.STOPPING and not self.was_emptied
        self.has_stopped, self.pace = True, Pace(self)
        self.engine.set_stage(Stage.STOPPING)
        self.host.note_stopped(self)
        self.host.directory.stored.note_stopping(self, is_ended=is_ended)
        try:
            self.tick()
        finally:
            self.moves.cancel()
            self.attendance.close_all(code, reason)
        self.batch.clear()
        self.attendance.see_off()
        self.engine.stop()
        if self.recorder is not None:
            self.recorder.close()
        self.engine.settle()

    def rouse(self) -> None:
        if self.before_change is not None:
            self.before_change()
        self.pace.rouse()

    def rouse_from_any_thread(self) -> None:
        self.host.from_any_thread(self.rouse)

    def catch_up(self) -> None:
        self.pace.catch_up()

    def save(self) -> Future[Any]:
        return super().save() if self.host.saver is None else self.host.saver.request()

    def mark(self, text: str) -> None:
        if self.recorder is not None:
            self.recorder.mark(text)

    def suspect(self, session: Session, check: str, points: float, note: str) -> None:
        if session.active:
            self.host.gate.cheats.note(self.playing[session._seat], check, points, note)

    def rooms(self, where: Mapping[str, Any]) -> list[Room]:
        found = self.host.directory.matching(where)
        return [replace(world.engine.room, players=world.door.seats_taken) for world in found]

    def open_room(
        self, name: str | None, options: Mapping[str, Any], label: str, listed: bool
    ) -> Room:
        sender = self.engine.commands.sender
        address = None if sender is None else self.playing[sender._seat].address
        return self.host.opening.open_room(name, options, label, listed, address).engine.room

    def move(self, session: Session, name: str, is_spectator: bool) -> None:
        self.moves.ask(session, name, is_spectator)
