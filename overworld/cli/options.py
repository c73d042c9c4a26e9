"""From a command's options to settings."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path

from overworld.access.addresses import LOOPBACK
from overworld.failure import Failure
from overworld.settings import Settings, from_environment, from_file, from_flags, gather

log = logging.getLogger("overworld")

_NEEDS = {"save_every_s": "save", "saves_kept": "save", "record_private": "record"}
_WRITTEN = ("save", "record", "bans_file", "cheat_log_file", "admin_token_file")
_READ = ("key_file", "tls_cert_file", "tls_key_file", "tunables_file")


def settings_from(
    config: Path | None,
    flags: Mapping[str, object],
    sets: list[str] | None,
    limits: list[str] | None,
) -> Settings:
    settings = gather(
        from_file(config) if config else (),
        from_environment(os.environ),
        from_flags(flags, tunables=("--set", sets or ()), limits=("--limit", limits or ())),
    )
    for name, needed in _NEEDS.items():
        is_given = getattr(settings, name) != Settings.model_fields[name].default
        if is_given and getattr(settings, needed) is None:
            log.warning("The setting %s does nothing without --%s.", name, needed)
    _refuse_shared_files(settings)
    return settings


def _refuse_shared_files(settings: Settings) -> None:
    writers: dict[Path, str] = {}
    for name in (*_WRITTEN, *_READ):
        if (given := getattr(settings, name)) is not None:
            if (path := Path(given).expanduser().resolve()) in writers:
                raise Failure(
                    f"{writers[path]} and {name} are both {given}; give each its own file"
                )
            if name in _WRITTEN:
                writers[path] = name


def remote_settings(worlds: str | None, key_file: Path | None) -> Settings:
    """For bots that join someone else's server, where only the worlds and the key are theirs."""
    variable = {k: v for k, v in os.environ.items() if k.upper() == "OVERWORLD_KEY"}
    return gather(from_environment(variable), from_flags({"worlds": worlds, "key_file": key_file}))


def for_a_load_test(settings: Settings, *, keeps_tls: bool) -> Settings:
    """A server's own settings can be tried without touching its bans or its cheat log."""
    dropped = ["bans_file", "cheat_log_file"] + ["tls_cert_file", "tls_key_file"] * (not keeps_tls)
    return settings.model_copy(update={**dict.fromkeys(dropped), "uncapped": list(LOOPBACK)})
