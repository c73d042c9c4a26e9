"""Columns written with any value at all, against a slow twin of what the tick makes of them."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import reference, zoo
from twins.raw_client import RawClient, play

import overworld as ow

ROWS = 3
INTEGERS = st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 103)
FLOATS = st.floats() | st.floats(-6, 6)
# The values to try, the range, and whether leaving the range is warned of
FIELDS = {
    "health": (INTEGERS, 0, 100, True),
    "score": (INTEGERS, -(2**51), 2**51, True),
    "speed": (FLOATS, -5, 5, True),
    "fuel": (FLOATS, 0, 1, False),
    "aim": (FLOATS, -math.inf, math.inf, False),
}


@pytest.mark.parametrize("name", FIELDS)
def test_a_column_is_mended_and_quantised_as_by_its_twin(name):
    values, low, high, is_warned_of = FIELDS[name]
    sim = ow.Simulation(zoo.make_game())
    client = RawClient(sim)
    animals = sim.world.spawn_many(zoo.Animal, ROWS, controller=client.session)
    field = reference.fields_of(client.welcome["schema"]["types"][0])[f"stats.{name}"]

    @settings(derandomize=True, deadline=None, database=None, max_examples=60)
    @given(st.lists(values, min_size=ROWS, max_size=ROWS))
    def check(written):
        before, warned = getattr(animals.stats, name).tolist(), sim.counters.get("bad_values", 0)
        getattr(animals.stats, name)[:] = written
        play(sim, [client], 1)

        pairs = zip(before, written, strict=True)
        mended = [min(max(new, low), high) if math.isfinite(new) else old for old, new in pairs]
        assert getattr(animals.stats, name).tolist() == mended
        sent = [client.mirror.clones[n].steps[f"stats.{name}"] for n in animals.ids.tolist()]
        assert sent == [reference.to_steps(field, value) for value in mended]
        finite = [value for value in written if math.isfinite(value)]
        is_clamped = any(not low <= value <= high for value in finite)
        warnings = (len(finite) < ROWS) + (is_clamped and is_warned_of)
        assert sim.counters.get("bad_values", 0) - warned == warnings

    check()
