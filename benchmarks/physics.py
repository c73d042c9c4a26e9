"""The physics kit's systems at the size of `town`, with every body seen and moving."""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

import overworld as ow
from benchmarks.results import Result
from benchmarks.uncollected import uncollected
from overworld.kits.damage import Health
from overworld.kits.physics import Body, Character, Physics
from overworld.kits.props import Props
from overworld.kits.terrain import Terrain, sketch

_SIZE_M, _TICKS, _BUDGET_MS = 1024, 100, 2.5
_SYSTEMS = ("note_character_starts", "step_controlled_bodies", "step_bodies", "judge_impacts")


class Stroller(ow.Entity):
    transform = ow.Transform()
    body = Body()
    character = Character()
    health = Health()
    tasks = ow.Tasks()


class Runabout(ow.Entity):
    transform = ow.Transform()
    body = Body(length_m=4.4, width_m=1.8, height_m=1.4, mass_kg=1200, friction=0)


class Stick(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class _CpuStopwatch:
    def __init__(self) -> None:
        self.spent_s: dict[str, list[float]] = defaultdict(list)
        self._last_s = time.process_time()

    def lap(self, label: str) -> None:
        self.spent_s[label.rpartition(" ")[2]].append(time.process_time() - self._last_s)
        self._last_s = time.process_time()


def _city() -> ow.Game:
    """Blocks on rolling land, with trees behind them and a road every 32 m."""
    trees = np.random.default_rng(1).uniform(0, _SIZE_M, (20_000, 2))
    land = sketch(
        _SIZE_M,
        height=lambda x, y: 10 + 3 * np.sin(x / 40) * np.cos(y / 50),
        top=lambda x, y: 10.0 * ((x % 32 > 16) & (y % 32 > 20)),
        props=[("tree", x, y) for x, y in trees if y % 32 > 14],
    )
    game = ow.Game("city", entities=[Runabout, Stroller], input=Stick, size_m=_SIZE_M, view_m=10)
    for kit in (Terrain(land), Props(), Physics()):
        game.use(kit)

    @game.system(ow.Phase.PRE_PHYSICS)
    def cruise(world: ow.World, dt_s: float) -> None:
        body = world.owned(Runabout).body
        body.vx, body.vy, body.spin = 14, 0, 0

    return game


def physics(seconds: float) -> Iterator[Result]:
    """Physics for 200 players, 3,000 walkers and 500 cars."""
    sim = ow.Simulation(_city(), seed=1)
    world, rng = sim.world, np.random.default_rng(2)
    world.spawn_many(Runabout, at=[(10 + n // 32 * 50, n % 32 * 32 + 5) for n in range(500)])
    places: Any = rng.integers(0, 32, (3200, 2)) * 32 + rng.uniform((0, 8), (32, 19), (3200, 2))
    for walker in world.spawn_many(Stroller, at=places[200:]):
        walker.tasks.start(ow.GoTo(tuple(rng.uniform(0, _SIZE_M, 2))))
    for n in range(200):
        client = sim.join(f"bot-{n}")
        world.spawn(Stroller, at=tuple(places[n]), controller=client.session)
        client.set_input(x=np.cos(n), y=np.sin(n))
    sim.run(seconds=1)
    stopwatch = _CpuStopwatch()
    vars(world._engine.around.stopwatch)["lap"] = stopwatch.lap
    with uncollected():
        sim.run(seconds=_TICKS / world.tick_hz)
    ticks_ms = 1000 * np.sum([stopwatch.spent_s[name] for name in _SYSTEMS], axis=0)
    yield Result(
        "physics a tick: 200 players, 3,000 walkers, 500 cars",
        f"{ticks_ms.mean():.2f} ms of CPU, {ticks_ms.max():.2f} at worst",
        f"at most {_BUDGET_MS} ms",
        bool(ticks_ms.mean() <= _BUDGET_MS),
    )
