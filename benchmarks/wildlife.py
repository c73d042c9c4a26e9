"""Wildlife at the size of a town: 200 players far apart, who all arrive at once and keep moving."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import overworld as ow
from benchmarks.results import Result
from benchmarks.uncollected import uncollected
from overworld.kits.sky import Sky
from overworld.kits.wildlife import Animal, Wildlife

_PLAYERS, _SIZE_M, _SPEED_M_S = 200, 4096, 5
# Each is timed to the end of its phase, where only wildlife's systems follow.
_FIRST = {
    "spawn_wildlife": ow.Phase.SENSE,
    "wake_tasks": ow.Phase.DECIDE,
    "confine_animals": ow.Phase.PRE_PHYSICS,
}


class Hiker(ow.Entity):
    transform = ow.Transform()


def _game(spent_s: dict[str, list[float]]) -> ow.Game:
    game = ow.Game("wilds", entities=[Hiker], size_m=_SIZE_M, view_m=100)
    game.use(Sky(speed=0, hour=0))
    game.use(Wildlife(clear_m=110))
    headings = np.arange(_PLAYERS, dtype=np.float64)

    @game.on_join
    def enter(world: ow.World, session: ow.Session) -> None:
        world.spawn(Hiker, at=tuple(world.rng.uniform(300, _SIZE_M - 300, 2)), controller=session)

    @game.system(ow.Phase.PHYSICS)
    def hike(world: ow.World, dt_s: float) -> None:
        hikers = world.owned(Hiker)
        step_m = _SPEED_M_S * dt_s * (1 if world.time_s % 40 < 20 else -1)  # there and back
        hikers.transform.x += step_m * np.cos(headings[: len(hikers)])
        hikers.transform.y += step_m * np.sin(headings[: len(hikers)])

    for name in _FIRST:
        _time(game, name, spent_s.setdefault(name, []))
    return game


def _time(game: ow.Game, name: str, spent_s: list[float]) -> None:
    def start(world: ow.World, dt_s: float) -> None:
        spent_s.append(-time.thread_time())

    def stop(world: ow.World, dt_s: float) -> None:
        spent_s[-1] += time.thread_time()

    sides: list[tuple[Any, dict[str, Any]]] = [(start, {"before": name}), (stop, {"after": name})]
    for function, side in sides:
        function.__name__ += f"_{name}"
        game.system(_FIRST[name], **side)(function)


def wildlife(_seconds: float) -> Iterator[Result]:
    """The CPU time of wildlife's systems and tasks, by night, with 200 players over 4 x 4 km."""
    spent_s: dict[str, list[float]] = {}
    sim = ow.Simulation(_game(spent_s), seed=1)
    for index in range(_PLAYERS):
        sim.join(f"hiker-{index}", schema_only=True)
    with uncollected():
        sim.run(seconds=30)
    ticks_ms = 1000 * np.sum(list(spent_s.values()), axis=0)
    what = f"wildlife: {_PLAYERS} players, {len(sim.world.all(Animal)):,} animals"
    mean_ms, most_ms = ticks_ms.mean(), ticks_ms.max()
    yield Result(f"{what}, mean", f"{mean_ms:.2f} ms a tick", "1.5 ms", bool(mean_ms <= 1.5))
    yield Result(f"{what}, worst", f"{most_ms:.2f} ms", "5 ms", bool(most_ms <= 5))
