"""The largest load that a server holds, in few runs: each run's CPU says what to try next."""

import math
import sys
from collections.abc import Callable

from benchmarks.contenders import Outcome

_TICK_MS = 50
_AIM = 0.8  # of a core; a server that is busier than this seldom keeps its p99 tick
_CLOSE_ENOUGH = 1.05
_STEP_DOWN = 0.87


def _share_of_a_core(outcome: Outcome) -> float:
    """That of the server or of its bots, whichever is more."""
    if math.isnan(outcome.cpu_ms):
        return math.inf
    return float(max(outcome.cpu_ms / _TICK_MS, outcome.figures["bots_cpu_share"]))


def largest_of(tried: dict[int, Outcome]) -> int:
    return max((players for players, outcome in tried.items() if outcome.is_held), default=0)


def search(first: int, most: int, run: Callable[[int], Outcome]) -> dict[int, Outcome]:
    """Every load that was tried, until one is held and another within 5% of it is not."""
    tried: dict[int, Outcome] = {}
    players, failed, has_retried = first, most + 1, False
    while True:
        outcome = tried[players] = run(players)
        print(f"{players:,} players: {outcome}", file=sys.stderr, flush=True)
        share = _share_of_a_core(outcome)
        if not outcome.is_held and share < _AIM and not has_retried:
            has_retried = True  # it had room, so one hiccup of the machine is forgiven
            continue
        failed, held = failed if outcome.is_held else players, largest_of(tried)
        least = max(int(held * _CLOSE_ENOUGH), held + 1)
        if failed <= least or outcome.fault.startswith("not run"):
            return tried
        if failed > most:
            players = min(max(int(held * min(_AIM / share, 2)), least), most)
        elif outcome.is_held or not held:
            players = (held + failed) // 2
        else:
            players = max((held + failed) // 2, int(failed * _STEP_DOWN))
