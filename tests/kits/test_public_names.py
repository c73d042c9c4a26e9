"""Each kit's public names are listed in `promised/`, so that a change shows in review."""

import ast
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
from commandline import ROOT

import overworld as ow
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


def classes_of(kit):
    module = importlib.import_module(f"overworld.kits.{kit}")
    return [it for name in module.__all__ if isinstance(it := getattr(module, name), type)]


def members_of(cls):
    """What a class adds to its bases, with the attributes that its methods assign."""
    assigned = {
        node.attr: None
        for node in ast.walk(ast.parse(inspect.getsource(cls)))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", "") == "self"
    }
    found = assigned | dict.fromkeys(inspect.get_annotations(cls)) | dict(vars(cls))
    own = [name for name in found if not (name.startswith("_") or hasattr(cls.__base__, name))]
    return {name: getattr(found[name], "__func__", found[name]) for name in own}


def words_in_code(page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))))


@pytest.mark.parametrize("kit", KITS)
def test_each_public_member_has_a_docstring_and_a_place_on_its_page(kit):
    named, unnamed, bare = words_in_code(kit) | words_in_code("kits"), [], []
    for cls in classes_of(kit):
        for name, member in members_of(cls).items():
            unnamed += [f"{cls.__name__}.{name}"] * (name not in named)
            if (inspect.isfunction(member) or isinstance(member, property)) and not member.__doc__:
                bare.append(f"{cls.__name__}.{name}")
    assert (unnamed, bare) == ([], [])


@pytest.mark.parametrize("kit", KITS)
def test_each_argument_of_a_kit_is_on_its_page_and_each_shipped_file_is_a_constant(kit):
    for cls in (it for it in classes_of(kit) if issubclass(it, ow.Kit)):
        for name, argument in inspect.signature(cls).parameters.items():
            assert name in words_in_code(kit) or argument.kind is argument.VAR_KEYWORD
            if isinstance(argument.default, Path):
                assert getattr(cls, name.upper()) == argument.default
                assert argument.default.exists()


def test_a_game_that_uses_no_kit_imports_none():
    program = """
import sys, overworld as ow
ow.Simulation(ow.Game("bare"))
print(*{name.split(".")[1] for name in sys.modules if name.startswith("gameplay.")})
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["engine"], done.stderr
