"""What a run is to do, and how its bots and cores are shared out."""

import math
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from overworld.failure import Failure
from overworld.settings import Settings

VERIFIED_BOTS = 20
_BOTS_PER_PROCESS = 250


@dataclass(frozen=True)
class Plan:
    target: str  # a game, or the URL of a server that is running already
    players: int
    seconds: float
    bots: tuple[tuple[str, float], ...] = ()  # each behaviour with its weight
    bots_game: str | None = None  # the game that the bots load, if any
    settings: Settings = field(default_factory=Settings)
    ramp_s: float = 0.0
    warm_up_s: float = 2.0
    verified_bots: int = VERIFIED_BOTS
    with_map: bool = False
    latency_ms: float = 0.0  # added to each bot's link, each way
    jitter_ms: float = 0.0
    takes_authority: bool = False
    ca_file: Path | None = None

    @property
    def is_remote(self) -> bool:
        return "://" in self.target

    def behaviours(self) -> list[int]:
        """Which of `bots` each player runs."""
        return mix_of([weight for _, weight in self.bots], self.players)

    def share_cores(self) -> tuple[list[int], list[list[int]]]:
        """The server's core, and the cores of each bot process. An empty list means any."""
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        spare = max((len(cores) or os.cpu_count() or 1) - 1, 1)
        processes = min(spare, math.ceil(self.players / _BOTS_PER_PROCESS))
        if len(cores) < 2 or self.is_remote:
            return [], [[]] * processes
        return cores[-1:], [cores[:-1]] * processes


def mix_of(weights: list[float], players: int) -> list[int]:
    """An index into `weights` for each player. Any stretch of players has about the same mix.

    Each gets one player before any gets two, so that no bot goes untried for being rare.
    """
    weights = weights or [1.0]
    if 0 < players < len(weights):
        raise Failure(f"{len(weights)} kinds of bot need at least {len(weights)} players")
    given = [0] * len(weights)
    chosen = []
    for _ in range(players):
        index = min(range(len(weights)), key=lambda n: given[n] and (given[n] + 0.5) / weights[n])
        given[index] += 1
        chosen.append(index)
    return chosen


def weighted(spec: str) -> tuple[str, float]:
    """Read FILE[:WEIGHT]."""
    source, _, last = spec.rpartition(":")
    try:
        weight = float(last) if source else None
    except ValueError:
        weight = None
    if weight is not None and not 0 < weight < math.inf:
        raise Failure(f"--bot {spec}: a weight is a number above 0")
    return (spec, 1.0) if weight is None else (source, weight)
