"""What the minds kit costs."""

import gc
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import overworld as ow
from benchmarks.results import Result
from overworld.games import village
from overworld.games.village.plan import GREENS, MIDDLE, PLACES
from overworld.kits.minds import Minds

HOUR_S = 3600


def _timed(function: Callable[..., None], spent_ms: list[float]) -> Callable[..., None]:
    def run(*arguments: object) -> None:
        started_s = time.thread_time()
        function(*arguments)
        spent_ms.append(1000 * (time.thread_time() - started_s))

    return run


def _thousand(players: int, ticks: int) -> Result:
    """The world's step is timed: every system and task, but not the snapshots."""
    sim = ow.Simulation(village.game, seed=1, tunables={"residents": 1000, "sky_speed": 180})
    sim.run(seconds=60)  # to nine in the morning
    sim.tune({"sky_speed": 60})
    society, engine = Minds.of(sim.world), sim._hosted.engine
    greens = list(GREENS.values())
    for n in range(players):
        client = sim.join(f"bot-{n}")
        avatar: Any = client.session.avatar
        avatar.transform.x, avatar.transform.y = greens[n % len(greens)]
        if n >= len(greens):
            client.set_input(x=0.3 * math.cos(n), y=0.3 * math.sin(n))
    sim.run(seconds=3)
    steps_ms, near = list[float](), []
    vars(engine)["step"] = _timed(engine.step, steps_ms)
    for _ in range(ticks):
        sim.step()
        near.append(int((society._columns.band == 0).sum()))
    mean_ms = statistics.mean(steps_ms)
    return Result(
        f"{len(society):,} minds, {min(near)} or more of them near {players} players",
        f"{mean_ms:.1f} ms a tick without snapshots; p99 {np.percentile(steps_ms, 99):.1f} ms",
        "under 10 ms",
        mean_ms < 10 and min(near) >= 100,
    )


def _recall() -> Result:
    game = ow.Game("recall", size_m=240, tick_hz=1)
    game.use(Minds(1, places=PLACES, memories=20_000))
    sim = ow.Simulation(game, tunables={"sky_speed": 3600})
    society, rng = Minds.of(sim.world), np.random.default_rng(0)
    mind, topics = society[0], [f"topic {n}" for n in range(25)]
    for n in range(10_000):
        text = f"Something about {topics[n % 25]} happened near {MIDDLE}, for time number {n}"
        mind.remember(topics[n % 25], text, feeling=rng.uniform(0.3, 1), person=1000 + n // 25)
    home, episodes = mind.place, society._memories[0].episodes
    sim.run(seconds=14)  # until they are cold
    assert len(episodes) >= 10_000 > 100 * len(episodes.words.warm)
    spent_ms = []
    for n in range(2000):
        person, topic = int(rng.integers(1000, 1400)), topics[n % 25]
        asked = [(person, None, None), (None, home, None), (None, None, topic), (None, home, topic)]
        who, place, about = asked[n % 4]
        episodes._cache.clear()
        started_s = time.thread_time()
        found = mind.recall(person=who, place=place, topic=about)
        spent_ms.append(1000 * (time.thread_time() - started_s))
        assert len(found) == 5
    p50, p99 = np.percentile(spent_ms, [50, 99])
    measured = f"p50 {p50:.2f} ms, p99 {p99:.2f} ms"
    return Result(
        "recall among 10,000 cold memories, uncached", measured, "p99 under 1 ms", p99 < 1
    )


def _size_mb(root: object, shared: object) -> float:
    """All that can be reached from `root`, but for code and what `shared` holds."""
    seen, size, waiting = {id(shared)}, 0, [root]
    while waiting:
        if id(it := waiting.pop()) not in seen and not isinstance(it, type | type(sys) | ow.Entity):
            seen.add(id(it))
            size += sys.getsizeof(it)
            if not callable(it) and not isinstance(it, ow.Session):
                waiting += [it.base] if isinstance(it, np.ndarray) else gc.get_referents(it)
    return size / 1e6


def _memory() -> Result:
    tunables = {"sky_speed": 600, "event": "crime", "event_hours": 200}
    sim = ow.Simulation(village.game, seed=1, tunables=tunables)
    sim.run(seconds=200 * HOUR_S / 600)
    society = Minds.of(sim.world)
    size_mb, episodes = (
        _size_mb(society, sim.world),
        sum(len(it.episodes) for it in society._memories),
    )
    measured = f"{size_mb:.1f} MB, with {episodes:,} episodes"
    return Result("100 minds after 200 hours of crime", measured, "under 50 MB", size_mb < 50)


def _three_days() -> Result:
    started_s = time.process_time()
    ow.Simulation(village.game, seed=1).run(seconds=72 * HOUR_S / 60)
    spent_s = time.process_time() - started_s
    what = "72 hours of `village`, at 6 calendar seconds a tick"
    return Result(what, f"{spent_s:.0f} s", "under 120 s", spent_s < 120)


def minds(_seconds: float) -> Iterator[Result]:
    """1,000 minds' tick, recall, memory, and three days of `village`."""
    yield _thousand(players=3, ticks=600)
    yield _thousand(players=100, ticks=100)
    for measure in (_recall, _memory, _three_days):
        yield measure()
