"""From a command's options to settings."""

import os
from collections.abc import Mapping
from pathlib import Path

from overworld.access.addresses import LOOPBACK
from overworld.settings import Settings, from_environment, from_file, from_flags, gather


def settings_from(
    config: Path | None,
    flags: Mapping[str, object],
    sets: list[str] | None,
    limits: list[str] | None,
) -> Settings:
    return gather(
        from_file(config) if config else (),
        from_environment(os.environ),
        from_flags(flags, tunables=("--set", sets or ()), limits=("--limit", limits or ())),
    )


def remote_settings(worlds: str | None, key_file: Path | None) -> Settings:
    """For bots that join someone else's server, where only the worlds and the key are theirs."""
    variable = {k: v for k, v in os.environ.items() if k.upper() == "OVERWORLD_KEY"}
    return gather(from_environment(variable), from_flags({"worlds": worlds, "key_file": key_file}))


def for_a_load_test(settings: Settings, *, keeps_tls: bool) -> Settings:
    """A server's own settings can be tried without touching its bans or its cheat log."""
    dropped = ["bans_file", "cheat_log_file"] + ["tls_cert_file", "tls_key_file"] * (not keeps_tls)
    return settings.model_copy(update={**dict.fromkeys(dropped), "uncapped": list(LOOPBACK)})
