"""Hand-offs in `Simulation` under `chaos`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

from benchmarks.cluster import ferry
from benchmarks.results import Result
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


def cluster_chaos(seconds: float) -> Iterator[Result]:
    """1,000 seeds of hand-offs in `Simulation` under `chaos`."""
    logging.disable(logging.WARNING)  # deaths and lost links are the point
    try:
        totals, violations = run_seeds(range(round(100 * seconds)))
    finally:
        logging.disable(logging.NOTSET)
    yield Result(
        f"{totals['seeds']:,} seeds of `chaos` on 2 and 3 simulated shards",
        f"{len(violations)} violations in {totals['entities_handed_over']:,} hand-offs, "
        f"{totals['crossings']:,} of them of players, and {totals['deaths']:,} deaths of shards"
        + "".join(f"; {each}" for each in violations[:3]),
        "none",
        not violations,
    )
