import re
import subprocess
import sys

from commandline import ROOT


def test_the_benchmarks_run_and_measure_both_servers(monkeypatch):
    """Only that they give figures: whether a target is met depends on the machine."""
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import on_sockets

    plan = on_sockets.plan_of("roam", 10, 1)
    ours = on_sockets.measure(plan)
    assert ours["server_cpu_ms_per_tick"] > 0
    assert on_sockets.bare_cpu_ms(plan, ours) > 0

    command = [sys.executable, "-m", "benchmarks", "still"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert re.search(r"10,000 still entities \| tick \d", done.stdout), done.stderr
