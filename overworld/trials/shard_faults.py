"""What a fault profile does to a simulated cluster."""

import math
from random import Random

from overworld.cluster.brokers.memory_broker import Faults
from overworld.cluster.leases.journal import Step
from overworld.cluster.simulated import ShardedSimulation, SimulatedShard

_NETWORKS = {"none": Faults(), "mobile": Faults(0.02), "chaos": Faults(0.08, 0.02, 0.005)}
_GENTLE = ("drain", "outage", "pause")
_DEADLY = ("kill", "kill in a hand-off", "kill in a hand-off", "freeze", "cut")


class Mishaps:
    """Under `chaos`, something happens to a shard or to NATS about once in a lease's length.

    One seed in three has none that kills, so that what a game counts exactly can be checked.
    """

    def __init__(self, simulation: ShardedSimulation, profile: str, seed: int) -> None:
        self._simulation, self._random = simulation, Random(f"{seed} mishaps")
        self._lease_s, self._shards = simulation._terms.lease_s, simulation.shards
        self._kinds = _GENTLE if seed % 3 == 0 else _GENTLE + _DEADLY
        self._next_s = self._after(0.2, 1) if profile == "chaos" else math.inf
        self._ends: list[tuple[float, SimulatedShard | None]] = []
        simulation._store.faults = _NETWORKS[profile]

    def _after(self, least: float, most: float) -> float:
        return self._simulation._now() + self._lease_s * self._random.uniform(least, most)

    def advance(self) -> None:
        simulation, now_s = self._simulation, self._simulation._now()
        for end in [end for end in self._ends if end[0] <= now_s]:
            self._ends.remove(end)
            self._undo(end[1])
        if now_s < self._next_s:
            return
        self._next_s = self._after(0.3, 1.5)
        self.restart_the_stopped()
        shard, kind = self._random.choice(simulation.shards), self._random.choice(self._kinds)
        others = [each for each in simulation.shards if not each._shard.draining.has_begun]
        if kind == "drain":
            if len(others) > 1:
                shard.drain()
        elif kind == "kill":
            shard.kill()
        elif kind == "kill in a hand-off":
            chosen = self._random.choice(list(Step))
            shard._shard.on_step = lambda step: shard.kill() if step is chosen else None
        elif kind == "outage":
            simulation._store.is_down = True
            self._ends.append((self._after(0.1, 1.5), None))
        else:
            (shard.cut if kind == "cut" else shard.freeze)()
            self._ends.append((self._after(*(0.05, 0.2) if kind == "pause" else (0.5, 3)), shard))

    def _undo(self, shard: SimulatedShard | None) -> None:
        if shard is None:
            self._simulation._store.is_down = False
        else:
            shard.restore()

    def heal(self) -> None:
        self._next_s, self._simulation._store.faults = math.inf, Faults()
        while self._ends:
            self._undo(self._ends.pop()[1])
        for shard in self._simulation.shards:
            shard._shard.on_step = lambda _: None

    def restart_the_stopped(self) -> None:
        for shard in self._shards:
            shard.restart()
