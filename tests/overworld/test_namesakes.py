"""Other distributions, and users' own files, have the names of Overworld's lower layers."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = ["netcore", "replication", "gameplay", "client_sdk"]


@pytest.fixture
def installed(tmp_path):
    """As much of an installation as `import overworld` reads."""
    for name in [*(f"{p}/__init__.py" for p in [*LAYERS, "overworld"]), "overworld/namesakes.py"]:
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "site" / name)
    return tmp_path / "site"


def complaint(*path):
    code = f"import sys; sys.path[:0] = {list(map(str, path))}; import overworld"
    ran = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True)
    return ran.stderr.splitlines()[-1] if ran.returncode else None


def test_alone_it_imports_though_a_folder_with_no_code_has_a_layers_name(installed, tmp_path):
    (tmp_path / "gameplay").mkdir()
    assert complaint(tmp_path, installed) is None


@pytest.mark.parametrize("name", LAYERS)
def test_a_file_in_front_is_named_and_not_run(installed, tmp_path, name):
    (tmp_path / f"{name}.py").write_text("raise SystemExit('it ran')")
    assert f"{name!r}, but that name finds {tmp_path / name}.py" in complaint(tmp_path, installed)


def test_a_package_that_was_installed_over_ours_is_noticed(installed):
    (installed / "replication/__init__.py").write_text("")
    assert "another distribution has overwritten" in complaint(installed)


def test_a_package_that_went_with_its_namesake_is_noticed(installed):
    shutil.rmtree(installed / "netcore")
    assert "Install Overworld again" in complaint(installed)
