"""Benchmarks with real links: the server on one core, and the bots on another."""

import dataclasses
import statistics
from collections.abc import Iterator
from typing import Any

from benchmarks.results import Result
from overworld.loadtest.plan import Plan
from overworld.loadtest.running import run_load
from overworld.loadtest.verdict import figures
from overworld.settings import Settings

_ROUNDS = 3


def plan_of(game: str, players: int, seconds: float, budget: float | None = None) -> Plan:
    settings = Settings(port=0, seed=1, budget_bytes_per_s=budget)
    return Plan(game, players, seconds, settings=settings)


def measure(plan: Plan) -> dict[str, Any]:
    return figures(run_load(plan, lambda _: None))


def held(what: str, found: dict[str, Any], target: str = "held") -> Result:
    verdict = "held" if found["held"] else f"not held ({'; '.join(found['faults'])})"
    ticks = f"tick {found['tick_ms_p50']:.1f} ms p50, {found['tick_ms_p99']:.1f} ms p99"
    cpu = f"CPU {found['server_cpu_ms_per_tick']:.1f} ms a tick"
    saturated = "; the load generator was saturated" if found["generator_saturated"] else ""
    return Result(what, f"{verdict}; {ticks}; {cpu}{saturated}", target, found["held"])


def _traffic(found: dict[str, Any]) -> Result:
    kb_per_s = found["bytes_per_s"] / 1000
    return Result("its traffic to each client", f"{kb_per_s:.1f} kB/s", "8 or less", kb_per_s <= 8)


def thousand(seconds: float) -> Iterator[Result]:
    """`roam` with 1,000 players and 10,000 creatures."""
    found = measure(plan_of("roam", 1000, 3 * seconds))
    yield held("`roam`, 1,000 players", found)
    yield _traffic(found)
    rss_mb = found["server_rss_mb"]
    yield Result("its memory", f"{rss_mb:.0f} MB", "500 or less", rss_mb <= 500)


def tasks(seconds: float) -> Iterator[Result]:
    """`roam` with 1,000 players, in turns with and without a sleeping task on each creature."""
    plans = [plan_of(game, 1000, seconds) for game in ("roam", "benchmarks.sleepers:game")]
    # Every task starts in the first tick, so it takes a while for their wakes to even out.
    plans = [dataclasses.replace(plan, warm_up_s=10) for plan in plans]
    rounds = [[measure(plan) for plan in plans] for _ in range(_ROUNDS)]
    key = "server_cpu_ms_per_tick"
    shares = sorted(with_tasks[key] / plain[key] - 1 for plain, with_tasks in rounds)
    share, found = statistics.median(shares), rounds[-1][1]
    yield held("`roam`, 1,000 players, with 10,000 tasks", found)
    yield _traffic(found)
    yield Result(
        "what the tasks add to its CPU",
        f"{share:.0%} ({shares[0]:.0%} to {shares[-1]:.0%} in {_ROUNDS} rounds)",
        "under 10%",
        share < 0.1,
    )
