"""Each kit's public names are listed in `promised/`, so that a change shows in review."""

import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest
from commandline import ROOT

import overworld.kits

KITS = [module.name for module in pkgutil.iter_modules(overworld.kits.__path__)]


@pytest.mark.parametrize("kit", KITS)
def test_a_kit_offers_what_it_promised_and_its_page_names_it_all(kit):
    module = importlib.import_module(f"overworld.kits.{kit}")
    promised = (Path(__file__).parent / "promised" / f"{kit}.txt").read_text().split()
    assert sorted(module.__all__) == sorted(promised)
    page = (ROOT / "docs" / f"{kit}.md").read_text(encoding="utf-8")
    assert [name for name in promised if f"`{name}" not in page] == []
    assert [name for name in promised if not getattr(module, name).__doc__] == []


def test_a_game_that_uses_no_kit_imports_none():
    program = """
import sys, overworld as ow
ow.Simulation(ow.Game("bare"))
print(*{name.split(".")[1] for name in sys.modules if name.startswith("gameplay.")})
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["engine"], done.stderr
