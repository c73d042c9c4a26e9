"""A simulated run's HTML report."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from overworld.loadtest.page import page
from overworld.loadtest.plots import line_plot
from overworld.loadtest.wording import Table
from overworld.trials.trial import Outcome, Timeline

_MOST_PLOTS = 100


def _numbers(metrics: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    """A metric that is a dict has a plot for each of its numbers."""
    for name, value in metrics.items():
        if isinstance(value, Mapping):
            yield from _numbers({f"{name}: {key}": each for key, each in value.items()})
        elif isinstance(value, int | float) and math.isfinite(value):
            yield name, value


def html_report(outcome: Outcome, timeline: Timeline, command: str) -> str:
    samples = [dict(_numbers(metrics)) for metrics in timeline.values()]
    names = list(dict.fromkeys(name for sample in samples for name in sample))[:_MOST_PLOTS]
    plots = (line_plot(n, list(timeline), {"": [it.get(n) for it in samples]}) for n in names)
    facts = ("seed", "ticks", "migrations", "resumes", "state_hash")
    count = len(outcome.violations)
    return page(
        f"Seed {outcome.seed}: {count or 'no'} violation{'s' * (count != 1)}",
        "simulation",
        is_good=not count,
        faults=outcome.violations,
        notes=[command],
        tables=[
            Table("Run", [], [[name, str(getattr(outcome, name))[:16]] for name in facts]),
            Table("Metrics at the end", [], [[n, str(it)] for n, it in outcome.metrics.items()]),
        ],
        plots="".join(plots),
        footnote="Plots are against virtual time." if names else "The game has no metric to plot.",
    )
