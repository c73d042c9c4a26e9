"""One world's machinery, and its tick. The host calls this; a game's code sees only `World`."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from gameplay.engine.commands import Commands
from gameplay.engine.dispatch import Dispatch
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.jobs import Jobs, Workers
from gameplay.engine.lending.lender import Lender
from gameplay.engine.post import Post
from gameplay.engine.rewinding import History
from gameplay.engine.roster import Roster
from gameplay.engine.session import Session
from gameplay.engine.spawning import Ids, Spawner
from gameplay.engine.stages import NEXT_STAGES, Stage
from gameplay.engine.systems import System
from gameplay.engine.tasks.runner import TaskRunner
from gameplay.engine.timers import Timers
from gameplay.engine.tunables import Tunables
from gameplay.engine.world import World
from netcore.closing import CloseCode
from netcore.limits import Limits
from replication.authority.roles import CONTROLLER_LANE
from replication.jit import Array
from replication.netobjects.input_columns import WHOLE_TICK
from replication.netobjects.inputs import Inputs
from replication.netobjects.replicator import Replicator
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.seats import Seats
from replication.netobjects.shadows import Shadows
from replication.netobjects.store import Store
from replication.synctree.table import StaleColumn


class Stopwatch:
    """Adds up where the time goes. It only reports, so it cannot change what a world does."""

    def __init__(self, now_s: Callable[[], float]) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._now_s = now_s
        self._last_s = 0.0

    def start(self) -> float:
        self._last_s = self._now_s()
        return self._last_s

    def lap(self, part: str) -> float:
        """Put the time since the last lap down to `part`."""
        before_s, self._last_s = self._last_s, self._now_s()
        self.seconds[part] += self._last_s - before_s
        return self._last_s


@dataclass(frozen=True)
class Surroundings:
    """What a host gives all of its worlds."""

    limits: Limits
    ids: Ids
    workers: Workers
    stopwatch: Stopwatch
    counters: Counter[str]
    raises_game_errors: bool
    budget_bytes_per_s: float | None = None  # in place of the game's


class Engine:
    def __init__(
        self, game: Game, name: str, seed: int, tunables: Tunables, around: Surroundings
    ) -> None:
        blueprint, limits = game._blueprint(), around.limits
        self.game = game
        self.tick = 0
        self.running_ticks = 0
        self.stage = Stage.LOADING
        self.seats_in_pass: Array | None = None  # in a predicted system, a mask of seats
        self.counters = around.counters
        self._around = around
        self._systems = blueprint.systems
        self._stage_was_set = False
        self._stage_told = Stage.RUNNING  # what a client takes it to be until it is told

        self.guard = guard = Guard(
            f"in world {name!r}",
            lambda: self.tick / game.tick_hz,
            around.counters,
            raises=around.raises_game_errors,
        )
        self.store = store = Store(blueprint.schema, is_mirror=False)
        self.shadows = Shadows(
            store, lambda lane, fault: guard.warn("bad_values", lane.label, fault)
        )
        self.seats = Seats(limits, game.tick_hz)
        self.inputs = Inputs(blueprint.schema.input, self.seats, limits.queued_inputs, game.tick_hz)
        self.history = History(store, self.seats, self.inputs, game._scope_rules, game.rewind_s)
        self.replicator = Replicator(store, self.shadows, self.seats, game._scope_rules)
        self.roster = store.keeper = Roster(store, self.seats, self.inputs)
        self.spawner = Spawner(store, self.roster, around.ids, limits.entities)
        self.post = Post(self.roster, self.replicator, limits)
        self.dispatch = Dispatch(game._listeners, guard, limits.queued_messages)
        self.commands = Commands(
            game._commands, self.roster, self.post, self.dispatch, guard, limits, around.counters
        )
        self.timers = Timers(limits.timers)
        self.jobs = Jobs(around.workers, limits.jobs)
        self.world = World(self, name, seed, tunables)
        self.tasks = TaskRunner(store, self.world, guard, blueprint.tasks)
        self.lender = Lender(self, limits)
        self.roster.willing = self.lender.borrowers
        self.dispatch.forward = self.lender.forwarding.forward
        self.tasks.on_start_elsewhere = self.lender.ledger.recall
        if self.tasks.lanes:
            self.dispatch.overhear = self.lender.forwarding.wake_sleepers

    def set_stage(self, stage: Stage) -> None:
        if not isinstance(stage, Stage):
            raise TypeError(f"stage takes a member of ow.Stage, not {stage!r}")
        if stage is not self.stage and stage not in NEXT_STAGES[self.stage]:
            raise ValueError(f"a world that is {self.stage.value} cannot become {stage.value}")
        self.stage, self._stage_was_set = stage, True

    def start(self) -> None:
        """An error here is not caught: a world that did not start is of no use to anyone."""
        if STATE_TYPE in self.store.schema.entities:
            self.world.spawn(STATE_TYPE)
        for hook in self.game._hooks["start"]:
            hook(self.world)
            self.dispatch.deliver(self.world)
        if not self._stage_was_set:
            self.stage = Stage.RUNNING
        self.settle()

    def seat(self, name: str, *, takes_authority: bool = False, predicts: bool = False) -> Session:
        session = self.roster.add(name)
        session._set(predicts=predicts)
        if takes_authority:
            self.lender.enrol(session)
        if takes_authority or (predicts and any(system.predicted for system in self._systems)):
            self._tell_terms(session)
        if self.stage is not Stage.RUNNING or self.tick != self.running_ticks:
            self._tell_stage(session)
        session.view_m = self.game.view_m
        session.budget_bytes_per_s = self._around.budget_bytes_per_s or self.game.budget_bytes_per_s
        self.roster.new_views.pop(session, None)  # its welcome says
        self.replicator.link(session._seat)
        return session

    def _tell_terms(self, session: Session) -> None:
        # Its own seed, from which the world's cannot be worked out
        digest = hashlib.sha256(f"{self.world.seed} {session.id}".encode()).digest()
        tunables = self.world.tunables._to_plain()
        self.post.notify(session, "terms", tunables, int.from_bytes(digest[:6]))

    def _tell_stage(self, session: Session) -> None:
        self.post.notify(session, "stage", self.stage.value, self.tick - self.running_ticks)

    def greet(self, session: Session) -> None:
        if not self._call_hooks("join", session):
            reason = "the game failed while this player joined; the server's log says why"
            self.roster.drop(session, CloseCode.SERVER_ERROR, reason)

    def suspend(self, session: Session) -> None:
        """Its link is lost, or is about to be replaced."""
        self.lender.set_linked(session, False)
        self.post.take_back(session)
        self.roster.suspend(session)
        self._call_hooks("suspend", session)

    def resume(self, session: Session) -> None:
        """A suspended session has a new link, which has been sent its welcome."""
        session._suspended, session._is_resyncing = False, True
        self.replicator.link(session._seat)
        self.lender.set_linked(session, True)
        self._call_hooks("resume", session)

    def leave(self, session: Session) -> None:
        self.lender.remove(session)
        try:
            self._call_hooks("leave", session)
        finally:
            self.replicator.unlink(session._seat)
            self.roster.remove(session)

    def stop(self) -> None:
        self._call_hooks("stop")

    def _call_hooks(self, name: str, *arguments: object) -> bool:
        hooks = self.game._hooks[name]
        outcomes = [self.dispatch.run(hook, self.world, *arguments) for hook in hooks]
        return all(outcomes)

    def step(self) -> None:
        """Simulate one tick."""
        world, stopwatch, stage = self.world, self._around.stopwatch, self.stage
        self.tick += 1
        self.running_ticks += stage is Stage.RUNNING
        self.tasks.now_tick = self.running_ticks
        self.dispatch.start_tick()
        passes = self.inputs.take()
        self.lender.take_uploads()
        stopwatch.lap("receive")
        self.dispatch.deliver(world)
        self.commands.run(world)
        self._deliver_jobs()
        for event in self.timers.take_due(self.running_ticks):
            self.dispatch.call(world, event)
            self.dispatch.deliver(world)
        stopwatch.lap("handlers")

        systems = [system for system in self._systems if stage in system.stages]
        # Inputs that came late get a pass each, through all the predicted systems in turn, as
        # they would have had in their own ticks. The latest goes with the ordinary phases.
        for from_last in range(passes - 1, 0, -1):
            for system in systems:
                if system.predicted:
                    self._run(system, from_last)
            self._mend_controlled()
        ticks = self.running_ticks if stage is Stage.RUNNING else self.tick
        for system in systems:
            if system.predicted:
                if passes:
                    self._run(system, 0)
            elif ticks % system.period == 0:
                self._run(system, WHOLE_TICK)
        self.tasks.flush()
        self.lender.review()
        if self.lender.borrowers:
            stopwatch.lap("migration")
        self.settle()
        self.history.record(self.tick)
        stopwatch.lap("find changes")

    def _mend_controlled(self) -> None:
        """Clamp after each input, as a predicting client does."""
        for table in self.store.tables:
            if table.cells[CONTROLLER_LANE, : table.count].any():
                self.shadows.mend(table)

    def _run(self, system: System, current_input: int) -> None:
        self.inputs.current = current_input
        self.seats_in_pass = self.inputs.taken > current_input if system.predicted else None
        try:
            self.guard.call(system.function, self.world, system.period / self.game.tick_hz)
        finally:
            self.inputs.current, self.seats_in_pass = WHOLE_TICK, None
        self.dispatch.deliver(self.world)
        self._around.stopwatch.lap(system.label)

    def _deliver_jobs(self) -> None:
        for job in self.jobs.take_done(self.tick):
            if job._then is not None:
                self.dispatch.run(job._then, self.world, job)
            elif (error := job._error()) is not None:
                self.guard.report(f"the job {job._name}", error)

    def settle(self) -> None:
        """Apply despawns, and find what changed."""
        self.lender.forget_the_dying()
        self.tasks.flush()
        self.tasks.forget_dying()
        self.store.flush()
        self.shadows.publish()
        for table in self.store.tables:
            try:
                table.end_tick()
            except StaleColumn as error:
                self.guard.report("a write to a column", error)

    def snapshot(self) -> dict[int, bytes]:
        """A frame for each seat that is keeping up. Call `settle` or `step` first."""
        stopwatch, limits = self._around.stopwatch, self._around.limits
        self.replicator.update_scopes()
        stopwatch.lap("scope")
        for seat in self.seats.pace(self.shadows.pulse):
            if not (session := self.roster.by_seat[seat]).suspended:
                reason = f"the client acknowledged nothing for {limits.unacked_s:g} s"
                self.roster.drop(session, CloseCode.NOT_READING, reason)
        if self.stage is not self._stage_told:
            self._stage_told = self.stage
            for session in self.roster.by_id.values():
                self._tell_stage(session)
        self.post.sort()
        frames = self.replicator.write(self.tick, self.post.collect())
        self.shadows.end_snapshot()
        stopwatch.lap("encode")
        return frames
