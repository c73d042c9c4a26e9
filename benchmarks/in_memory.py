"""Benchmarks of the tick alone: the whole server on the in-memory transport, sockets aside."""

import math
import statistics
import time
from collections.abc import Iterator

import overworld as ow
from benchmarks.results import Result
from overworld.games import roam
from overworld.games.creatures import Creature
from overworld.games.walkers import Move, Walkers

_PLAYERS = 100
_TURNS = 10
_TICKS_A_TURN = 20


def _still_game(entities: int) -> ow.Game:
    game = ow.Game("still", entities=[Creature], input=Move, size_m=2000, view_m=150)
    game.use(Walkers())

    @game.on_start
    def populate(world: ow.World) -> None:
        world.spawn_many(Creature, at=world.rng.uniform(0, 2000, (entities, 2)))

    return game


class _Timed:
    """A simulation with walking players, in which only the server's tick is timed."""

    def __init__(self, game: ow.Game, **tunables: int) -> None:
        self.simulation = ow.Simulation(game, seed=1, tunables=tunables)
        self.ticks_s: list[float] = []
        for index in range(_PLAYERS):
            client = self.simulation.join(f"bot-{index}")
            client.set_input(x=math.cos(index), y=math.sin(index))
        self.simulation.run(seconds=2)
        self._tick = self.simulation._hosted.tick
        vars(self.simulation._hosted)["tick"] = self._timed_tick

    def _timed_tick(self, steps: int) -> None:
        started_s = time.perf_counter()
        self._tick(steps)
        self.ticks_s.append(time.perf_counter() - started_s)


def _median_ticks_ms(*runs: _Timed) -> list[float]:
    for _ in range(_TURNS):  # in turns, so that a noisy moment falls on all alike
        for run in runs:
            for _ in range(_TICKS_A_TURN):
                run.simulation.step()
    medians = [1000 * statistics.median(run.ticks_s) for run in runs]
    for run in runs:
        run.simulation.assert_converged()
    return medians


def scaling(_seconds: float) -> Iterator[Result]:
    """`roam` with 100 players, and 10,000 or 100,000 creatures."""
    few_ms, many_ms = _median_ticks_ms(*(_Timed(roam.game, entities=n) for n in (10**4, 10**5)))
    yield Result(
        "100 players, ten times the entities",
        f"tick {few_ms:.1f} ms to {many_ms:.1f} ms, {many_ms / few_ms:.1f} times",
        "10 or less",
        many_ms <= 10 * few_ms,
    )


def still(_seconds: float) -> Iterator[Result]:
    """100 walking players, with and without 10,000 entities that never change."""
    empty_ms, full_ms = _median_ticks_ms(_Timed(_still_game(0)), _Timed(_still_game(10**4)))
    yield Result(
        "100 players, 10,000 still entities",
        f"tick {full_ms:.2f} ms, of which the entities add {full_ms - empty_ms:.2f} ms",
        "add under 1 ms",
        full_ms - empty_ms < 1,
    )
