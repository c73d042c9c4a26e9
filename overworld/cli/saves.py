"""`overworld saves`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from overworld.cli.parameters import AsJson
from overworld.failure import FAILED, Failure


def saves(
    file: Annotated[Path, Argument(metavar="FILE", help="What `serve --save` was given.")],
    copy_to: Annotated[
        Path | None, Option(metavar="F", help="Copy one save to this new file.")
    ] = None,
    number: Annotated[
        int | None, Option(metavar="N", help="The save to copy. [default: the newest]")
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="WORLD", help="Leave this world out of the copy.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check and list the saves in a file, or copy one. A server may be using the file."""
    from gameplay.engine.errors import SaveError
    from overworld.saving.copying import copy_save, list_saves

    if copy_to is None and (number is not None or without):
        raise Failure("--number and --without say what to copy, so they need --copy-to")
    try:
        if copy_to is not None:
            copied = copy_save(file, number, copy_to, without or [])
            said = f"Copied save {copied} of {file} to {copy_to}."
            print(json.dumps({"ok": True, "copied": copied}) if as_json else said)
            return
        listed = list_saves(file)
    except SaveError as error:
        raise Failure(str(error)) from None
    is_whole = all(save["ok"] for save in listed)
    lines = "\n".join(map(_line, listed)) or f"{file} has no saves yet."
    print(json.dumps({"ok": is_whole, "saves": listed}) if as_json else lines)
    raise typer.Exit(0 if is_whole else FAILED)


def _line(save: dict[str, Any]) -> str:
    if not save["ok"]:
        return f"Save {save['number']}: {save['problem']}"
    running = sum(world["is_open"] for world in save["worlds"].values())
    worlds = f"worlds: {running:,} open, {len(save['worlds']) - running:,} closed"
    return f"Save {save['number']}: good, {save['saved']}, game {save['game']!r}, {worlds}"
