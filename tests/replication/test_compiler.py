"""What Overworld changes in how numba compiles and caches."""

import subprocess
import sys

import numba
from commandline import environment

from replication.jit import inner

PROGRAM = """
import sys
from replication import compiler
from replication.jit import kernel

@kernel
def double(number):
    return 2 * number

compiler.MISS_LISTENERS.append(lambda module: print("missed", flush=True) or input())
print(double(21), "compiled" if double.stats.cache_misses else "loaded")
print("numba.np.linalg" in sys.modules)
"""


def test_of_two_processes_one_compiles_and_the_other_never_loads_the_compiler(tmp_path):
    (tmp_path / "doubling.py").write_text(PROGRAM)
    variables = {k: v for k, v in environment().items() if not k.startswith("NUMBA_")}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": variables}
    command = [sys.executable, tmp_path / "doubling.py"]
    with subprocess.Popen(command, **options) as one, subprocess.Popen(command, **options) as two:
        assert [each.stdout.readline() for each in (one, two)] == ["missed\n"] * 2
        for each in (one, two):
            print(file=each.stdin, flush=True)
        said = sorted(each.communicate()[0] for each in (one, two))
    assert said == ["42 compiled\nTrue\n", "42 loaded\nFalse\n"]


@inner
def scaled(number, factor, is_negated):
    return -number * factor if is_negated else number * factor


def test_an_inner_function_is_compiled_once_for_all_constants():
    @inner
    def total(number):
        return scaled(number, 2, False) + scaled(number, 3, is_negated=True)

    assert numba.njit(lambda number: total(number))(5) == -5
    assert len(scaled.signatures) == 1
