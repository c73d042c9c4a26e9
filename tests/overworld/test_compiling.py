"""Compiling ahead of time, and on several cores. Each test needs a process with nothing loaded."""

import subprocess
import sys

from commandline import ROOT, environment

EVERYTHING = """
import importlib, pathlib, runpy
from replication.jit import KERNELS

runpy.run_module("overworld.compiling", run_name="__main__")
for path in pathlib.Path("gameplay").rglob("*_kernels.py"):
    importlib.import_module(".".join(path.with_suffix("").parts))
assert len(KERNELS) > 40
left = [each.py_func.__name__ for each in KERNELS if not each.signatures]
assert left == [], left
"""

ON_TWO_CORES = """
import os, psutil, sys, time
from gameplay.population import band_kernels
from overworld.compiling import compiling_on_all_cores
from overworld.kits.population import Population
from replication.jit import kernel

os.sched_getaffinity = lambda pid: {0, 1}

@kernel
def double(number):
    return 2 * number

with compiling_on_all_cores([Population]):
    assert psutil.Process().children() == []
    double(1)
    (other,) = psutil.Process().children()
    while other.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    Population().warm_up()
assert psutil.Process().children() == []
stats = band_kernels.review_bands.stats
assert (len(stats.cache_hits), len(stats.cache_misses)) == (1, 0)
"""


def run(script, folder, variables):
    (folder / "script.py").write_text(script)
    command = [sys.executable, folder / "script.py"]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_compiling_ahead_leaves_out_no_kernel_of_the_engine_or_of_a_kit(tmp_path):
    run(EVERYTHING, tmp_path, environment())


def test_the_first_miss_starts_another_process_whose_kernels_this_one_then_loads(tmp_path):
    variables = {k: v for k, v in environment().items() if not k.startswith("NUMBA_")}
    run(ON_TWO_CORES, tmp_path, variables | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")})
