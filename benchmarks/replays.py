"""What recording costs a full server, and how long a seek takes."""

import dataclasses
import math
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import overworld as ow
from benchmarks.on_sockets import measure, plan_of
from benchmarks.results import Result
from overworld.games import roam

_ROUNDS = 3
_RECORDED_S = 600
_WALKERS = 10
_SEEKS = 200


def recording(seconds: float) -> Iterator[Result]:
    """`roam` with 1,000 players, in turns with and without a recording."""
    plain = plan_of("roam", 1000, seconds)
    with tempfile.TemporaryDirectory() as folder:
        settings = plain.settings.model_copy(update={"record": str(Path(folder, "roam.owr"))})
        plans = plain, dataclasses.replace(plain, settings=settings)
        rounds = [[measure(plan) for plan in plans] for _ in range(_ROUNDS)]

    # The recorder is timed within each tick, so the machine's drift cancels out of this ratio.
    parts_ms = [recorded["time_per_tick_ms"] for _, recorded in rounds]
    ticks_ms = [
        sum(list(parts.values())[:-1]) for parts in parts_ms
    ]  # the last is outside the tick
    own_ms = statistics.median(parts["recording"] for parts in parts_ms)
    share = own_ms / (statistics.median(ticks_ms) - own_ms)
    yield Result(
        "`roam`, 1,000 players: what recording adds to the tick",
        f"{own_ms:.2f} ms, {share:.1%}",
        "under 10%",
        share < 0.1,
    )
    key = "server_cpu_ms_per_tick"
    shares = sorted(recorded[key] / without[key] - 1 for without, recorded in rounds)
    share = statistics.median(shares)
    yield Result(
        "and to the CPU, with its writing thread",
        f"{share:.0%} ({shares[0]:.0%} to {shares[-1]:.0%} in {_ROUNDS} rounds)",
        "under 10%",
        share < 0.1,
    )


def seeking(_seconds: float) -> Iterator[Result]:
    """A mirror at random ticks of a ten-minute recording of `roam`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "roam.owr")
        simulation = ow.Simulation(roam.game, seed=1, record=path)
        for index in range(_WALKERS):
            simulation.join(f"bot-{index}").set_input(x=math.cos(index), y=math.sin(index))
        simulation.run(seconds=_RECORDED_S)
        simulation.stop()
        size_mb, seeks_ms = path.stat().st_size / 1e6, []
        with ow.open_replay(path) as replay:
            for tick in random.Random(1).sample(range(replay.last_tick), _SEEKS):
                started_s = time.perf_counter()
                replay.at(tick)
                seeks_ms.append(1000 * (time.perf_counter() - started_s))
    yield Result("ten minutes of `roam`, recorded", f"{size_mb:.0f} MB")
    yield Result(
        "a seek in it",
        f"{statistics.median(seeks_ms):.0f} ms p50, {max(seeks_ms):.0f} ms at worst of {_SEEKS}",
        "under 100 ms",
        max(seeks_ms) < 100,
    )
