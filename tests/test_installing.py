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

LEFT_TO_COMPILE = "align_kernels"


def run(*command, cwd):
    variables = {
        k: v for k, v in environment().items() if not k.startswith(("NUMBA_", "PYTHONPATH"))
    }
    return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    return folder


def lend_kernels(packages):
    """All but one module's, of those that the checkout has cached: compiling takes a minute."""
    for cached in ROOT.glob("*/*/__pycache__/*.nb[ic]"):
        copy = packages / cached.relative_to(ROOT)
        if copy.parent.parent.is_dir() and not cached.name.startswith(LEFT_TO_COMPILE):
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(cached, copy)


def install_and_load_test(source, folder):
    pip = (sys.executable, "-m", "pip", "--python", folder / "venv/bin/python")
    (packages,) = folder.glob("venv/lib/*/site-packages")
    run(*pip, "uninstall", "--yes", "overworld", cwd=folder)
    options = ("--no-compile", "--constraint", ROOT / "constraints.txt")
    done = run(*pip, "install", *options, source, cwd=folder)
    assert done.returncode == 0, done.stderr
    lend_kernels(packages)
    arguments = ("--players", "20", "--seconds", "2", "--json", "--report", "report.html")
    done = run(folder / "venv/bin/overworld", "loadtest", "roam", *arguments, cwd=folder)
    assert done.stdout, done.stderr
    found = json.loads(done.stdout)
    assert (found["entities"], found["verified_bots"], found["mismatches"]) == (10_020, 20, 0)
    assert f"Report: {arguments[-1]}" in done.stderr
    assert list(packages.glob(f"replication/*/__pycache__/{LEFT_TO_COMPILE}.*.nbc"))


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
