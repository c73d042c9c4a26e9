"""The missions of one world: starting, ending, and starting again from a checkpoint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gameplay.engine import api as ow
from gameplay.scripts.commands import Commands
from gameplay.scripts.handler import Handler, entities_in
from gameplay.scripts.mission import Mission, Record, snapshot
from gameplay.scripts.running import Run, Script

MAX_MISSIONS = 1024
_MAX_TEXT_CHARS = 240


class MissionEnded(ow.Event):
    """Sent to a mission's players. `text` is what the script returned, or why it failed."""

    name = ow.Text(max_chars=64)
    outcome = ow.Enum("passed", "failed", "cancelled")
    text = ow.Text(max_chars=_MAX_TEXT_CHARS)


@dataclass(frozen=True)
class Rules:
    scripts: Mapping[str, Script]
    subjects: Mapping[str, type[Commands]]
    slow_ms: float
    resume_s: float


def identity_of(session: ow.Session) -> str:
    return f"guest {session.name}" if session.account is None else f"account {session.account}"


class Director(ow.SavedResource):
    """A record with no run is a mission that waits to start again."""

    def __init__(self) -> None:
        self.records: dict[int, Record] = {}
        self.started = 0
        self.passed = 0
        self._runs: dict[int, Run] = {}
        self._cancelled: set[int] = set()

    def to_save(self) -> Any:
        return super().to_save() | {"records": [vars(it) for it in self.records.values()]}

    def from_save(self, saved: Any, world: Any) -> None:
        super().from_save(saved, world)
        self.records = {fields["id"]: Record(**fields) for fields in saved["records"]}

    def running(self) -> list[Mission]:
        return [run.mission for key, run in self._runs.items() if key not in self._cancelled]

    def start(
        self,
        world: ow.World,
        rules: Rules,
        name: str,
        sessions: Sequence[ow.Session],
        data: Mapping[str, Any],
    ) -> Mission:
        if len(self.records) >= MAX_MISSIONS:
            raise ow.LimitExceeded(f"a world runs at most {MAX_MISSIONS:,} missions")
        who = [identity_of(session) for session in sessions]
        record = Record(self.started + 1, name, who, data=snapshot(world, data))
        self.started, self.records[record.id] = record.id, record
        return self._run(world, rules, record, list(sessions))

    def _run(
        self, world: ow.World, rules: Rules, record: Record, sessions: list[ow.Session]
    ) -> Mission:
        mission = Mission(world, record, sessions, rules.subjects)
        self._runs[record.id] = Run(rules.scripts[record.name], mission)
        return mission

    def cancel(self, mission: Mission) -> None:
        """It ends in the next drive, since a coroutine cannot be closed from inside itself."""
        if mission._record.id in self.records:
            self._cancelled.add(mission._record.id)

    def hear(self, event: ow.Event) -> None:
        for run in self._runs.values():
            run.hear(event)

    def welcome(self, session: ow.Session) -> None:
        """A player who comes back takes their place in a mission that went on without them."""
        who = identity_of(session)
        for run in self._runs.values():
            here = run.mission._sessions
            places = run.mission._record.who.count(who)
            if sum(it.active and identity_of(it) == who for it in here) < places:
                here[:] = [*(it for it in here if it.active and it != session), session]
                return

    def drive(self, world: ow.World, rules: Rules) -> None:
        errors = []
        for record in list(self.records.values()):
            try:
                with world.timed(f"The script {record.name!r}", warn_ms=rules.slow_ms):
                    self._drive(world, rules, record)
            except Exception as error:
                error.add_note(f"in the script {record.name!r}")
                errors.append(error)
                try:
                    self._end(world, record, "failed", "The mission's script has a fault.")
                except Exception as another:
                    errors.append(another)
        if errors:
            raise errors[0] if len(errors) == 1 else ExceptionGroup("scripts failed", errors)

    def _drive(self, world: ow.World, rules: Rules, record: Record) -> None:
        run = self._runs.get(record.id)
        if record.id in self._cancelled or record.name not in rules.scripts:
            self._end(world, record, "cancelled", "")
        elif run is None:
            self._resume(world, rules, record)
        elif record.who and not run.mission.players:
            del self._runs[record.id]
            self.rewind(world, rules, record, run)
        elif ending := run.step(world.time_s):
            self._end(world, record, *ending)

    def rewind(self, world: ow.World, rules: Rules, record: Record, run: Run | None) -> None:
        """Go back to the last checkpoint: only the entities that it names stay."""
        record.give_up_s = world.time_s + rules.resume_s
        _release(world, record, run, keep=list(entities_in(record.data)), at_once=True)

    def _resume(self, world: ow.World, rules: Rules, record: Record) -> None:
        busy = {session for run in self._runs.values() for session in run.mission._sessions}
        here = [it for it in world.sessions if it.avatar is not None and it not in busy]
        back = [session for session in here if identity_of(session) in record.who]
        if back or not record.who:
            self._run(world, rules, record, back[: len(record.who)])
        elif world.time_s >= record.give_up_s:
            self._end(world, record, "cancelled", "")

    def _end(self, world: ow.World, record: Record, outcome: str, text: str) -> None:
        if self.records.pop(record.id, None) is None:
            return
        self._cancelled.discard(record.id)
        self.passed += outcome == "passed"
        run = self._runs.pop(record.id, None)
        try:
            _release(world, record, run)
        finally:
            ended = MissionEnded(name=record.name, outcome=outcome, text=text[:_MAX_TEXT_CHARS])
            world.emit(ended, to=[it for it in run.mission._sessions if it.active] if run else [])


def _release(world: ow.World, record: Record, run: Run | None, **how: Any) -> None:
    try:
        if run is not None:
            run.close()
    finally:
        (run.mission._handler if run else Handler(world, record.owned)).release(**how)
