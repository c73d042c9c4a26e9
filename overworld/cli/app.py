"""The commands and their options."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from overworld.cli.baking import bake
from overworld.cli.cluster_flags import cluster, shard
from overworld.cli.load_flags import bots, loadtest
from overworld.cli.parameters import (
    MAX_PLAYERS,
    MAX_SHARDS,
    AsJson,
    Bots,
    GameSpec,
    Sets,
    seconds_option,
)
from overworld.cli.replay_app import replay_app
from overworld.cli.saves import saves
from overworld.cli.serve_flags import serve
from overworld.cli.tokens import token
from overworld.failure import Failure

app = typer.Typer(
    help="Host a multiplayer game, fill it with bots, and find out how much load it holds.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.add_typer(replay_app, name="replay")


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The folder to write it in, or a path.")],
) -> None:
    """Write a small game to start from, with a bot, a test and a README."""
    from overworld.starter.writing import write_starter

    print(write_starter(name))


def simulate(
    game: GameSpec,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same run.")] = 0,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Try this many, from --seed.")] = 1,
    players: Annotated[int, Option(min=0, max=MAX_PLAYERS, metavar="N", help="How many.")] = 4,
    seconds: Annotated[float, seconds_option("How long to play, in virtual time.")] = 20,
    faults: Annotated[
        Literal["none", "mobile", "chaos"], Option(help="What the network does.")
    ] = "none",
    shards: Annotated[
        int | None,
        Option(min=1, max=MAX_SHARDS, metavar="N", help="Run it on a cluster of this many."),
    ] = None,
    bot: Bots = None,
    sets: Sets = None,
    report: Annotated[
        Path | None, Option(metavar="F", help="Write an HTML report, with the metrics over time.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play a game in virtual time under network faults, and check what must always hold."""
    from overworld.cli.simulating import Request, run_simulate

    request = Request(game, players, seconds, faults, bot or [], sets or [], shards)
    raise typer.Exit(
        run_simulate(request, range(seed, seed + seeds), report=report, as_json=as_json)
    )


def demo(
    game: GameSpec = "town",
    seconds: Annotated[
        float | None, seconds_option("By default until Ctrl-C, or 20 with no terminal.")
    ] = None,
    players: Annotated[int, Option(min=1, max=MAX_PLAYERS, metavar="N", help="How many.")] = 40,
    as_json: AsJson = False,
) -> None:
    """Fill a game with bots, watch it, and play it in a browser."""
    from overworld.cli.demo import run_demo

    raise typer.Exit(run_demo(game, players, seconds, as_json=as_json))


for command in (new, serve, cluster, shard, bots, loadtest, simulate, demo, bake, token, saves):
    app.command()(command)


def main() -> None:
    atexit.register(gc.freeze)  # or the exit spends 0.2 s collecting what the system will free
    try:
        app(prog_name="overworld")
    except Failure as failure:
        print(f"Error: {failure}", file=sys.stderr)
        sys.exit(failure.status)
