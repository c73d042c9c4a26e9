"""Walking into, through and out of caves."""

import functools
import math

import numpy as np
import pytest
from walks import Dog, Person, follow, start, walk

import overworld as ow
from overworld.kits.navigation import Navigation
from overworld.kits.terrain import Terrain, sketch


@functools.cache
def mine():
    """Level land at 30 m. A ramp at y = 22 sinks eastwards from x = 10 and is open up to x = 26. At
    x = 70 it turns back and sinks on, to end under itself at x = 40, in the second level.
    """

    def upper(x, y):
        return (x > 10) & (x < 74) & (abs(y - 22) < 2)

    def lower(x, y):
        bend = (abs(x - 72) < 2) & (y > 24) & (y < 32)
        back = (x > 38) & (x < 72) & (abs(y - 30) < 2)
        return bend | back | ((abs(x - 40) < 2) & (y > 14) & (y < 30))

    def floors(x, y):
        return np.stack([30 - (x - 10) / 5, 17.6 - (72 - x).clip(0) / 5])

    def roofs(x, y):
        return (floors(x, y) + 3.2) * np.stack([upper(x, y), lower(x, y)])

    return sketch(384, height=30, cave_floor=floors, cave_roof=roofs)


def begin():
    sim = start(mine())
    Terrain.of(sim.world).keep(*np.mgrid[64:384:128, 64:384:128], now=True)
    return sim


def assert_is_on_the_ground(sim, track):
    x, y, z = track.T
    assert np.allclose(z, Terrain.of(sim.world).floor(x, y, z + 0.1), atol=0.03)
    assert abs(np.diff(z)).max() <= 0.6


@pytest.mark.parametrize("at", [(5, 22), (41, 23), (300, 200)])
def test_a_walker_finds_an_entity_in_the_second_level_from_anywhere_above(at):
    sim = begin()
    miner = sim.world.spawn(Person, at=(41, 23, 11.4))
    track = walk(sim, (*at, 30), task := ow.GoTo(miner, speed_m_s=12, within_m=1))
    assert task.status == "done"
    assert math.dist(track[-1], (41, 23, 11.4)) < 1.2
    assert_is_on_the_ground(sim, track)
    assert Navigation.of(sim.world).is_reachable(at, miner)


@pytest.mark.parametrize("to", [(60, 60), (350, 300)])
def test_a_walker_leaves_a_cave_by_its_mouth_for_a_point_in_the_open(to):
    sim = begin()
    track = walk(sim, (41, 17, 11.4), task := ow.GoTo(to, speed_m_s=12))
    assert (task.status, *track[-1]) == ("done", *to, 30)
    assert track[:, 0].min() < 15
    assert_is_on_the_ground(sim, track)
    assert Navigation.of(sim.world).is_reachable((41, 17, 11.4), to)


def test_a_walk_over_a_cave_stays_in_the_open_and_out_of_the_pit():
    sim = begin()
    for at, to in [((5, 22), (60, 22)), ((22, 15), (22, 28))]:
        track = walk(sim, (*at, 30), task := ow.GoTo(to, speed_m_s=8))
        assert (task.status, *track[-1]) == ("done", *to, 30)
        assert track[:, 2].min() > 29


def test_a_follower_goes_in_and_comes_out_again():
    sim = begin()
    leader, dog = sim.world.spawn(Person, at=(60, 22, 20)), sim.world.spawn(Dog, at=(5, 30, 30))
    dog.tasks.start(ow.Follow(leader, speed_m_s=9))
    for to in (None, (60, 12)):
        if to:
            follow(sim, leader, leader.tasks.start(ow.GoTo(to, speed_m_s=6)))
        sim.run(seconds=9)
        here, there = ((it.x, it.y, it.z) for it in (dog.transform, leader.transform))
        assert math.dist(here, there) < 2.2
    assert dog.transform.z == 30
