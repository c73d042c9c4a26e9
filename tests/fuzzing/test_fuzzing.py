"""A seeded slice of the fuzzing with each case that ever failed, and proof that it finds bugs."""

import sys

import pytest
from fuzzing.target import TARGETS
from fuzzing.watching import fuzz
from web import programs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits on a case need Linux")

SLOW = {"saves": 60, "welcomes": 60, "replays": 150, "snapshots": 150, "uploads": 200}
PLANTED = {
    "planted:Overrun": ("crash", "IndexError: index is out of bounds"),
    "planted:Allocation": ("large allocation", "MemoryError"),
    "planted:Hang": ("hang", ""),
    "planted:Death": ("crash", ""),
}


@pytest.fixture(scope="module")
def outcomes():
    programs.node()
    cases = {name: SLOW.get(name, 400) for name in TARGETS} | dict.fromkeys(PLANTED, 400)
    return {outcome.name: outcome for outcome in fuzz(cases)}


@pytest.mark.parametrize("name", TARGETS)
def test_no_case_crashes_hangs_or_allocates_much(outcomes, name):
    found = outcomes[name]
    assert [f"{fault.kind}: {fault.details}" for fault in found.faults.values()] == []
    assert 0 < found.taken < found.cases  # or the mutations are too wild, or too tame


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_bug_is_found(outcomes, name):
    kind, said = PLANTED[name]
    assert any(f.kind == kind and said in f.details for f in outcomes[name].faults.values())
