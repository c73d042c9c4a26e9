"""Writing the starter game into a folder."""

import contextlib
import json
import os
import re
import shlex
import string
import unicodedata
from importlib import resources
from pathlib import Path

from overworld.failure import FAILED, Failure

MAX_NAME_CHARS = 64

# The files' names never follow the game's, so no name can clash with a keyword or a module.
_FILES = {
    "game.py": "the game",
    "bot.py": "a bot that plays it",
    "test_game.py": "its tests",
    "README.md": "how to run them",
}


def write_starter(given: str) -> str:
    """Write every file or none, and return what to tell the user."""
    if not given.strip():
        raise Failure("the game needs a name, as in `overworld new gems`")
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in given):
        raise Failure(f"{given!r} has a control character, or a byte that is not text")
    folder = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises for an unknown user)
    name = Path(os.path.abspath(folder)).name  # noqa: PTH100 (a link keeps its own name)
    if not 1 <= len(name) <= MAX_NAME_CHARS:
        raise Failure(
            f"a game is named after its folder, in 1 to {MAX_NAME_CHARS} characters, "
            f"and {name!r} has {len(name)}"
        )
    values = {"literal": _as_python(name), "title": _as_markdown(name)}
    try:
        _check_is_free(folder)
        _write_all(folder, {file: _template(file).substitute(values) for file in _FILES})
    except OSError as error:
        raise Failure(f"cannot write {error.filename or given}: {error.strerror}", FAILED) from None
    return _next_steps(folder)


def _template(file: str) -> string.Template:
    source = resources.files("overworld.starter") / "templates" / f"{file}.tmpl"
    return string.Template(source.read_text(encoding="utf-8"))


def _as_python(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _as_markdown(name: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#&~]", r"\\\g<0>", name)


def _check_is_free(folder: Path) -> None:
    if folder.is_dir():
        wanted = {file.lower() for file in _FILES}
        if taken := sorted(path.name for path in folder.iterdir() if path.name.lower() in wanted):
            raise Failure(
                f"{folder.absolute()} already has {', '.join(taken)}. "
                "Nothing was written; choose another name."
            )
    elif os.path.lexists(folder):
        raise Failure(f"{folder} is there already, and is not a folder; choose another name")


def _write_all(folder: Path, texts: dict[str, str]) -> None:
    with contextlib.ExitStack() as undo:
        for step in reversed((folder, *folder.parents)):
            if not step.is_dir():
                step.mkdir()
                undo.callback(step.rmdir)
        for file, text in texts.items():
            with (folder / file).open("x", encoding="utf-8") as out:
                undo.callback((folder / file).unlink)
                out.write(text)
        undo.pop_all()


def _next_steps(folder: Path) -> str:
    lines = [f"Wrote {folder.absolute()}"]
    lines += [f"  {file:14}{purpose}" for file, purpose in _FILES.items()]
    lines += ["", "Start it, and open the address that it prints in a browser:"]
    if not folder.samefile("."):
        place = f"./{folder}" if str(folder).startswith(("-", "+")) else str(folder)
        lines.append(f"  cd {shlex.quote(place)}")
    return "\n".join([*lines, "  overworld serve game.py --reload"])
