"""The flags for a server's settings, which `serve`, `shard` and `cluster` share."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from overworld.cli import access
from overworld.cli.parameters import Budget, Config, Host, LimitPairs, Port, Seed, Sets, Worlds

if TYPE_CHECKING:
    from overworld.settings import Settings

Command = TypeVar("Command", bound=Callable[..., None])
Flags = Mapping[str, Any]


def text_flag(metavar: str, text: str) -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=text)]


SETTINGS: Flags = {
    "host": Host,
    "port": Port,
    "sets": Sets,
    "config": Config,
    "worlds": Worlds,
    "seed": Seed,
    "budget_bytes_per_s": Budget,
    "limits": LimitPairs,
    "log_level": text_flag("L", "debug, info, warning or error."),
    "log_format": text_flag("[text|json]", "[default: text]"),
    "admin_port": Annotated[
        int | None,
        Option(metavar="P", help="Serve metrics, the API and the inspector on loopback."),
    ],
    "admin_token_file": text_flag("F", "Holds the admin token. It is made if it is missing."),
    "tunables_file": text_flag("F", "A TOML file of tunables, read again at each edit."),
    "crash_dir": text_flag("D", "Where crash reports go."),
    "key_file": access.KeyFile,
    "allow_guests": access.AllowGuests,
    "second_login": access.SecondLogin,
    "tls_cert_file": access.TlsCertFile,
    "tls_key_file": access.TlsKeyFile,
    "origins": access.Origins,
    "trusted_proxies": access.TrustedProxies,
    "bans_file": access.BansFile,
    "cheat_action": access.CheatAction,
    "cheat_log_file": access.CheatLogFile,
}


def taking(flags: Flags) -> Callable[[Command], Command]:
    """Give a command these flags as its `**` keywords. One that is left out is None."""

    def add(command: Command) -> Command:
        *own, rest = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(name, rest.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in flags.items()
        ]
        vars(command)["__signature__"] = inspect.Signature([*own, *added])
        return command

    return add


def settings_reader(flags: Flags) -> Callable[[], "Settings"]:
    """It reads the file and the environment anew at each call, and can be pickled."""
    from overworld.cli.options import settings_from

    values = dict(flags)
    config, sets, limits = (values.pop(name) for name in ("config", "sets", "limits"))
    for name in ("origins", "trusted_proxies"):
        values[name] = ",".join(values[name]) if values[name] else None
    return functools.partial(settings_from, config, values, sets, limits)
