"""The HTML report: one file that loads nothing else."""

import os
import platform
import time
from html import escape
from importlib import resources

from overworld.loadtest.plots import line_plot
from overworld.loadtest.running import Run
from overworld.loadtest.verdict import LEAST_SNAPSHOT_SHARE
from overworld.loadtest.wording import Figures, Table, headline, tables


def _table(table: Table) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in table.columns)
    rows = [head, *("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table.rows)]
    body = "".join(f"<tr>{row}</tr>" for row in rows if row)
    kind = "numbers" if table.has_numbers else "words"
    return f'<section><h2>{escape(table.title)}</h2><table class="{kind}">{body}</table></section>'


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
    title = escape(headline(figures))
    faults = "".join(f"<li>{escape(fault)}</li>" for fault in figures["faults"])
    notes = "".join(f"<p>{escape(note)}</p>" for note in figures["notes"])
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    context = (
        f"{time.strftime('%Y-%m-%d %H:%M %Z')} · Python {platform.python_version()} · {machine}"
    )
    style = resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
<header class="{"held" if figures["held"] else "failed"}">
<h1>{title}</h1>
{f"<ul>{faults}</ul>" if faults else ""}{notes}
<p class="dim">Overworld load test · {escape(context)}</p>
</header>
<div class="cards">{"".join(map(_table, tables(figures)))}</div>
<div class="cards">{_plots(run)}</div>
<p class="dim">The shaded part of a plot is joining and warm-up, which is not measured.</p>
</html>
"""
