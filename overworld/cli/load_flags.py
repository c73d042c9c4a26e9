"""The flags of `overworld bots` and `overworld loadtest`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from overworld.cli import access
from overworld.cli.parameters import (
    GAME_HELP,
    MAX_PLAYERS,
    AsJson,
    Bots,
    Budget,
    Config,
    Jitter,
    Latency,
    LimitPairs,
    Ramp,
    Seed,
    Sets,
    TakesAuthority,
    Worlds,
    seconds_option,
)
from overworld.failure import Failure


def bots(
    url: Annotated[str, Argument(metavar="URL", help="Such as ws://127.0.0.1:7777.")],
    count: Annotated[int, Option(min=1, max=MAX_PLAYERS, metavar="N", help="How many.")] = 10,
    seconds: Annotated[float, seconds_option("How long they play once all have joined.")] = 30,
    bot: Bots = None,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Give the bots this game's classes.")
    ] = None,
    takes_authority: TakesAuthority = False,
    worlds: Worlds = None,
    ramp_s: Ramp = 0,
    latency_ms: Latency = 0,
    jitter_ms: Jitter = 0,
    key_file: access.KeyFile = None,
    ca_file: access.CaFile = None,
    as_json: AsJson = False,
) -> None:
    """Join a running server with headless bots."""
    from overworld.cli.loads import run_bots
    from overworld.cli.options import remote_settings
    from overworld.loadtest.plan import Plan, weighted

    if "://" not in url:
        raise Failure(f"{url!r} is not a server's address; one looks like ws://127.0.0.1:7777")
    if takes_authority and game is None:
        raise Failure("--takes-authority needs --game, since the bots then run the game's code")
    mix = tuple(map(weighted, bot or ()))
    settings = remote_settings(worlds, key_file)
    plan = Plan(url, count, seconds, mix, game, settings, ramp_s, warm_up_s=0, ca_file=ca_file)
    plan = replace(
        plan, latency_ms=latency_ms, jitter_ms=jitter_ms, takes_authority=takes_authority
    )
    raise typer.Exit(run_bots(plan, as_json=as_json))


def loadtest(
    game: Annotated[str, Argument(metavar="GAME", help=f"{GAME_HELP} Or a running server's URL.")],
    players: Annotated[int, Option(min=1, max=MAX_PLAYERS, metavar="N", help="How many.")] = 100,
    seconds: Annotated[float, seconds_option("How long to measure, after a warm-up.")] = 10,
    warm_up_s: Annotated[float, seconds_option("How long to run once all have joined.")] = 2,
    bot: Bots = None,
    worlds: Worlds = None,
    ramp_s: Ramp = 0,
    latency_ms: Latency = 0,
    jitter_ms: Jitter = 0,
    sets: Sets = None,
    config: Config = None,
    seed: Seed = None,
    budget_bytes_per_s: Budget = None,
    limits: LimitPairs = None,
    takes_authority: TakesAuthority = False,
    key_file: access.KeyFile = None,
    ca_file: access.CaFile = None,
    find_max: Annotated[
        bool, Option("--find-max", help="Search for the largest load held, from --players.")
    ] = False,
    report: Annotated[Path | None, Option(metavar="F", help="Write an HTML report.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run a server and bots in separate processes, and say whether the load is held."""
    from overworld.cli.loads import run_loadtest
    from overworld.cli.options import for_a_load_test, remote_settings, settings_from
    from overworld.loadtest.plan import Plan, weighted

    if "://" not in game:
        flags = {
            "host": "127.0.0.1",
            "port": 0,
            "key_file": key_file,
            "worlds": worlds,
            "seed": seed,
            "budget_bytes_per_s": budget_bytes_per_s,
        }
        settings = settings_from(config, flags, sets, limits)
        settings = for_a_load_test(settings, keeps_tls=ca_file is not None)
    elif takes_authority:
        raise Failure("--takes-authority needs the game's code; use `overworld bots --game`")
    elif sets or limits or seed is not None or budget_bytes_per_s is not None:
        raise Failure("a running server has its own settings; give them to `overworld serve`")
    else:
        settings = remote_settings(worlds, key_file)
    mix, bots_game = tuple(map(weighted, bot or ())), game if takes_authority else None
    plan = Plan(
        game, players, seconds, mix, bots_game, settings, ramp_s, warm_up_s, ca_file=ca_file
    )
    plan = replace(
        plan, latency_ms=latency_ms, jitter_ms=jitter_ms, takes_authority=takes_authority
    )
    raise typer.Exit(run_loadtest(plan, find_max=find_max, report=report, as_json=as_json))
