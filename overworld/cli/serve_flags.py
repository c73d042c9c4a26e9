"""The flags of `overworld serve`."""

import functools
from typing import Annotated

from typer import Argument, Option

from overworld.cli import access
from overworld.cli.parameters import (
    GAME_HELP,
    AsJson,
    Budget,
    Config,
    LimitPairs,
    Seed,
    Sets,
    Worlds,
)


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
