"""One load on any of the three servers, measured and judged by the same code."""

import functools
import time
from dataclasses import dataclass, field, replace
from typing import Any

from benchmarks import on_node
from benchmarks.bare import host_bare
from benchmarks.observers import Rush
from client_sdk.bots.swarm import Swarm
from overworld.failure import Failure
from overworld.loadtest.bot_side import drive_bots
from overworld.loadtest.child import Work
from overworld.loadtest.plan import Plan
from overworld.loadtest.running import Run, Step, run_load
from overworld.loadtest.server_side import host_game
from overworld.loadtest.verdict import figures

_FRAME_HEADER_BYTES = 4
_MOST_JOINING_S = 20.0


@dataclass(frozen=True)
class Outcome:
    """Of one run. One that did not finish has no figures, and `fault` says why."""

    fault: str = ""  # why it was not held
    figures: dict[str, Any] = field(default_factory=dict)
    worst: dict[str, float] = field(default_factory=dict)  # while it was measured
    worst_ever: dict[str, float] = field(default_factory=dict)

    @property
    def is_held(self) -> bool:
        return not self.fault

    @property
    def cpu_ms(self) -> float:
        return float(self.figures.get("server_cpu_ms_per_tick") or "nan")

    @property
    def kb_per_s(self) -> float:
        return float(self.figures.get("bytes_per_s") or "nan") / 1000

    @property
    def message_bytes(self) -> int:
        snapshots = self.figures.get("snapshots_per_s")
        return round(self.figures["bytes_per_s"] / snapshots) if snapshots else 0

    def __str__(self) -> str:
        if not self.figures.get("server_cpu_ms_per_tick"):
            return self.fault
        verdict = "held" if self.is_held else f"not held ({self.fault})"
        saturated = "; load generator saturated" if self.figures["generator_saturated"] else ""
        return f"{verdict}; {self.cpu_ms:.1f} ms; {self.kb_per_s:.1f} kB/s{saturated}"


def _run(plan: Plan, host: Work, bots: Work) -> Outcome:
    give_up_at_s = None

    def stay_bounded(run: Run) -> None:
        nonlocal give_up_at_s
        if run.step is Step.JOINING and run.is_joining:
            give_up_at_s = give_up_at_s or time.perf_counter() + _MOST_JOINING_S
            if time.perf_counter() > give_up_at_s:
                raise Failure(f"only {run.playing:,} had joined after {_MOST_JOINING_S:g} s")

    try:
        run = run_load(plan, stay_bounded, host=host, bots=bots)
    except Failure as failure:
        return Outcome(f"not held ({failure})")
    found = figures(run)
    return Outcome(next(iter(found["faults"]), ""), found, run.bots.worst, run.whole.worst)


def _our_bots(plan: Plan, is_rush: bool, kind: type[Swarm] = Swarm) -> Work:
    return functools.partial(
        drive_bots, kind=functools.partial(Rush, plan.players) if is_rush else kind
    )


def overworld(plan: Plan, *, is_rush: bool = False, swarm: type[Swarm] = Swarm) -> Outcome:
    return _run(plan, host_game, _our_bots(plan, is_rush, swarm))


def bare(plan: Plan, like: Outcome, *, is_rush: bool = False) -> Outcome:
    """With messages as large as they were in the run `like`."""
    if not like.message_bytes:
        return Outcome("not run: there is no size of message to copy")
    host = functools.partial(host_bare, like.message_bytes - _FRAME_HEADER_BYTES)
    return _run(replace(plan, verified_bots=0), host, _our_bots(plan, is_rush))


def colyseus(plan: Plan, *, is_rush: bool = False) -> Outcome:
    if (reason := on_node.why_unavailable()) is not None:
        return Outcome(f"not run: {reason}")
    bots = functools.partial(on_node.drive_colyseus_bots, is_rush=is_rush)
    return _run(plan, on_node.host_colyseus, bots)
