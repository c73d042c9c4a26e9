"""What emerges in the village, on several seeds, each beside control runs.

python -m benchmarks.emergence --tick-s 6 --jobs 2    # with the game's own ticks
"""

import argparse
import statistics
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor

from benchmarks.results import Result
from benchmarks.village_outcomes import Finding, Study
from benchmarks.village_runs import HOUR_S

SEEDS, RESIDENTS, TICK_S = range(10), 100, 240
_ENOUGH = 0.8


def _findings(study: Study) -> list[Finding]:
    findings = study.findings()
    figures = (f"{it.value:.3g}/{it.control:.3g}{'' if it.holds else ' FAILS'}" for it in findings)
    print(f"seed {study.seed}: {', '.join(figures)}", file=sys.stderr, flush=True)
    return findings


def _results(by_seed: Iterable[list[Finding]]) -> Iterator[Result]:
    for findings in zip(*by_seed, strict=True):
        count = sum(finding.holds for finding in findings)
        value, control = (statistics.median(it[n] for it in findings) for n in (2, 3))
        measured = f"{count} of {len(findings)} seeds; medians {value:.3g} and {control:.3g}"
        yield Result(findings[0].claim, measured, "8 in 10", count >= _ENOUGH * len(findings))


def emergence(_seconds: float) -> Iterator[Result]:
    """What emerges in `village`, on ten seeds beside control runs. It takes 15 minutes."""
    return _results(_findings(Study(seed, TICK_S, RESIDENTS)) for seed in SEEDS)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.emergence",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--tick-s", type=int, default=TICK_S, help="calendar seconds in a tick")
    parser.add_argument("--residents", type=int, default=RESIDENTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS, help="by default, 0 to 9")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at once")
    given = parser.parse_args()
    if given.tick_s < 1 or HOUR_S % given.tick_s:
        parser.error(f"--tick-s must divide {HOUR_S}")
    if given.residents < 3 or given.jobs < 1:
        parser.error("--residents is 3 or more, and --jobs 1 or more")
    studies = [Study(seed, given.tick_s, given.residents) for seed in given.seeds]
    with ProcessPoolExecutor(given.jobs) as pool:
        results = list(_results(pool.map(_findings, studies)))
    print(f"{given.residents} residents, {given.tick_s} calendar seconds a tick\n")
    print(*(result.row() for result in results), sep="\n")
    return 0 if all(result.is_met for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
