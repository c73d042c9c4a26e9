import re
import subprocess
import sys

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
