"""Load tests and benchmarks of games that do not tick by the clock."""

import pytest
from commandline import ROOT

from overworld.loadtest.plan import Plan
from overworld.loadtest.running import run_load
from overworld.loadtest.verdict import figures
from overworld.settings import Settings


@pytest.fixture(autouse=True)
def benchmarks_on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def test_a_sleeping_game_is_checked_and_is_not_blamed_for_sending_nothing():
    plan = Plan("benchmarks.rooms:game", 2, 2, settings=Settings(port=0, seed=1))
    found = figures(run_load(plan, lambda _: None))
    assert found["counters"]["ticks_slept"]
    assert (found["verified_bots"], found["mismatches"], found["dropped"]) == (2, 0, 0)
    assert not [fault for fault in found["faults"] if "snapshots a second" in fault]


def test_default_bots_drive_a_lockstep_server():
    plan = Plan("benchmarks.rooms:game", 2, 1, settings=Settings(port=0, pace="lockstep"))
    found = figures(run_load(plan, lambda _: None))
    assert (found["dropped"], found["mismatches"]) == (0, 0)
    assert found["snapshots_per_s"] > 0
    assert "lockstep_deadlines" not in found["counters"]
