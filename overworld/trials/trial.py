"""One seeded run: play under faults, heal, and check."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from client_sdk.bots.swarm import Behaviour
from client_sdk.bots.wander import Wander
from client_sdk.errors import Disconnected
from gameplay.engine.game import Game
from gameplay.engine.stages import Stage
from gameplay.engine.systems import name_of
from netcore.limits import Limits
from overworld.failure import users_traceback
from overworld.measuring import metrics_of
from overworld.simulation import SimulatedClient, Simulation
from overworld.trials.checker import Checker
from overworld.trials.faults import Weather
from overworld.trials.hashing import state_hash
from overworld.trials.virtual_bots import VirtualBots
from replication.authority.migration import Migration

_HEALING_S = 2.0  # of ticks, so that the server gives up on the holders that have gone
_WATCHER_EVERY = 4  # of so many players, one takes no authority
_SAMPLES = 200

Timeline = dict[float, dict[str, Any]]  # the metrics, by virtual seconds


@dataclass(frozen=True)
class Outcome:
    """What a run came to. `violations` is empty if all was well."""

    seed: int
    state_hash: str
    ticks: int
    migrations: int
    resumes: int
    lent_mid_task: dict[str, int]
    violations: list[str]
    metrics: dict[str, Any]


@dataclass
class _Player:
    index: int
    behaviour: Behaviour | None
    weather: Weather
    client: SimulatedClient | None = None
    wander: Wander | None = None


class Checks(Protocol):
    violations: list[str]

    def report(self, violation: str) -> None: ...
    def after_step(self, clients: Sequence[SimulatedClient]) -> None: ...


def trial_class(shards: int | None) -> type["Trial"]:
    if shards is None:
        return Trial
    from overworld.trials.sharded_trial import ShardedTrial

    return ShardedTrial


class Trial:
    checker: Checks

    def __init__(
        self,
        game: Game,
        *,
        seed: int,
        faults: str,
        behaviours: Sequence[Behaviour | None],
        tunables: Mapping[str, object],
        shards: int | None = None,
    ) -> None:
        self._game = game
        self._seed, self._faults, self._shards = seed, faults, shards
        self._is_exact = True  # or else a shard died, and some of the past was undone
        self._random = random.Random(seed)
        self._players = [
            _Player(index, behaviour, Weather(faults, self._random.getrandbits(64)))
            for index, behaviour in enumerate(behaviours)
        ]
        limits = Limits(players=max(Limits.players, 2 * len(behaviours)))
        self._lent_mid_task: Mapping[str, int] = {}
        self._start(game, tunables, limits)
        self._bots = VirtualBots(self._report_error)
        self._can_lend = any(c._migration is not Migration.SERVER for c in game._entities)

    def _start(self, game: Game, tunables: Mapping[str, object], limits: Limits) -> None:
        self._simulation = Simulation(game, seed=self._seed, tunables=tunables, limits=limits)
        self._engine = self._simulation._hosted.engine
        self.checker = self._mirrors = Checker(self._engine, limits)
        self._lent_mid_task = self._mirrors.lent_mid_task

    def _now_s(self) -> float:
        return self._engine.tick / self._game.tick_hz

    def _check_mirrors(self) -> None:
        self._mirrors.after_healing(self._clients())

    def run(self, seconds: float, timeline: Timeline | None = None) -> Outcome:
        """A `timeline` gets the metrics as they were at even times along the way."""
        simulation, world = self._simulation, self._simulation.world
        ticks = math.ceil(seconds * self._game.tick_hz - 1e-9)
        try:
            for tick in range(1, ticks + 1):
                self._step()
                if timeline is not None and tick % math.ceil(ticks / _SAMPLES) == 0:
                    # One that has no value yet, such as a mean of nothing, leaves a gap.
                    timeline[tick / self._game.tick_hz] = self._metrics(lambda error: None)
            self._bots.close()
            self._heal_and_check()
        except Exception as error:
            self._report_error(error)
        finally:
            self._bots.close()
        counters, metrics = simulation.counters, self._metrics(self._report_error)
        world = simulation.worlds.get(world.name, world)
        return Outcome(
            self._seed,
            state_hash(world),
            world.tick,
            counters.get("migrations", 0) + counters.get("entities_handed_over", 0),
            counters.get("resumes", 0),
            dict(sorted(self._lent_mid_task.items())),
            self.checker.violations,
            metrics,
        )

    def _metrics(self, on_error: Callable[[Exception], None]) -> dict[str, Any]:
        return metrics_of(self._simulation.world, on_error)

    def _clients(self) -> list[SimulatedClient]:
        """Those that the checker knows about, which follows the default world alone."""
        clients = [player.client for player in self._players if player.client is not None]
        home = self._engine.world.name
        return [
            each
            for each in clients
            if each._replica is None or each.world.name == each.session._engine.world.name == home
        ]

    def _step(self) -> None:
        now_s = self._now_s()
        for player in self._players:
            self._direct(player, now_s)
        self._bots.step(now_s)
        self._simulation.step()
        self.checker.after_step(self._clients())

    def _direct(self, player: _Player, now_s: float) -> None:
        if player.weather.advance(now_s) and player.client is not None:
            player.client.close()  # this one quits, and someone else takes their place
            player.client = None
        if player.client is None:
            is_willing = self._can_lend and player.index % _WATCHER_EVERY != _WATCHER_EVERY - 1
            try:
                player.client = self._simulation.join(
                    f"bot-{player.index + 1}",
                    link=player.weather.new_link(),
                    takes_authority=is_willing,
                )
            except Disconnected:
                return
            if player.behaviour is not None:
                self._bots.start(player.behaviour, player.client)
            else:
                player.wander = Wander(self._random.getrandbits(32), player.index)
        if player.wander and player.client._replica and now_s >= player.wander.turn_at_s:
            player.client.set_input(**player.wander.turn(self._game._input, now_s))

    def _heal_and_check(self) -> None:
        simulation, world, checker = self._simulation, self._simulation.world, self.checker
        for player in self._players:
            player.weather.heal()
        for _ in range(math.ceil(_HEALING_S * self._game.tick_hz)):
            simulation.step()
            checker.after_step(self._clients())
        try:
            simulation.assert_converged()
        except AssertionError as error:
            checker.report(str(error))
        self._check_mirrors()
        if refused := simulation.counters.get("writes_refused"):
            checker.report(f"{refused} writes by honest clients were refused; the log says why")
        for entry in simulation.cheat_log:
            if entry["event"] == "flagged":
                checker.report(f"the cheat guard flagged {entry['name']}: {entry['points']}")
        if world.stage is Stage.STOPPING:
            return
        world.stage = Stage.PAUSED  # which brings every entity home, with the messages for it
        for _ in range(2):
            simulation.step()
        for invariant in self._game._hooks["invariant"] if self._is_exact else ():
            if not invariant(world):
                checker.report(f"the invariant {name_of(invariant)} does not hold")

    def _report_error(self, error: Exception) -> None:
        self.checker.report(f"an error was raised:\n{users_traceback(error)}")
