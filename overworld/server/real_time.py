"""Ticking by the clock, and sleeping through the ticks that would do nothing."""

from typing import TYPE_CHECKING

from gameplay.engine.resting import has_unsent, spare_ticks, was_changed
from netcore.clock import TickClock, stagger
from overworld.server.pace import Pace

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

_SHORTEST_SLEEP_S = 0.25


class RealTime(Pace):
    def __init__(self, world: "HostedWorld") -> None:
        super().__init__(world)
        host = self._host = world.host
        tick_hz, now_s = host.game.tick_hz, host.now_s()
        # Each world has its own moment in the tick, so that they do not all wake at once.
        wait_s = (host.epoch_s + stagger(world.serial) / tick_hz - now_s) % (1 / tick_hz)
        self.clock = TickClock(tick_hz, now_s + wait_s, catch_up_steps=host.limits.catch_up_steps)
        self._least_spare = max(1, _SHORTEST_SLEEP_S * tick_hz)
        self._spare = 0.0  # while it is asleep, how many more ticks it may miss
        self._said_asleep = False
        host.ticking[world] = None

    @property
    def due_at_s(self) -> float:
        if not self._world.engine.is_asleep:
            return self.clock.due_at_s
        alarm_s = self.clock.due_at_s + self._spare / self._host.game.tick_hz
        return min(alarm_s, self._world.attendance.next_expiry_s)

    def run(self, now_s: float) -> int:
        self.rouse()
        host, before = self._host, self.clock.skipped
        # Past its capacity, catching up would only make the next tick later still.
        if steps := self.clock.take_due(now_s, catches_up=not host.overload.is_behind):
            self._world.tick(steps)
            skipped = self.clock.skipped - before
            host.counters["ticks_skipped"] += skipped
            host.overload.note_run(steps, skipped, host.now_s() - now_s)
            # Writing the snapshot can bring work to light, such as a scope that is over budget.
            if self._said_asleep and (spare := self._spare_ticks()):
                self._fall_asleep(spare)
        return steps

    def _spare_ticks(self) -> float:
        world = self._world
        spare = spare_ticks(world.engine)
        is_busy = spare < self._least_spare or world.is_busy or has_unsent(world.engine)
        return 0 if is_busy else spare

    def before_snapshot(self) -> None:
        is_last = bool(self._spare_ticks())
        if is_last or self._said_asleep:
            self._world.engine.seats.records["is_asleep"] = self._said_asleep = is_last

    def _fall_asleep(self, spare: float) -> None:
        world = self._world
        world.engine.inputs.drop_waiting()
        world.audits.send_all()
        self._spare, world.engine.is_asleep, self.hears_inputs = spare, True, True
        world.attendance.route_inputs()
        del self._host.ticking[world]
        self._host.sleeping[world] = None

    def catch_up(self) -> None:
        if passed := self.clock.pass_over(self._host.now_s(), self._spare):
            self._spare -= passed
            self._world.engine.pass_over(passed)
            self._host.counters["ticks_slept"] += passed

    def rouse(self) -> None:
        world = self._world
        if world.engine.is_asleep:
            self.catch_up()
            self._spare, world.engine.is_asleep, self.hears_inputs = 0, False, False
            world.attendance.route_inputs()
            del self._host.sleeping[world]
            self._host.ticking[world] = None
            self._host.reschedule(world)

    def look_in(self) -> None:
        engine = self._world.engine
        if was_changed(engine) or spare_ticks(engine) < self._spare:
            self.rouse()

    def note_input(self, seat: int, *, is_bare: bool) -> None:
        """Those that were in flight when it fell asleep say nothing new, and must not wake it."""
        inputs = self._world.engine.inputs
        self._world.receive()
        if inputs.has_news() or self._world.engine.post.is_busy:
            self.rouse()
        elif not is_bare:
            inputs.drop_waiting()
