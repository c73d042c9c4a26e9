"""From a command's options to settings."""

import os
from collections.abc import Mapping
from pathlib import Path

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


def remote_settings(worlds: str | None) -> Settings:
    """For bots that join someone else's server, where only the choice of worlds is theirs."""
    return gather(from_flags({"worlds": worlds}))
