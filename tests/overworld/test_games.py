"""`roam` and `crowd` are the workloads that the benchmarks claim to measure."""

import numpy as np
import pytest

import overworld as ow
from overworld.games import crowd, roam


def places(selection):
    return np.column_stack([selection.transform.x, selection.transform.y])


def is_even(points, size_m, cells):
    """Whether each square of a grid holds its share, to within five standard deviations."""
    counts, *_ = np.histogram2d(*points.T, bins=cells, range=[(0, size_m)] * 2)
    share = len(points) / cells**2
    return np.abs(counts - share).max() < 5 * share**0.5


@pytest.fixture
def sim():
    return ow.Simulation(roam.game, seed=1)


def test_roam_spreads_ten_thousand_creatures_over_two_kilometres_and_they_stay_spread(sim):
    creatures = sim.world.all("Creature")
    assert (sim.world.size_m, sim.world.tick_hz, len(creatures)) == ((2000, 2000), 20, 10_000)
    assert is_even(places(creatures), 2000, 5)
    sim.run(seconds=30)
    assert is_even(places(creatures), 2000, 5)
    assert np.isin(places(creatures), (0, 2000)).sum() < 10
    assert "bad_values" not in sim.counters


def test_half_of_the_creatures_move_at_a_walk_and_turn_now_and_then(sim):
    creatures = sim.world.all("Creature")
    sim.run(seconds=2)
    before, heading = places(creatures), creatures.transform.heading.copy()
    sim.step()
    is_inside = ((before > 1) & (before < 1999)).all(axis=1)
    speed_m_s = np.hypot(*(places(creatures) - before).T) * 20
    moving = speed_m_s[is_inside & (speed_m_s > 0)]
    assert (speed_m_s > 0).sum() == 5000
    assert (moving.min(), moving.max()) == pytest.approx((1.5, 5), abs=0.01)
    assert 20 < (creatures.transform.heading != heading).sum() < 150


def test_one_creature_in_a_hundred_changes_health_or_activity_in_each_tick(sim):
    vitals, changes = sim.world.all("Creature").vitals, np.zeros(2)
    for _ in range(50):
        before = np.array([vitals.health, vitals.activity])
        sim.step()
        changes += (np.array([vitals.health, vitals.activity]) != before).sum(axis=1)
    assert changes / 50 == pytest.approx([50, 50], rel=0.1)
    assert (before.min(), before.max()) == (0, 255)


def test_a_player_is_sent_every_change_within_150_m_in_the_tick_that_it_happens(sim):
    ann, creatures = sim.join(schema_only=True), sim.world.all("Creature")
    ann.set_input(x=1)
    for _ in range(20):
        sim.step()
        held = ann.world.all("Creature")
        real = creatures[np.searchsorted(creatures.ids, held.ids)]
        assert set(sim.world.within(creatures, of=ann.session.avatar, radius_m=150).ids) <= set(
            held.ids
        )
        assert np.abs(places(held) - places(real)).max() <= 0.0101
        assert np.array_equal(held.vitals.health, real.vitals.health)
        assert np.array_equal(held.vitals.activity, real.vitals.activity)
        assert np.cos(held.transform.heading - real.transform.heading).min() > 0.9999
    assert ann.session.view_m == 150


@pytest.mark.parametrize("game", [roam.game, crowd.game], ids=repr)
@pytest.mark.parametrize(("x", "y"), [(1, 0), (-1, -1)])
def test_a_player_walks_at_five_metres_a_second_in_any_direction(game, x, y):
    sim = ow.Simulation(game, tunables={"entities": 0})
    ann = sim.join()
    transform = ann.session.avatar.transform
    transform.x = transform.y = 50
    ann.set_input(x=x, y=y)
    sim.run(seconds=2)
    assert np.hypot(transform.x - 50, transform.y - 50) == pytest.approx(10)


def test_roam_spreads_its_players_evenly():
    sim = ow.Simulation(roam.game, tunables={"entities": 0})
    for _ in range(200):
        sim.join()
    assert is_even(places(sim.world.all("Player")), 2000, 2)


def test_in_crowd_everyone_sees_everyone_even_from_opposite_corners():
    sim = ow.Simulation(crowd.game)
    clients = [sim.join() for _ in range(20)]
    corners = sim.world.all("Player")[:2].transform
    corners.x, corners.y = ([0, side_m] for side_m in sim.world.size_m)
    sim.step()
    assert sim.world.entity_count == 20
    assert {len(client.world.all("Player")) for client in clients} == {20}


@pytest.mark.parametrize("game", [roam.game, crowd.game], ids=repr)
def test_the_tunable_entities_sets_the_number_of_creatures(game):
    assert ow.Simulation(game, tunables={"entities": "123"}).world.entity_count == 123
