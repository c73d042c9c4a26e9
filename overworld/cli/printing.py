"""A run on the terminal: progress on standard error, and the result on standard output."""

import json
import math

from rich import box
from rich.console import Console
from rich.live import Live
from rich.table import Table as RichTable
from rich.text import Text

from overworld.loadtest.running import Run, Step
from overworld.loadtest.wording import Figures, Table, number, tables

_PLAIN_EVERY_S = 5


def console(*, stderr: bool = False) -> Console:
    # With markup and emoji codes off, a game's or a command's name stays text.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def status_line(run: Run) -> str:
    if run.step is Step.STARTING:
        return "starting (the very first run also compiles kernels, for up to a few minutes)"
    now = run.timeline[-1]
    parts = [run.step.value, f"{now.players:,} of {run.plan.players:,} players"]
    if run.step is Step.MEASURING:
        end = f" of {run.plan.seconds:g}" if run.plan.seconds < math.inf else ""
        parts[0] += f" {run.measured_s:.0f}{end} s"
    if now.tick_ms_p99 is not None:
        parts.append(f"p99 tick {number(now.tick_ms_p99)} ms")
    if now.kb_per_s:
        parts.append(f"{number(now.kb_per_s)} kB/s each")
    return ", ".join(parts)


class Progress:
    """One line that updates on a terminal, and a new line now and then anywhere else."""

    def __init__(self) -> None:
        self._console = console(stderr=True)
        self._live = Live(
            console=self._console, transient=True, auto_refresh=False, redirect_stdout=False
        )
        self._said: object = None

    def __enter__(self) -> "Progress":
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._live.stop()

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)

    def show(self, run: Run) -> None:
        if self._console.is_terminal:
            self._live.update(Text(status_line(run)), refresh=True)
        elif (news := (run.step, run.measured_s // _PLAIN_EVERY_S)) != self._said:
            self._said = news
            self.say(status_line(run))


def rich_table(table: Table) -> RichTable:
    shown = RichTable(
        *table.columns,
        box=box.SIMPLE_HEAD,
        show_header=bool(table.columns),
        show_edge=False,
        header_style="dim",
    )
    for row in table.rows:
        shown.add_row(*map(Text, row))
    for column in shown.columns[1:] if table.has_numbers else ():
        column.justify = "right"
    return shown


def print_result(figures: Figures, headline: str, *, as_json: bool) -> None:
    """The verdict comes last, where the eye is when a command ends."""
    if as_json:
        print(json.dumps(figures))
        return
    out = console()
    for table in tables(figures):
        out.print(f"\n{table.title}", style="bold")
        out.print(rich_table(table))
    out.print()
    for note in figures.get("notes", ()):
        out.print(note, soft_wrap=True)
    out.print(headline, style="bold red" if figures["faults"] else "bold green", soft_wrap=True)
    for fault in figures["faults"]:
        out.print(f"  - {fault}", soft_wrap=True)
