"""What sharding costs: the CPU of all of a cluster's processes, against that of `serve`."""

import asyncio
import contextlib
import json
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from benchmarks.cluster.fleet import needs_nats, ready_line, started
from benchmarks.results import Result
from overworld.loadtest.plan import Plan
from overworld.loadtest.running import Run, Step, run_load
from overworld.loadtest.verdict import figures

# By players, the counts of shards. Four with 2,000 players would need more than two cores.
_SHARDS = {1000: (1, 2, 4), 2000: (1, 2)}


class Cost(NamedTuple):
    """In µs for each player and tick."""

    whole: float
    nats: float
    faults: list[str]


def _cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def measure(shards: int | None, players: int, seconds: float) -> Cost:
    """With None, `overworld serve`."""
    words = ("serve", "roam") if shards is None else ("cluster", "roam", "--shards", shards)
    options = "--port", 0, "--seed", 1, "--json", "--log-level", "warning"
    readings: list[tuple[float, float, float]] = []
    with asyncio.Runner() as runner:
        stack = contextlib.AsyncExitStack()
        try:
            server = runner.run(stack.enter_async_context(started(*words, *options)))
            url = json.loads(runner.run(ready_line(server)))["url"]
            family = [psutil.Process(server.pid), *psutil.Process(server.pid).children()]
            nats = [each for each in family if each.name() == "nats-server"]

            def note(run: Run) -> None:
                if run.step is not Step.MEASURING:
                    readings.clear()
                spent_s = (sum(map(_cpu_s, each)) for each in (family, nats))
                readings.append((time.perf_counter(), next(spent_s), next(spent_s)))

            # Joins go to one shard, and each player then crosses to where they were spawned.
            found = figures(run_load(Plan(url, players, seconds, ramp_s=10, warm_up_s=5), note))
            server.terminate()
            runner.run(server.wait())
        finally:
            runner.run(stack.aclose())
    wall_s, whole_s, nats_s = (b - a for a, b in zip(readings[0], readings[-1], strict=True))
    scale = 1e6 / (wall_s * found["snapshots_per_s"] * players)
    return Cost(whole_s * scale, nats_s * scale, found["faults"])


@needs_nats
def cluster_cpu(seconds: float) -> Iterator[Result]:
    """`roam` with 1,000 and 2,000 players: the CPU under `serve`, and on 1, 2 and 4 shards."""
    for players, counts in _SHARDS.items():
        first, *costs, last = (measure(n, players, seconds) for n in (None, *counts, None))
        base = (first.whole + last.whole) / 2
        yield Result(
            f"`roam`, {players:,} players, under `serve`",
            f"CPU {base:.1f} µs a player a tick ({first.whole:.1f} before the next rows, "
            f"{last.whole:.1f} after){_trouble(first.faults + last.faults)}",
        )
        for shards, cost in zip(counts, costs, strict=True):
            share = cost.whole / base - 1
            yield Result(
                f"the same on {shards} shard{'s' * (shards > 1)}",
                f"CPU {cost.whole:.1f} µs, of which NATS {cost.nats:.1f}; {share:+.0%}"
                + _trouble(cost.faults),
                "under 25% more",
                share < 0.25 and not cost.faults,
            )
        cores = 100_000 * costs[-1].whole * 20 / 1e6
        yield Result("100,000 players at that cost: a projection", f"{cores:.0f} cores of CPU")


def _trouble(faults: list[str]) -> str:
    return f"; not held ({faults[0]})" if faults else ""
