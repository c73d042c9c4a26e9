"""How the process that runs the tests is set up, and the order in which it takes them."""

import gc
import signal

import pytest

# By their time on the clock. They go first, so that no worker is left with one at the end.
SLOWEST = [
    "tests/overworld/test_load_commands.py",
    "tests/fuzzing/",
    "tests/test_installing.py",
    "examples/test_getaway.py",
    "tests/overworld/test_reloading.py",
    "tests/cluster/",
    "tests/viewer/",
    "tests/replication/test_snapshot_twin.py",
    "tests/web/",
    "tests/test_benchmarks.py",
    "tests/test_docs.py",
    "tests/saving/test_on_a_server.py",
    "tests/overworld/",
    "tests/replays/",
]


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would each process that a test interrupts.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives for good, and each walk over it would stall a test's server."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    def place(item):
        places = (n for n, start in enumerate(SLOWEST) if item.nodeid.startswith(start))
        return next(places, len(SLOWEST))

    items.sort(key=place)
