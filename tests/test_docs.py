"""The docs are run: each page's Python blocks in order, as one program, and its commands parsed."""

import inspect
import re
import shlex
import sys
import types

import pytest
import typer
from commandline import ROOT

from overworld.cli.app import app
from overworld.settings import from_file, gather

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block that starts with such a name is a kit's data file, for the page's Python to read.
DATA_FILE = re.compile(r"# (?!server\.toml)([\w-]+\.(?:toml|yaml|csv))\n")


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_the_python_on_a_page_runs(page, monkeypatch, tmp_path, request):
    monkeypatch.chdir(tmp_path)
    for language in ("toml", "yaml", "csv"):
        for block in blocks(page, language):
            if named := DATA_FILE.match(block):
                (tmp_path / named[1]).write_text(block, encoding="utf-8")
    program = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", program)
    for number, block in enumerate(blocks(page, "python"), 1):
        exec(compile(block, f"{page.name}, block {number}", "exec"), vars(program))
        # A block that starts with a file's name is that file, for the later blocks to import.
        if named := re.match(r"# (\w+)\.py\n", block):
            monkeypatch.setitem(sys.modules, named[1], program)
    for name, test in list(vars(program).items()):
        if name.startswith("test_"):
            test(*map(request.getfixturevalue, inspect.signature(test).parameters))


@pages_with("sh")
def test_the_commands_on_a_page_exist_with_those_options(page):
    commands = typer.main.get_command(app).commands
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True) or [""]
        if words[0].endswith("overworld"):
            commands[words[1]].make_context(words[1], words[2:])
        elif words[0].startswith("scripts/"):
            assert (ROOT / words[0]).is_file()


@pages_with("toml")
def test_the_settings_on_a_page_are_accepted(page, tmp_path):
    for block in blocks(page, "toml"):
        if DATA_FILE.match(block):
            continue
        (tmp_path / "server.toml").write_text(block)
        assert list(from_file(tmp_path / "server.toml"))
        gather(from_file(tmp_path / "server.toml"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_readme_or_the_page_of_kits_lists_every_page():
    readme, kits = (page.read_text(encoding="utf-8") for page in (PAGES[0], ROOT / "docs/kits.md"))
    unlisted = [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme]
    assert [name for name in unlisted if f"({name})" not in kits] == []
