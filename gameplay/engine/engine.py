"""One world's machinery, and its tick. The host calls this; a game's code sees only `World`."""

from gameplay.engine.abroad import Abroad
from gameplay.engine.commands import Commands
from gameplay.engine.dispatch import Dispatch
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.jobs import Jobs
from gameplay.engine.lending.lender import Lender
from gameplay.engine.post import Post
from gameplay.engine.reception import Reception
from gameplay.engine.rewinding import History
from gameplay.engine.rooms import Room
from gameplay.engine.roster import Roster
from gameplay.engine.spawning import Spawner
from gameplay.engine.stages import NEXT_STAGES, Stage
from gameplay.engine.surroundings import Stopwatch, Surroundings, Venue
from gameplay.engine.systems import System
from gameplay.engine.tasks.runner import TaskRunner
from gameplay.engine.timers import Timers
from gameplay.engine.tunables import Tunables
from gameplay.engine.whereabouts import within
from gameplay.engine.world import World
from netcore.closing import CloseCode
from replication.authority.roles import CONTROLLER_LANE
from replication.jit import Array
from replication.netobjects.frames import Frames
from replication.netobjects.input_columns import WHOLE_TICK
from replication.netobjects.inputs import Inputs
from replication.netobjects.replicator import Replicator
from replication.netobjects.schema import STATE_TYPE
from replication.netobjects.seats import Seats
from replication.netobjects.shadows import Shadows
from replication.netobjects.store import Store
from replication.synctree.table import StaleColumn

__all__ = ["Engine", "Stopwatch", "Surroundings"]


class Engine(Reception):
    def __init__(
        self,
        game: Game,
        name: str,
        seed: int,
        tunables: Tunables,
        around: Surroundings,
        room: Room | None = None,
    ) -> None:
        super().__init__()
        blueprint, limits = game._blueprint(), around.limits
        game._warm_up()
        game._offers.made()
        self.game = game
        self.tick = 0
        self.running_ticks = 0
        self.pause_at = 0  # the running tick after which it pauses, if any
        self.stage = self.last_live_stage = Stage.LOADING  # the second is never STOPPING
        self.seats_in_pass: Array | None = None  # in a predicted system, a mask of seats
        self.counters = around.counters
        self.around = around
        self.systems = blueprint.systems
        self.room = room or Room(name, game.rooms.options(), game.rooms.seats)
        self.venue = Venue()
        self.abroad = Abroad()
        self.is_asleep = False
        self._stage_was_set = False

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
        self.history = History(
            store, self.seats, self.inputs, game._scope_rules, game.rewind_s, around.counters
        )
        self.replicator = Replicator(store, self.shadows, self.seats, game._scope_rules)
        self.roster = store.keeper = Roster(store, self.seats, self.inputs)
        self.spawner = Spawner(store, self.roster, around.ids, limits.entities)
        self.post = Post(self.roster, self.replicator, limits)
        self.dispatch = Dispatch(game._listeners, guard, limits.queued_messages)
        self.commands = Commands(
            game, self.roster, self.post, self.dispatch, guard, limits, around.counters
        )
        self.timers = Timers(limits.timers)
        self.jobs = Jobs(around.workers, limits.jobs)
        self.world = World(self, name, seed, tunables)
        self.tasks = TaskRunner(store, self.world, guard, blueprint.tasks)
        self.lender = Lender(self, limits)
        self.roster.willing = self.lender.borrowers
        self.dispatch.forward = self.lender.forwarding.forward
        self.tasks.on_start_elsewhere = self.lender.ledger.recall_for_task
        self.tasks.on_start_abroad = lambda *start: self.abroad.start_task(*start)
        if self.tasks.lanes:
            self.dispatch.overhear = self.lender.forwarding.wake_sleepers

    def set_stage(self, stage: Stage) -> None:
        if not isinstance(stage, Stage):
            raise TypeError(f"stage takes a member of ow.Stage, not {stage!r}")
        if stage is not self.stage and stage not in NEXT_STAGES[self.stage]:
            raise ValueError(f"a world that is {self.stage.value} cannot become {stage.value}")
        if stage is not Stage.STOPPING:
            self.last_live_stage = stage
        elif self.pause_at:
            self.last_live_stage = Stage.PAUSED
        self.stage, self._stage_was_set, self.pause_at = stage, True, 0

    def start(self) -> None:
        """An error here is not caught: a world that did not start is of no use to anyone."""
        if STATE_TYPE in self.store.schema.entities:
            self.world.spawn(STATE_TYPE)
        for hook in self.game._hooks["start"]:
            with within(self):
                hook(self.world)
                self.dispatch.deliver(self.world)
        if not self._stage_was_set:
            self.set_stage(Stage.RUNNING)
        self.settle()

    def stop(self) -> None:
        self.call_hooks("stop")

    def pass_over(self, ticks: int) -> None:
        """Count ticks in which nothing would have happened, without running them."""
        self.tick += ticks
        self.running_ticks += ticks if self.stage is Stage.RUNNING else 0
        self.tasks.now_tick = self.running_ticks
        self.history.repeat(ticks)
        self.inputs.pass_over(ticks)

    def step(self) -> None:
        """Simulate one tick."""
        world, stopwatch, stage = self.world, self.around.stopwatch, self.stage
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

        systems = [system for system in self.systems if stage in system.stages]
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
        if 0 < self.pause_at <= self.running_ticks:
            self.set_stage(Stage.PAUSED)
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
        self.around.stopwatch.lap(system.label)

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

    def snapshot(self) -> Frames:
        """A frame for each seat that is keeping up. Call `settle` or `step` first."""
        stopwatch, limits = self.around.stopwatch, self.around.limits
        self.replicator.update_scopes()
        stopwatch.lap("scope")
        for seat in self.seats.pace(self.shadows.pulse):
            # In lockstep, snapshots say nothing of time, so the link's pings find who is stuck.
            if not ((session := self.roster.by_seat[seat]).suspended or self.around.is_lockstep):
                reason = f"the client acknowledged nothing for {limits.unacked_s:g} s"
                self.roster.drop(session, CloseCode.NOT_READING, reason)
        self.tell_news()
        self.post.sort()
        frames = self.replicator.write(self.tick, self.post.collect())
        self.shadows.end_snapshot()
        stopwatch.lap("encode")
        return frames
