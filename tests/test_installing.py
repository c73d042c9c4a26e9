"""Overworld installed away from the checkout, in an environment that has nothing else."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from commandline import ROOT, environment

pytestmark = pytest.mark.timeout(600)


def run(*command, cwd):
    variables = {name: value for name, value in environment().items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    return folder


def install_and_load_test(source, folder):
    pip = (folder / "venv/bin/python", "-m", "pip")
    run(*pip, "uninstall", "--yes", "overworld", cwd=folder)
    done = run(*pip, "install", "--constraint", ROOT / "constraints.txt", source, cwd=folder)
    assert done.returncode == 0, done.stderr
    arguments = ("--players", "20", "--seconds", "2", "--json", "--report", "report.html")
    done = run(folder / "venv/bin/overworld", "loadtest", "roam", *arguments, cwd=folder)
    assert done.stdout, done.stderr
    found = json.loads(done.stdout)
    assert (found["entities"], found["verified_bots"], found["mismatches"]) == (10_020, 20, 0)
    assert f"Report: {arguments[-1]}" in done.stderr


def test_the_wheel_runs_a_load_test(elsewhere):
    build = (sys.executable, "-m", "build", "--wheel", "--outdir", elsewhere / "dist", ROOT)
    done = run(*build, cwd=elsewhere)
    assert done.returncode == 0, done.stderr
    (wheel,) = (elsewhere / "dist").iterdir()
    names = zipfile.ZipFile(wheel).namelist()
    packages = {name.partition("/")[0] for name in names if ".dist-info" not in name}
    assert packages == {"netcore", "replication", "gameplay", "client_sdk", "overworld"}
    assert all(f"{package}/py.typed" in names for package in packages)
    assert "overworld/starter/templates/game.py.tmpl" in names
    web = [path for path in (ROOT / "client_sdk/web").rglob("*") if path.is_file()]
    assert "client_sdk/web/index.js" in names
    assert [path for path in web if path.relative_to(ROOT).as_posix() not in names] == []
    install_and_load_test(wheel, elsewhere)


def test_a_git_url_runs_a_load_test(elsewhere):
    if not (shutil.which("git") and (ROOT / ".git").exists()) and os.environ.get("CI") != "true":
        pytest.skip("installing from a git URL needs git (https://git-scm.com) and a git clone")
    install_and_load_test(f"git+{ROOT.as_uri()}", elsewhere)
