"""`overworld demo`: a load test with a live view."""

import math
import os
import subprocess
import sys
import threading
from collections.abc import Callable

import numpy as np
from rich.console import Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table as Grid
from rich.text import Text

from overworld.cli.printing import Progress, console, print_result, status_line
from overworld.failure import FAILED
from overworld.loadtest.plan import Plan
from overworld.loadtest.running import Run, run_load
from overworld.loadtest.verdict import bot_faults, figures
from overworld.loadtest.wording import headline, number
from overworld.settings import Settings
from replication.jit import Array

_SECONDS_WITH_NO_TERMINAL = 20
_REFRESH_S = 0.25
_SIDE_COLUMNS = 38
_BARS = "▁▂▃▄▅▆▇█"
_BRAILLE = 0x2800
_DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # by row, then column, of a character


def run_demo(game: str, players: int, seconds: float | None, *, as_json: bool) -> int:
    out = console()
    is_live = out.is_terminal and not as_json
    seconds = seconds or (math.inf if is_live else _SECONDS_WITH_NO_TERMINAL)
    plan = Plan(game, players, seconds, settings=Settings(port=0), ramp_s=2, with_map=is_live)
    if is_live:
        with Live(console=out, screen=True, auto_refresh=False) as live:
            show = _announcing(lambda run: live.update(_view(run, *out.size), refresh=True), _open)
            run = run_load(plan, show, every_s=_REFRESH_S)
        run.was_interrupted = False  # Ctrl-C is how a demo is meant to end
    else:
        with Progress() as progress:
            show = _announcing(progress.show, lambda page: progress.say(f"Play at {page}"))
            run = run_load(plan, show)
    found = figures(run)
    print_result(found, headline(found), as_json=as_json)
    return FAILED if any(bot_faults(run)) else 0  # a slow machine is no failure of the demo


def _page_of(run: Run) -> str:
    return run.url.replace("ws://", "http://", 1)


def _announcing(
    show: Callable[[Run], None], announce: Callable[[str], None]
) -> Callable[[Run], None]:
    """Like `show`, but `announce` is given the viewer's address once there is one."""
    is_announced = False

    def show_and_announce(run: Run) -> None:
        nonlocal is_announced
        if run.url and not is_announced:
            is_announced = True
            announce(_page_of(run))
        show(run)

    return show_and_announce


def _open(page: str) -> None:
    """With no display, `webbrowser` would start a text browser, which cannot show the viewer."""
    if sys.platform in ("darwin", "win32"):
        has_display = "SSH_CONNECTION" not in os.environ
    else:
        has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if has_display:
        # Apart from this terminal, so that the browser neither writes on it nor gets its Ctrl-C.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        threading.Thread(
            target=subprocess.run,
            args=([sys.executable, "-m", "webbrowser", "-t", page],),
            kwargs={**quiet, "start_new_session": True},
            daemon=True,
        ).start()


def _view(run: Run, width: int, height: int) -> RenderableType:
    places = run.latest_server.places if run.latest_server else None
    if places is None:
        return Text(status_line(run))
    rows = max(4, min(height - 3, (width - _SIDE_COLUMNS - 4) // 2))
    world = Panel(
        _map(places, 2 * rows, rows),
        title=Text(run.plan.target),
        subtitle=Text.assemble(
            ("players", "bold bright_yellow"), ", ", ("some of the rest", "green")
        ),
        padding=0,
        expand=False,
        border_style="dim",
    )
    view = Grid.grid(padding=(0, 2))
    view.add_row(world, _figures(run))
    return view


def _map(places: Array, columns: int, rows: int) -> Text:
    """Each character is a braille cell of 2 × 4 dots. One with a player in it shows only those."""
    x = np.clip(places[:, 0] * 2 * columns, 0, 2 * columns - 1).astype(int)
    y = np.clip((1 - places[:, 1]) * 4 * rows, 0, 4 * rows - 1).astype(int)
    dots = np.zeros((2, rows, columns), int)
    np.bitwise_or.at(dots, (places[:, 2].astype(int), y // 4, x // 2), _DOT_BITS[y % 4, x % 2])
    text = Text(no_wrap=True)
    for creatures, players in zip(*dots.tolist(), strict=True):
        for creature, player in zip(creatures, players, strict=True):
            style = "bold bright_yellow" if player else "dim green"
            text.append(chr(_BRAILLE + (player or creature)), style)
        text.append("\n")
    text.rstrip()
    return text


def _figures(run: Run) -> RenderableType:
    assert run.latest_server is not None
    now, counts, recent = run.timeline[-1], run.whole.counts, list(run.timeline)[-30:]
    rows = Grid.grid(padding=(0, 2))
    for label, value in {
        "Players": f"{now.players:,}",
        "Entities": f"{run.latest_server.entities:,}",
        "Tick": f"{number(now.tick_ms_p50)} ms",
        "Server CPU": f"{number(now.server_cpu_percent, 0)}% of a core",
        "Server memory": f"{number(now.server_rss_mb, 0)} MB",
        "Each player gets": f"{number(now.kb_per_s)} kB/s",
        "Input latency": f"{number(now.input_ms_p50, 0)} ms",
        "Mirrors checked": f"{counts['audits']:,}",
        "Mismatches": f"{counts['mismatches']:,}",
    }.items():
        rows.add_row(Text(label, "dim"), Text(value, "bold"))
    shares = [min((moment.server_cpu_percent or 0) / 100, 0.999) for moment in recent]
    return Group(
        Text(f"\nOverworld, {run.step.value}\n", "bold"),
        rows,
        Text("\nServer CPU, 0 to 100%", "dim"),
        Text("".join(_BARS[int(share * len(_BARS))] for share in shares), "cyan"),
        Text("\nPlay in a browser:", "dim"),
        Text(_page_of(run), "bold cyan"),
        Text("\nAdd bots from another terminal:", "dim"),
        Text(f"overworld bots {run.url}"),
        Text("\nCtrl-C stops, and sums up.", "dim"),
    )
