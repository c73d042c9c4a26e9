"""The commands and their options."""

import functools
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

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
from overworld.cli.replay_app import replay_app
from overworld.cli.saves import saves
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


@app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="The folder to write it in, or a path.")],
) -> None:
    """Write a small game to start from, with a bot, a test and a README."""
    from overworld.starter.writing import write_starter

    print(write_starter(name))


@app.command()
def serve(
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    host: Annotated[str | None, Option(metavar="H", help="[default: 127.0.0.1]")] = None,
    port: Annotated[int | None, Option(metavar="P", help="0 picks one. [default: 7777]")] = None,
    sets: Sets = None,
    config: Config = None,
    worlds: Worlds = None,
    seed: Seed = None,
    budget_bytes_per_s: Budget = None,
    limits: LimitPairs = None,
    log_level: Annotated[
        str | None, Option(metavar="L", help="debug, info, warning or error.")
    ] = None,
    log_format: Annotated[str | None, Option(metavar="[text|json]", help="[default: text]")] = None,
    admin_port: Annotated[
        int | None,
        Option(metavar="P", help="Serve metrics, the API and the inspector on loopback."),
    ] = None,
    admin_token_file: Annotated[
        str | None, Option(metavar="F", help="Holds the admin token. It is made if it is missing.")
    ] = None,
    tunables_file: Annotated[
        str | None, Option(metavar="F", help="A TOML file of tunables, read again at each edit.")
    ] = None,
    crash_dir: Annotated[str | None, Option(metavar="D", help="Where crash reports go.")] = None,
    pace: Annotated[
        str | None,
        Option(metavar="[realtime|lockstep]", help="Tick by the clock, or when all have acted."),
    ] = None,
    lockstep_deadline_s: Annotated[
        float | None, Option(metavar="S", help="How long a lockstep tick waits for a player.")
    ] = None,
    save: Annotated[
        str | None, Option(metavar="F", help="Keep the worlds in this file, and start from it.")
    ] = None,
    save_every_s: Annotated[float | None, Option(metavar="S", help="[default: 30]")] = None,
    saves_kept: Annotated[int | None, Option(metavar="N", help="[default: 3]")] = None,
    key_file: access.KeyFile = None,
    allow_guests: access.AllowGuests = None,
    second_login: access.SecondLogin = None,
    tls_cert_file: access.TlsCertFile = None,
    tls_key_file: access.TlsKeyFile = None,
    origins: access.Origins = None,
    trusted_proxies: access.TrustedProxies = None,
    bans_file: access.BansFile = None,
    cheat_action: access.CheatAction = None,
    cheat_log_file: access.CheatLogFile = None,
    record: Annotated[
        str | None, Option(metavar="F", help="Record to a file; with {world} in it, every world.")
    ] = None,
    record_private: Annotated[
        bool, Option("--record-private", help="Record private nodes and hidden entities too.")
    ] = False,
    reload: Annotated[
        bool, Option("--reload", help="Restart when the game or its settings are edited.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a dedicated server until SIGTERM or Ctrl-C."""
    from overworld.cli.options import settings_from

    flags = {
        "host": host,
        "port": port,
        "worlds": worlds,
        "seed": seed,
        "log_level": log_level,
        "log_format": log_format,
        "admin_port": admin_port,
        "admin_token_file": admin_token_file,
        "tunables_file": tunables_file,
        "crash_dir": crash_dir,
        "budget_bytes_per_s": budget_bytes_per_s,
        "pace": pace,
        "key_file": key_file,
        "allow_guests": allow_guests,
        "second_login": second_login,
        "tls_cert_file": tls_cert_file,
        "tls_key_file": tls_key_file,
        "origins": access.joined(origins),
        "trusted_proxies": access.joined(trusted_proxies),
        "bans_file": bans_file,
        "cheat_action": cheat_action,
        "cheat_log_file": cheat_log_file,
        "record": record,
        "record_private": record_private or None,
        "lockstep_deadline_s": lockstep_deadline_s,
        "save": save,
        "save_every_s": save_every_s,
        "saves_kept": saves_kept,
    }
    read_settings = functools.partial(settings_from, config, flags, sets, limits)
    if reload:
        from overworld.cli.reloading.supervisor import serve_and_reload

        serve_and_reload(game, read_settings, config, as_json=as_json)
    else:
        from overworld.cli.serving import serve_until_stopped

        serve_until_stopped(game, read_settings(), as_json=as_json)


@app.command()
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


@app.command()
def loadtest(
    game: Annotated[str, Argument(metavar="GAME", help=f"{GAME_HELP} Or a running server's URL.")],
    players: Annotated[int, Option(min=1, max=MAX_PLAYERS, metavar="N", help="How many.")] = 100,
    seconds: Annotated[float, seconds_option("How long to measure, after a warm-up.")] = 10,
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
    plan = Plan(game, players, seconds, mix, bots_game, settings, ramp_s, ca_file=ca_file)
    plan = replace(
        plan, latency_ms=latency_ms, jitter_ms=jitter_ms, takes_authority=takes_authority
    )
    raise typer.Exit(run_loadtest(plan, find_max=find_max, report=report, as_json=as_json))


@app.command()
def simulate(
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same run.")] = 0,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Try this many, from --seed.")] = 1,
    players: Annotated[int, Option(min=0, max=MAX_PLAYERS, metavar="N", help="How many.")] = 4,
    seconds: Annotated[float, seconds_option("How long to play, in virtual time.")] = 20,
    faults: Annotated[
        Literal["none", "mobile", "chaos"], Option(help="What the network does.")
    ] = "none",
    bot: Bots = None,
    sets: Sets = None,
    as_json: AsJson = False,
) -> None:
    """Play a game in virtual time under network faults, and check what must always hold."""
    from overworld.cli.simulating import Request, run_simulate

    request = Request(game, players, seconds, faults, bot or [], sets or [])
    raise typer.Exit(run_simulate(request, range(seed, seed + seeds), as_json=as_json))


@app.command()
def demo(
    seconds: Annotated[
        float | None, seconds_option("By default until Ctrl-C, or 20 with no terminal.")
    ] = None,
    players: Annotated[int, Option(min=1, max=MAX_PLAYERS, metavar="N", help="How many.")] = 300,
    as_json: AsJson = False,
) -> None:
    """Watch a few hundred bots roam a world."""
    from overworld.cli.demo import run_demo

    raise typer.Exit(run_demo(players, seconds, as_json=as_json))


app.command()(access.token)
app.command()(saves)


def main() -> None:
    try:
        app(prog_name="overworld")
    except Failure as failure:
        print(f"Error: {failure}", file=sys.stderr)
        sys.exit(failure.status)
