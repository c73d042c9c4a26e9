import ast
import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from commandline import ROOT, environment, figures_of, overworld, serving

FILES = ["README.md", "bot.py", "game.py", "test_game.py"]


def python(*arguments, cwd):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment(), capture_output=True, text=True)


def test_every_command_in_the_starters_readme_runs(tmp_path):
    assert overworld("new", "gems", cwd=tmp_path).returncode == 0
    folder = tmp_path / "gems"
    blocks = re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)
    serve, bots, pytest_, simulate, loadtest = map(shlex.split, "".join(blocks).splitlines())
    assert {serve[0], bots[0], simulate[0], loadtest[0]} == {"overworld"}

    with serving(*serve[2:], cwd=folder) as server:
        assert server.ready_line.startswith("Serving gems at ws://")
        words = [word.replace("ws://127.0.0.1:7777", server.url) for word in bots[1:]]
        found, _ = figures_of(*words, "--seconds", 1, cwd=folder)
        assert (found["joined"], found["faults"]) == (3, [])
    assert " 4 passed" in python(*pytest_, cwd=folder).stdout
    found, _ = figures_of(*simulate[1:], cwd=folder)
    assert found["violations"] == []
    assert found["metrics"]["gems_collected"] > 0
    found, _ = figures_of(*loadtest[1:], "--seconds", 1, cwd=folder)
    assert (found["joined"], found["mismatches"], found["bot_errors"]) == (50, 0, 0)
    assert found["counters"].get("game_errors", 0) == 0


def test_the_starter_passes_ruff(tmp_path):
    overworld("new", tmp_path)
    as_a_users_code = ("--config", "lint.isort.known-first-party = []")
    for check in (["check", *as_a_users_code], ["format", "--diff"]):
        done = python("ruff", *check, "--config", ROOT / "pyproject.toml", cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "given",
    ["my game", "-x-", "class", "json", "a/b/c/", "Über 世界 🎲", 'it\'s "$x" \\ {y}', "~nobody-x"],
)
def test_an_awkward_name_is_only_a_folder_and_a_title(tmp_path, given):
    done = overworld("new", "--", given, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    folder = tmp_path / given
    assert sorted(os.listdir(folder)) == FILES  # noqa: PTH208
    literal = re.search(r"^NAME = (.*)", (folder / "game.py").read_text("utf-8"), re.MULTILINE)[1]
    assert ast.literal_eval(literal) == folder.name
    cd = re.search(r"^  (cd .*)", done.stdout, re.MULTILINE)[1]
    assert subprocess.run(["sh", "-c", f"{cd} && test -f game.py"], cwd=tmp_path).returncode == 0


def test_a_game_in_the_current_folder_is_named_after_it(tmp_path):
    (folder := tmp_path / "my-größe json").mkdir()
    (folder / "notes.txt").write_text("mine")
    assert "cd " not in overworld("new", ".", cwd=folder).stdout
    assert (folder / "notes.txt").read_text() == "mine"
    with serving("game.py", "--json", cwd=folder) as server:
        assert json.loads(server.ready_line)["game"] == folder.name


@pytest.mark.parametrize(
    ("given", "status", "expected"),
    [
        ("taken", 2, "already has Readme.md"),
        ("file", 2, "is not a folder"),
        ("dangling", 2, "is not a folder"),
        ("file/below", 1, "cannot write file"),
        (f"fresh/{'x' * 300}/game", 1, "too long"),
        ("x" * 65, 2, "1 to 64 characters"),
        (" ", 2, "needs a name"),
        ("a\nb", 2, "control character"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_name_that_cannot_be_used_changes_nothing(tmp_path, given, status, expected):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/Readme.md").write_text("mine")
    (tmp_path / "file").write_text("mine")
    (tmp_path / "dangling").symlink_to("nowhere")
    before = sorted(tmp_path.rglob("*"))
    done = overworld("new", given, cwd=tmp_path)
    assert (done.returncode, expected in done.stderr) == (status, True), done.stderr
    assert sorted(tmp_path.rglob("*")) == before
    assert {path.read_text() for path in before if path.is_file()} == {"mine"}


def test_new_loads_no_numba(tmp_path):
    assert "numba" not in overworld("new", tmp_path, PYTHONPROFILEIMPORTTIME="1").stderr
