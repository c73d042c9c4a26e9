import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commandline import ROOT


def test_the_benchmarks_run_and_measure_both_servers(monkeypatch):
    """Only that they give figures: whether a target is met depends on the machine."""
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import contenders, on_sockets

    plan = on_sockets.plan_of("roam", 10, 1)
    ours = contenders.overworld(plan)
    assert ours.cpu_ms > 0
    bare = contenders.bare(plan, ours)
    assert bare.cpu_ms > 0
    assert abs(bare.message_bytes - ours.message_bytes) < 20

    command = [sys.executable, "-m", "benchmarks", "still"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert re.search(r"10,000 still entities \| tick \d", done.stdout), done.stderr


def test_a_benchmark_that_lacks_its_program_says_so_and_the_next_still_runs(monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.__main__ import main

    names = ["cluster_borders", "cluster_deaths", "cluster_cpu", "viewer"]
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    monkeypatch.setattr(sys, "argv", ["bench", *names])
    assert main() == 1
    missing = re.findall(r"not measured: (\S+) is not installed", capsys.readouterr().out)
    assert missing == [*["nats-server"] * 3, "Chromium"]


def outcome_of(players, capacity):
    from benchmarks.contenders import Outcome

    figures = {"server_cpu_ms_per_tick": 3 + 40 * players / capacity, "bots_cpu_share": 0.1}
    figures["generator_saturated"] = False
    return Outcome("" if players <= capacity else "too slow", figures)


@pytest.mark.parametrize("capacity", [0.5, 1, 7, 75, 999, 1000, 1900, 3990, 9000])
def test_the_search_ends_within_a_twentieth_of_the_capacity(monkeypatch, capacity):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.capacity import largest_of, search

    tried = search(1000, 4000, lambda players: outcome_of(players, capacity))
    assert int(min(capacity, 4000) / 1.05) <= largest_of(tried) <= min(capacity, 4000)
    assert len(tried) <= 7 or capacity < 500


def test_the_table_and_its_plot_replace_the_last_ones_in_the_docs(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.publishing import publish
    from benchmarks.results import Comparison

    (tmp_path / "images").mkdir()
    page = Path(shutil.copy(ROOT / "docs" / "benchmarks.md", tmp_path))
    curves = {"Overworld": {70: 3.0, 1900: 41.0}, "Colyseus": {}}
    for what in "first", "second":
        publish([Comparison(what, (1, 2, 3), "4", False, curves)], "A machine", tmp_path)
    assert "| second | 1 | 2 | 3 | 4 | MISSED |" in page.read_text()
    assert "| first |" not in page.read_text()
    assert "## Workloads" in page.read_text()
    assert "1,900 players" in ElementTree.parse(tmp_path / "images/rivals.svg").getroot().itertext()
