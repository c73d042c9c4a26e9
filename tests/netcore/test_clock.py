"""The tick clock, and estimates of a peer's clock."""

import itertools
import math
import random

import pytest

from netcore.clock import PeerClock, RoundTrip, TickClock, stagger


@pytest.mark.parametrize("tick_hz", [20, 30, 59.94])
def test_late_wake_ups_do_not_add_up_to_drift(tick_hz):
    rng, clock, steps = random.Random(1), TickClock(tick_hz, 1000.0), 0
    while steps < 50_000:
        steps += clock.take_due(clock.due_at_s + rng.uniform(0, 2.5 / tick_hz))
    assert clock.due_at_s == pytest.approx(1000 + steps / tick_hz, abs=1e-9)
    assert clock.skipped == 0


def test_a_step_is_due_at_its_moment_and_not_before():
    clock = TickClock(30, 123_456.789)
    for _ in range(1000):
        assert clock.take_due(clock.due_at_s - 1e-4) == 0
        assert clock.take_due(clock.due_at_s) == 1


def test_a_stall_is_caught_up_so_far_and_the_rest_is_given_up():
    clock = TickClock(20, 0.0, catch_up_steps=4)
    assert clock.take_due(10.01) == 5
    assert clock.skipped == 201 - 5
    assert clock.take_due(10.02) == 0
    assert clock.due_at_s == pytest.approx(10.05)


@pytest.mark.parametrize("count", [2, 3, 10, 100, 1024])
def test_any_number_of_clocks_is_spread_over_the_tick(count):
    moments = [*sorted(map(stagger, range(count))), 1]
    assert min(b - a for a, b in itertools.pairwise(moments)) > 0.4 / count


def test_a_round_trip_starts_at_its_first_sample_and_is_smoothed():
    trip = RoundTrip()
    assert trip.seconds is None
    trip.add(0.1)
    trip.add(0.9)
    assert trip.seconds == pytest.approx(0.2)


def test_the_offset_comes_from_the_quickest_recent_trip():
    clock = PeerClock()
    assert clock.offset_s is None
    clock.add(0.0, 100.01, 0.02)
    clock.add(1.0, 101.50, 1.51)  # held up on its way out
    assert clock.offset_s == pytest.approx(100)
    for n in range(2, 10):
        clock.add(n, n + 200.05, n + 0.1)
    assert clock.offset_s == pytest.approx(200)


@pytest.mark.parametrize(
    "sample", [(2, 0, 1), (math.nan, 0, 1), (0, math.inf, 1), (-math.inf, 0, 1)]
)
def test_an_impossible_sample_is_ignored(sample):
    clock = PeerClock()
    clock.add(*sample)
    assert (clock.offset_s, clock.round_trip.seconds) == (None, None)
