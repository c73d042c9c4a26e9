"""The `overworld replay` commands and their options."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from overworld.cli import access
from overworld.cli.parameters import AsJson, Host, Port

replay_app = typer.Typer(
    help="Look into, play, cut or export a recording. None of these needs the game's code.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

File = Annotated[Path, Argument(metavar="FILE", help="What `serve --record` wrote.")]
FromTick = Annotated[int | None, Option("--from", metavar="TICK", help="[default: the first]")]
ToTick = Annotated[int | None, Option("--to", metavar="TICK", help="[default: the last]")]


@replay_app.command()
def info(file: File, as_json: AsJson = False) -> None:
    """Say what a recording holds."""
    from overworld.cli import replaying

    replaying.run(replaying.info, file, as_json)


@replay_app.command()
def verify(file: File, as_json: AsJson = False) -> None:
    """Check every block, and play every tick."""
    from overworld.cli import replaying

    replaying.run(replaying.verify, file, as_json)


@replay_app.command()
def serve(
    file: File,
    host: Host = None,
    port: Port = None,
    watchers: Annotated[int, Option(min=1, max=1024, metavar="N", help="The most at once.")] = 16,
    key_file: access.KeyFile = None,
    allow_guests: access.AllowGuests = None,
    tls_cert_file: access.TlsCertFile = None,
    tls_key_file: access.TlsKeyFile = None,
    as_json: AsJson = False,
) -> None:
    """Play a recording to clients and browsers, each with its own playhead."""
    from overworld.cli import replay_serving, replaying

    flags = {
        "host": host,
        "port": port,
        "key_file": key_file,
        "allow_guests": allow_guests,
        "tls_cert_file": tls_cert_file,
        "tls_key_file": tls_key_file,
    }
    replaying.run(replay_serving.serve, file, as_json, as_json, watchers, flags)


@replay_app.command()
def cut(
    file: File,
    out: Annotated[Path, Option(metavar="F", help="The new recording.")],
    first: FromTick = None,
    last: ToTick = None,
    as_json: AsJson = False,
) -> None:
    """Copy some of a recording's ticks to a new one."""
    from overworld.cli import replaying

    replaying.run(replaying.cut, file, as_json, out, first, last)


@replay_app.command()
def export(
    file: File,
    out: Annotated[Path, Option(metavar="F", help="A .csv file, or .npz for numpy.")],
    table: Annotated[
        Literal["entities", "events", "markers"], Option(help="What a row is.")
    ] = "entities",
    types: Annotated[
        list[str] | None, Option("--type", metavar="NAME", help="Only this type. Repeat it.")
    ] = None,
    first: FromTick = None,
    last: ToTick = None,
    every: Annotated[int, Option(min=1, metavar="N", help="Entities at every Nth tick.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Write a recording as CSV or as numpy arrays."""
    from overworld.cli import replaying

    replaying.run(replaying.export, file, as_json, out, table, types or [], first, last, every)
