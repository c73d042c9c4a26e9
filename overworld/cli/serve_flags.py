"""The flags of `overworld serve`."""

from typing import Annotated, Any

from typer import Option

from overworld.cli.parameters import AsJson, GameSpec
from overworld.cli.setting_flags import SETTINGS, Flags, settings_reader, taking, text_flag

_NOT_ON_A_SHARD: Flags = {
    "pace": text_flag("[realtime|lockstep]", "Tick by the clock, or when all have acted."),
    "lockstep_deadline_s": Annotated[
        float | None, Option(metavar="S", help="How long a lockstep tick waits for a player.")
    ],
    "save": text_flag("F", "Keep the worlds in this file, and start from it."),
    "save_every_s": Annotated[float | None, Option(metavar="S", help="[default: 30]")],
    "saves_kept": Annotated[int | None, Option(metavar="N", help="[default: 3]")],
    "record": text_flag("F", "Record to a file; with {world} in it, every world."),
    "record_private": Annotated[
        bool | None,
        Option("--record-private", help="Record private nodes and hidden entities too."),
    ],
}


@taking({**SETTINGS, **_NOT_ON_A_SHARD})
def serve(
    game: GameSpec,
    reload: Annotated[
        bool, Option("--reload", help="Restart when the game or its settings are edited.")
    ] = False,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Run a dedicated server until SIGTERM or Ctrl-C."""
    read_settings = settings_reader(flags)
    if reload:
        from overworld.cli.reloading.supervisor import serve_and_reload

        serve_and_reload(game, read_settings, flags["config"], as_json=as_json)
    else:
        from overworld.cli.serving import serve_until_stopped

        serve_until_stopped(game, read_settings(), as_json=as_json)
