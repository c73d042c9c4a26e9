"""A load test's HTML report."""

from overworld.loadtest.page import page
from overworld.loadtest.plots import line_plot
from overworld.loadtest.running import Run
from overworld.loadtest.verdict import LEAST_SNAPSHOT_SHARE
from overworld.loadtest.wording import Figures, headline, tables


def _plots(run: Run) -> str:
    times_s = [moment.at_s for moment in run.timeline]
    warm_s = max((moment.at_s for moment in run.timeline if not moment.is_measured), default=0)
    tick_hz = run.whole.tick_hz

    def plot(title: str, series: dict[str, str], limit: float | None = None) -> str:
        values = {name: [getattr(m, key) for m in run.timeline] for name, key in series.items()}
        return line_plot(title, times_s, values, shaded_until_s=warm_s, limit=limit)

    return "".join(
        [
            plot(
                "Tick time, ms",
                {"p50": "tick_ms_p50", "p99": "tick_ms_p99"},
                1000 / tick_hz if tick_hz else None,
            ),
            plot("CPU, % of a core", {"server": "server_cpu_percent", "bots": "bots_cpu_percent"}),
            plot("Input latency, ms", {"p50": "input_ms_p50", "p99": "input_ms_p99"}),
            plot(
                "Snapshots a second, per bot",
                {"": "snapshots_per_s"},
                LEAST_SNAPSHOT_SHARE * tick_hz,
            ),
            plot("kB a second, per bot", {"": "kb_per_s"}),
            plot("Players", {"": "players"}),
            plot("Server memory, MB", {"": "server_rss_mb"}),
        ]
    )


def html_report(run: Run, figures: Figures) -> str:
    return page(
        headline(figures),
        "load test",
        is_good=figures["held"],
        faults=figures["faults"],
        notes=figures["notes"],
        tables=tables(figures),
        plots=_plots(run),
        footnote="The shaded part of a plot is joining and warm-up, which is not measured.",
    )
