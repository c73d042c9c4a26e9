"""One shard's part of the world that is split: what it does before and after each tick."""

import math
from typing import TYPE_CHECKING, Any

from gameplay.engine.stages import Stage
from overworld.cluster.borders.balancing import Balancing
from overworld.cluster.borders.cells import Cells
from overworld.cluster.borders.clock import SharedClock
from overworld.cluster.borders.crossings import Crossings
from overworld.cluster.borders.echoes import Echoes
from overworld.cluster.borders.errands import Errands
from overworld.cluster.borders.inlet import Inlet
from overworld.cluster.borders.outlet import Frame, Outlet
from overworld.cluster.charter import MAX_SHARDS

if TYPE_CHECKING:
    from overworld.cluster.hosting.worlds import ShardWorld

REVIEW_EVERY_S = 0.5


class Border:
    def __init__(self, world: "ShardWorld") -> None:
        self.world, self.engine, self.shard = world, world.engine, world.shard
        self.is_ready = False  # once it has the lead's state, or is the lead
        self.clock = SharedClock(world)
        self.cells = Cells(self.engine.game, self.shard.charter.cells_per_side)
        self.balancing = Balancing(self)
        self.echoes = Echoes(self)
        self.outlet, self.inlet = Outlet(self), Inlet(self)
        self.errands = self.engine.abroad = Errands(self)
        self.crossings = Crossings(self)
        self._others: list[int] = []
        self._reviewed_s = -math.inf
        self.balancing.note_cells()

    def begin(self) -> None:
        if not self.is_ready:
            self.is_ready = True
            self.clock.note_time(self.engine.tick)
            self.shard.journal.hurry()

    def receive(self, sender: int, *parts: Any) -> None:
        frame = Frame(*parts)
        self.meet()
        if sender in self._others:
            if frame.time >= 0:
                self.clock.note_time(frame.time)
            self.outlet.note_frame(sender, frame)
            self.inlet.queue(sender, frame)

    def meet(self) -> None:
        shard = self.shard
        others = [m.lease.shard for m in shard.members.others if m.lease.layout == shard.layout]
        if len(others) > MAX_SHARDS:  # with the dead, as after a restart of them all
            others = sorted(others, key=shard.members.is_present)[-MAX_SHARDS:]
        if others != self._others:
            self._others = others
            self.outlet.meet(others)
            self.inlet.meet(others)

    def lead_stage(self) -> tuple[str, int] | None:
        is_said = self.shard.is_lead and self.is_ready
        return (self.engine.stage.value, self.engine.running_ticks) if is_said else None

    def follow_lead(self, tick: int, stage: str, running_ticks: int) -> None:
        engine = self.engine
        if not self.shard.is_lead:
            engine.tick = max(engine.tick, 0 if self.is_ready else tick)
            engine.stage = engine.last_live_stage = Stage(stage)
            since = (engine.tick - tick) * (engine.stage is Stage.RUNNING)
            engine.running_ticks = engine.tasks.now_tick = max(running_ticks + since, 0)
            self.begin()

    def before_tick(self, steps: int) -> None:
        self.meet()
        is_live = steps and self.is_ready
        self.inlet.apply(self.engine.tick + steps if is_live else math.inf)

    def note_despawns(self) -> None:
        """Call this when the world is settled, and the slots of those that went still have ids."""
        store = self.engine.store
        for slot in store.gone:
            entity_id = store.slots["id"].item(slot)
            if entity_id in store.foreign and entity_id not in store.slot_by_id:
                self.errands.despawn(entity_id)
                self.inlet.note_despawned(entity_id, slot)
            else:
                self.outlet.note_gone(slot, entity_id, is_handed_over=False)

    def after_tick(self) -> None:
        now_s = self.shard.now_s()
        if is_review := now_s - self._reviewed_s >= REVIEW_EVERY_S - 1e-6:
            self._reviewed_s = now_s
            self.balancing.review()
            self.inlet.review()
            self.echoes.review()
        is_review |= self.crossings.is_behind
        self.crossings.review(self.outlet.send(is_review=is_review), is_thorough=is_review)
