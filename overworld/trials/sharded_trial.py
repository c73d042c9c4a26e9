"""A seeded run on shards. At its end one shard is left with everything, and that is checked."""

from collections.abc import Mapping

from gameplay.engine.game import Game
from netcore.closing import CloseCode
from netcore.limits import Limits
from overworld.cluster.simulated import ShardedSimulation
from overworld.simulation import SimulatedClient
from overworld.trials.checker import Checker
from overworld.trials.shard_checker import ShardChecker
from overworld.trials.shard_faults import Mishaps
from overworld.trials.trial import Trial

_ORPHANS_S = 4.0  # by when a clone that nobody has is dropped


class ShardedTrial(Trial):
    _simulation: ShardedSimulation
    _simulation_class = ShardedSimulation

    def _start(self, game: Game, tunables: Mapping[str, object], limits: Limits) -> None:
        simulation = self._simulation = self._simulation_class(
            game, seed=self._seed, tunables=tunables, limits=limits, shards=self._shards
        )
        self._limits, self._began_s = limits, simulation._now()
        self._mishaps = Mishaps(simulation, self._faults, self._seed)
        self.checker = self._checker = ShardChecker(simulation)
        self._joined_s: dict[SimulatedClient, float] = {}

    def _clients(self) -> list[SimulatedClient]:
        return [player.client for player in self._players if player.client is not None]

    def _now_s(self) -> float:
        return self._simulation._now() - self._began_s

    def _step(self) -> None:
        self._mishaps.advance()
        super()._step()
        for client in self._clients():
            if client._replica is not None:
                self._joined_s.setdefault(client, self._simulation._now())

    def _run_until_settled(self, failure: str, *, restarts: bool) -> None:
        def is_settled() -> bool:
            if restarts:
                self._mishaps.restart_the_stopped()
            self._checker.after_step(())
            is_draining = any(each._shard.draining.has_begun for each in self._simulation.shards)
            return not is_draining and self._simulation._is_shared_out()

        self._simulation._run_until(is_settled, failure)

    def _heal_and_check(self) -> None:
        simulation, checker = self._simulation, self._checker
        self._mishaps.heal()
        for player in self._players:
            player.weather.heal()
            if player.client is not None and player.client._replica is not None:
                fields = self._game._input._fields
                player.client.set_input(**{name: field.default for name, field in fields.items()})
        self._run_until_settled("the shards did not settle", restarts=True)
        for _ in range(round(_ORPHANS_S * self._game.tick_hz)):
            if not any(
                s._shard.border and s._shard.border.inlet._orphans for s in simulation.shards
            ):
                break
            simulation._advance(simulate=False)
        try:
            simulation.assert_converged()
        except AssertionError as error:
            checker.report(str(error))
        checker.after_step(())
        checker.check_clones()
        checker.check_census()
        self._check_sessions()
        self._is_exact = not any(map(checker.has_died, simulation._lives))
        if (self._is_exact and self._game._hooks["invariant"]) or self._game._hooks["metric"]:
            for shard in simulation.shards[1:]:
                shard.drain()
            self._run_until_settled("the shards did not drain", restarts=False)
            checker.check_census()
            self._engine = simulation.world._engine
            super()._heal_and_check()

    def _check_mirrors(self) -> None:
        whole = Checker(self._engine, self._limits)
        whole.after_healing([each for each in self._clients() if each.connected])
        self._checker.violations += whole.violations

    def _check_sessions(self) -> None:
        """A session outlives its shard, unless that died before it had committed the join."""
        checker = self._checker
        for client, joined_s in self._joined_s.items():
            closure = client._uplink.closure
            if closure is None or not (closure.is_loss or closure.code == CloseCode.SESSION_GONE):
                continue
            lives = self._simulation._lives
            if not any(s.draining.was_last or checker.may_be_undone(s, joined_s) for s in lives):
                checker.report(f"{client!r} lost its session: {closure.reason}")
