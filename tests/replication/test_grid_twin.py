"""Radius, nearest and pair queries against brute force."""

import itertools
import math

import numpy as np
import pytest
from twins.zoo import Bird, Board, Rock, make_game

import overworld as ow

RADII_M = [0, 0.5, 5, 25, 1e6, math.inf]


def scattered(seed):
    """Points on a lattice, so that many are exactly a radius apart, some outside the world."""
    world = ow.Simulation(make_game(size_m=(100, 40)), seed=seed).world
    for kind in (Bird, Rock):
        count = world.rng.choice([0, 1, 12, 60])
        spawned = world.spawn_many(kind, count)
        spawned.transform.x = world.rng.integers(-2, 24, count) * 5
        spawned.transform.y = world.rng.integers(-10, 50, count)
        world.despawn(spawned[world.rng.random(count) < 0.1])
    return world


def places(selection):
    xs, ys = selection.transform.x.tolist(), selection.transform.y.tolist()
    return dict(zip(selection.ids.tolist(), zip(xs, ys, strict=True), strict=True))


@pytest.mark.parametrize("seed", range(12))
def test_within_and_nearest_find_what_brute_force_does(seed):
    world = scattered(seed)
    among = world.all(Rock)[:: 1 + seed % 2]
    for centre, radius_m in itertools.product([(50, 20), (-7, 300), *list(among)[:2]], RADII_M):
        others = places(among)
        point = others.pop(centre.id) if isinstance(centre, Rock) else centre
        away_m = {key: math.dist(point, place) for key, place in others.items()}
        near = {key: metres for key, metres in away_m.items() if metres <= radius_m}

        assert sorted(world.within(among, of=centre, radius_m=radius_m).ids) == sorted(near)
        nearest = world.nearest(among, to=centre, within_m=radius_m)
        assert (nearest and near[nearest.id]) == min(near.values(), default=None)


@pytest.mark.parametrize("seed", range(12))
def test_pairs_are_those_of_brute_force_each_once_and_the_closest_first(seed):
    world = scattered(seed)
    birds, rocks = world.all(Bird), world.all(Rock)
    sides = [(birds, rocks), (rocks, rocks), (rocks[::2], rocks[::3])]
    for (first, second), radius_m in itertools.product(sides, RADII_M):
        both = itertools.product(places(first).items(), places(second).items())
        away_m = {frozenset((a, b)): math.dist(p, q) for (a, p), (b, q) in both if a != b}
        near = {pair: metres for pair, metres in away_m.items() if metres <= radius_m}

        pairs = world.pairs(first, second, within_m=radius_m)
        found = list(map(frozenset, np.column_stack([pairs.first.ids, pairs.second.ids]).tolist()))
        assert len(found) == len(near)
        assert set(found) == set(near)
        assert np.isin(pairs.first.ids, first.ids).all()
        assert np.allclose(pairs.distance_m, [near[pair] for pair in found])
        assert np.allclose(pairs.distance_m, sorted(near.values()))


def test_an_entity_at_nan_is_near_nothing():
    world = ow.Simulation(make_game()).world
    rocks = world.spawn_many(Rock, 3, at=(1, 1))
    rocks.transform.x[0] = math.nan
    assert len(world.pairs(rocks, rocks, within_m=5)) == 1
    assert len(world.within(rocks, of=(1, 1), radius_m=5)) == 2


@pytest.mark.parametrize("steps_between", [False, True])
def test_pairs_stay_paired_when_rows_move_inside_the_loop(steps_between):
    sim = ow.Simulation(make_game())
    world = sim.world
    birds = list(world.spawn_many(Bird, at=[(10, 10), (30, 10), (50, 10)]))
    rocks = list(world.spawn_many(Rock, at=[(10, 11), (30, 12), (50, 13)]))
    met = []
    for bird, rock in world.pairs(Bird, Rock, within_m=4):
        if not met:
            world.despawn(birds[1])
            world.restore(world.store(bird))
            if steps_between:
                sim.step()
        if bird.alive:
            met.append((bird, rock))
    assert met == [(birds[0], rocks[0]), (birds[2], rocks[2])]


def test_a_query_on_a_type_with_no_place_says_so():
    world = ow.Simulation(make_game()).world
    with pytest.raises(TypeError, match="Board has no position"):
        world.nearest(Board, to=(0, 0))
