"""Hand-offs in `Simulation` under `chaos`: python -m benchmarks.cluster_chaos FIRST_SEED COUNT"""

import logging
import sys
from collections import Counter
from collections.abc import Iterable

from benchmarks import ferry
from overworld.cluster.charter import Terms
from overworld.cluster.simulated import ShardedSimulation
from overworld.trials.sharded_trial import ShardedTrial

_SECONDS = 5
_COUNTED = ("entities_handed_over", "crossings", "errands_sent", "shards_inherited")


class _Brisk(ShardedSimulation):
    """A short lease, so that a few seconds hold several fail-overs."""

    _terms = Terms(lease_s=1.5, checkpoint_s=2, cells_per_side=4)


class _BriskTrial(ShardedTrial):
    _simulation_class = _Brisk


def run_seeds(seeds: Iterable[int]) -> tuple[Counter[str], list[str]]:
    """What happened in all, and each violation."""
    totals, violations = Counter[str](), []
    for seed in seeds:
        shards = 2 + seed % 2
        trial = _BriskTrial(
            ferry.game, seed=seed, faults="chaos", behaviours=[None] * 2, tunables={}, shards=shards
        )
        violations += [f"seed {seed}, {each}" for each in trial.run(_SECONDS).violations]
        simulation = trial._simulation
        totals.update({name: simulation.counters.get(name, 0) for name in _COUNTED}, seeds=1)
        totals["deaths"] += sum(map(trial._checker.has_died, simulation._lives))
    return totals, violations


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    first, count = map(int, sys.argv[1:])
    for start in range(first, first + count, 25):
        totals, violations = run_seeds(range(start, min(start + 25, first + count)))
        print(f"from {start}: {dict(totals)}", *violations, sep="\n", flush=True)
