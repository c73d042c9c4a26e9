"""The options that several commands share."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

MAX_PLAYERS = 100_000
MAX_SHARDS = 62  # the cluster's own limit, which `--help` has no time to import
MAX_SECONDS = 7 * 24 * 3600
MAX_DELAY_MS = 2000


def _a_number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # which passes any check of a range
        raise typer.BadParameter("nan is not a number")
    return value


def seconds_option(
    text: str, least: float = 1, most: float = MAX_SECONDS
) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(
        min=least, max=most, metavar="S", callback=_a_number, help=text
    )
    return option


def _milliseconds(text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(
        min=0, max=MAX_DELAY_MS, metavar="MS", callback=_a_number, help=text
    )
    return option


GAME_HELP = (
    "A built-in game (roam, crowd, herd, town, village), a .py file that defines `game`, "
    "or module:attribute."
)
GameSpec = Annotated[str, Argument(metavar="GAME", help=GAME_HELP)]
Host = Annotated[str | None, Option(metavar="H", help="[default: 127.0.0.1]")]
Port = Annotated[int | None, Option(metavar="P", help="0 picks one. [default: 7777]")]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set a tunable.")]
LimitPairs = Annotated[
    list[str] | None, Option("--limit", metavar="KEY=VALUE", help="Set a limit.")
]
Config = Annotated[
    Path | None, Option(metavar="F", envvar="OVERWORLD_CONFIG", help="A TOML file of settings.")
]
Worlds = Annotated[str | None, Option(metavar="N|A,B", help="How many worlds, or their names.")]
Seed = Annotated[int | None, Option(metavar="N", help="The seed; by default one is drawn.")]
Budget = Annotated[
    float | None, Option(metavar="N", help="What each client may be sent; inf lifts the budget.")
]
Bots = Annotated[
    list[str] | None,
    Option(
        "--bot",
        metavar="FILE[:WEIGHT]",
        help="A file with `async def bot(client)`, or `wander`, the default. Repeat it for a mix.",
    ),
]
Ramp = Annotated[float, seconds_option("Spread the joins over this long.", 0)]
Latency = Annotated[float, _milliseconds("Delay each bot's link by this much, each way.")]
Jitter = Annotated[float, _milliseconds("Delay each message by up to this much more.")]
TakesAuthority = Annotated[
    bool, Option("--takes-authority", help="Let the server lend the bots entities to simulate.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else.")]
