"""Stepping as soon as every player has acted, however long or short a time that takes."""

import math
from typing import TYPE_CHECKING

from gameplay.engine.resting import was_changed
from gameplay.engine.stages import Stage
from overworld.server.pace import AT_ONCE, Pace

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld

_MOST_UNREAD_FRAMES = 4096


class Lockstep(Pace):
    """Between steps it looks, at the tick rate at most, for joins, leaves and what is unsent, and
    deals with them in a snapshot of the same tick.
    """

    hears_inputs = True

    def __init__(self, world: "HostedWorld", deadline_s: float) -> None:
        super().__init__(world)
        self._host = world.host
        self._deadline_s = deadline_s
        self._period_s = 1 / world.host.game.tick_hz
        self._awaited: set[int] = set()  # seats
        self._step_at_s = math.inf  # while there is no player, never
        self._look_at_s = self._looked_s = world.host.now_s()

    @property
    def due_at_s(self) -> float:
        return min(self._step_at_s, self._look_at_s, self._world.attendance.next_expiry_s)

    def run(self, now_s: float) -> int:
        world, engine = self._world, self._world.engine
        steps = int(now_s >= self._step_at_s or engine.stage is Stage.LOADING)
        self._looked_s, self._look_at_s = now_s, now_s + self._period_s
        if steps:
            self._host.counters["lockstep_deadlines"] += bool(self._awaited)
            self._step_at_s = math.inf
            engine.inputs.allow_one_each()
        else:
            is_expiring = now_s >= world.attendance.next_expiry_s
            if not (is_expiring or world.is_busy or was_changed(engine)):
                self._look_at_s = math.inf
                return 0
        try:
            world.tick(steps)
        finally:
            self._await_players(steps)
        return steps

    def _await_players(self, steps: int) -> None:
        records, players = self._world.engine.seats.records, set()
        for seat, peer in self._world.playing.items():
            if peer.link.closure is None:
                peer.link.allow_for(steps * self._period_s)
                if not peer.session.is_spectator:
                    players.add(seat)
        has_acted = (records["inputs_received"] != records["inputs_taken"]).tolist()
        self._awaited = {seat for seat in players if not has_acted[seat]}
        if not players or self._world.engine.stage is Stage.LOADING:
            self._step_at_s = math.inf
            self._awaited.clear()
        elif not self._awaited:
            self._step_at_s = AT_ONCE
        elif math.isinf(self._step_at_s):
            self._step_at_s = self._host.now_s() + self._deadline_s

    def rouse(self) -> None:
        if self._look_at_s == math.inf:
            self._look_at_s = self._looked_s + self._period_s
            self._host.reschedule(self._world)

    def note_input(self, seat: int, *, is_bare: bool) -> None:
        if not is_bare and seat in self._awaited:
            self._awaited.remove(seat)
            if not self._awaited:
                self._step_at_s = AT_ONCE
                self._host.reschedule(self._world)
        if len(self._world.batch.frames) >= _MOST_UNREAD_FRAMES:
            self._world.receive()
