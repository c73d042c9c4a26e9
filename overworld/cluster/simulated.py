"""`Simulation(game, shards=N)`: real shards, on NATS's twin."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any, cast

from gameplay.engine.errors import SaveError
from gameplay.engine.world import World
from netcore.client_link import ClientLink
from netcore.closing import CloseCode
from netcore.server_link import ServerLink
from overworld.cluster.borders.border import REVIEW_EVERY_S
from overworld.cluster.brokers.memory_broker import MemoryBroker, MemoryStore
from overworld.cluster.charter import MAX_SHARDS, Terms
from overworld.cluster.hosting.worlds import ShardWorld
from overworld.cluster.leases.lease import Fenced
from overworld.cluster.shard import Shard
from overworld.server.host import Host
from overworld.server.pace import Pace
from overworld.simulation import Simulation

_MOST_SETTLING_S = 120.0


class SimulatedShard:
    """One process of a simulated cluster. One that finds its place taken starts again, empty."""

    def __init__(self, simulation: "ShardedSimulation", name: str) -> None:
        self._simulation, self._name = simulation, name
        self._start()

    def _start(self) -> None:
        simulation = self._simulation
        self._broker = MemoryBroker(simulation._store)
        host = simulation._new_host(f" {len(simulation._lives)}")
        host.set_pace(lambda w: b.clock if (b := cast(ShardWorld, w).border) else Pace(w))
        shard = self._shard = Shard(host, self._broker, f"ws://{self._name}", simulation._terms)
        shard.on_end = self._on_end
        simulation._lives.append(shard)
        shard.start()

    def _on_end(self, error: Exception | None) -> None:
        self.kill()
        if isinstance(error, Fenced):
            self._start()
        elif error is not None:
            self._simulation._note_error(error)

    @property
    def is_running(self) -> bool:
        """False once it has been killed, or has finished draining."""
        return not self._shard.has_ended

    @property
    def worlds(self) -> dict[str, World]:
        """By name, its whole worlds and its part of the one that is split."""
        return {name: each.engine.world for name, each in self._shard.host.running().items()}

    @property
    def world(self) -> World:
        """Its part of the default world."""
        return self.worlds[self._shard.host.directory.default]

    def kill(self) -> None:
        """As SIGKILL would."""
        self._shard.has_ended = self._broker.is_cut = True
        self._shard.chores.stop()
        for link in list(self._shard.host.listener.links):
            link.abort()

    def drain(self) -> None:
        """As SIGTERM would. It takes a few seconds of steps."""
        self._shard.draining.begin()

    def freeze(self) -> None:
        """As SIGSTOP would, until `restore`."""
        self._broker.held = self._broker.held or []
        for link in self._shard.host.listener.links:
            link.transport.pause_reading()

    def cut(self) -> None:
        """Cut it off from NATS, and so from the others, until `restore`. Clients still reach it."""
        self._broker.is_cut = True

    def restore(self) -> None:
        """Undo `freeze` and `cut`."""
        broker = self._broker
        if self.is_running:
            held, broker.held, broker.is_cut = broker.held or [], None, False
            for act in held:
                self._simulation._store.at(0, act)
            for link in self._shard.host.listener.links:
                link.transport.resume_reading()

    def restart(self) -> None:
        """If it has stopped, start it again at its address, as `overworld cluster` would."""
        if not self.is_running:
            self._start()

    @property
    def _is_awake(self) -> bool:
        return self.is_running and self._broker.held is None

    def __repr__(self) -> str:
        return f"<SimulatedShard {self._shard.number}>"


class ShardedSimulation(Simulation):
    _terms = Terms()

    def _open(self, shards: Any, *files: object) -> None:
        if type(shards) is not int or not 1 <= shards <= MAX_SHARDS:
            raise ValueError(f"shards is a whole number from 1 to {MAX_SHARDS}, not {shards!r}")
        if any(files):
            raise ValueError("a simulation with shards has no save and no recording")
        self._terms = replace(self._terms, expected_shards=shards)
        self._store = MemoryStore(self._now, Random(f"{self._seed} store"))
        self._lives: list[Shard] = []  # every start of every shard
        self._shards: list[SimulatedShard] = []
        for _ in range(shards):
            self.add_shard()
        self._host = self._lives[0].host
        self._run_until(self._is_shared_out, "the shards did not share the world out")

    @property
    def shards(self) -> list[SimulatedShard]:
        """With `shards=`, those that run, the oldest first."""
        return [each for each in self._shards if each.is_running]

    def add_shard(self) -> SimulatedShard:
        """With `shards=`, start one more. It is given its share over the next few seconds."""
        self._shards.append(SimulatedShard(self, f"shard-{len(self._shards) + 1}"))
        return self._shards[-1]

    @property
    def worlds(self) -> dict[str, World]:
        """Every world by name. Of one that is split, this is the lead's part."""
        in_turn = sorted(self.shards, key=lambda each: each._shard.is_lead)
        return {name: world for each in in_turn for name, world in each.worlds.items()}

    @property
    def world(self) -> World:
        """The default world or, if that is split, the lead's part of it."""
        return self.worlds[self._terms.worlds[0]]

    @property
    def counters(self) -> dict[str, int]:
        """The sum of the counters of all shards, past and present."""
        total = sum((shard.host.counters for shard in self._lives), Counter[str]())
        return dict(sorted(total.items()))

    def save(self) -> int:
        """Shards keep checkpoints, and no saves."""
        raise SaveError("a simulation with shards keeps checkpoints, and no saves")

    def stop(self) -> None:
        """Drain every shard."""
        for each in self.shards:
            each.restore()
            each.drain()
        self._run_until(lambda: not self.shards, "the shards did not stop")

    def assert_converged(self) -> None:
        """As without shards, once their clones have caught up too."""
        for _ in range(round(2 * REVIEW_EVERY_S * self._game.tick_hz)):
            self._advance(simulate=False)
        super().assert_converged()

    def _run_until(self, is_done: Callable[[], object], failure: str) -> None:
        until_s = self._now() + _MOST_SETTLING_S
        while not is_done():
            if self._now() > until_s:
                raise AssertionError(f"{failure} within {_MOST_SETTLING_S:g} s")
            self.step()

    def _is_shared_out(self) -> bool:
        shards = [each._shard for each in self.shards]
        if not all(s.is_ready and s.is_settled and not s.couriers.is_busy for s in shards):
            return False
        if not set(self._terms.worlds) <= self.worlds.keys():
            return False
        if shards[0].border is None:
            return True
        plan = next((s.border.balancing.plan for s in shards if s.is_lead and s.border), ())
        owners = {cell: shard.number for shard in shards for cell in shard.estate.cells}
        is_given = set(plan) == {shard.number for shard in shards} and owners == dict(
            enumerate(plan)
        )
        return is_given and all(s.border and s.border.crossings.is_idle for s in shards)

    def _hosts(self) -> list[Host]:
        return [each._shard.host for each in self._shards if each._is_awake]

    def _entrance(self) -> str:
        shards = [each for each in self._shards if each._is_awake] or self._shards
        return shards[self._joins % len(shards)]._shard.url

    def _far_end(self, near: ClientLink) -> ServerLink | None:
        found = next(each for each in self._shards if each._name == near.uri.host)
        if not found.is_running:
            near.close(CloseCode.LINK_LOST, "cannot reach the shard: it has stopped")
        return found._shard.host.new_link() if found._is_awake else None

    def _deliver(self) -> None:
        self._network.deliver()
        while self._store.pump():
            self._network.deliver()

    def _serve(self, *, simulate: bool) -> None:
        for each in list(self._shards):
            shard = each._shard
            if shard.border is not None and not simulate:
                shard.border.clock.hold(1 / self._game.tick_hz)
        for each in list(self._shards):
            if each._is_awake:
                (shard := each._shard).poll()
                for world in list(shard.host.running().values()):
                    if simulate and shard.border is not None and world is shard.border.world:
                        world.pace.run(self._now())
                    elif not world.has_stopped:
                        world.tick(int(simulate))
                self._deliver()
        self._host = next((s._shard.host for s in self.shards if s._shard.is_lead), self._host)
