import itertools
import math

import pytest
from smallgames import Collar, Dog, Health, Hero, Rock, Rule, empty_world

import overworld as ow


def distance_m(a, b):
    return math.hypot(a.transform.x - b.transform.x, a.transform.y - b.transform.y)


@pytest.fixture
def world():
    world = empty_world(seed=3)
    world.spawn_many(Hero, at=world.rng.uniform(0, 200, (30, 2)))
    world.spawn_many(Dog, at=world.rng.uniform(0, 200, (60, 2)))
    world.despawn(world.all(Dog)[::7])
    return world


def test_having_gives_a_selection_for_each_type_with_all_the_nodes():
    world = empty_world()
    for entity_type in (Hero, Dog, Rock, Rule):
        world.spawn(entity_type)

    def types(*nodes, **options):
        return {selection[0].type_name for selection in world.having(*nodes, **options)}

    assert types(Health) == types(Health, clones=True) == {"Hero", "Dog"}
    assert types(ow.Transform, Collar) == {"Dog"}
    with pytest.raises(TypeError, match=r"ow\.Node"):
        world.having(Dog)


def test_node_finds_a_node_whatever_its_type_calls_it():
    world = empty_world()
    hero, dog = world.spawn(Hero), world.spawn(Dog)
    for selection in world.having(Health):
        selection.node(Health).points -= 10
    dog.node(Health).points -= 1
    assert (hero.health.points, dog.vigour.points) == (90, 89)
    with pytest.raises(TypeError, match="Collar"):
        hero.node(Collar)


def test_within_finds_what_a_loop_finds_and_never_the_asker(world):
    for dog in world.all(Dog):
        near = {other for other in world.all(Dog) if other != dog and distance_m(dog, other) <= 40}
        assert set(world.within(Dog, of=dog, radius_m=40)) == near


def test_nearest_finds_what_a_loop_finds(world):
    some = world.all(Dog)[10:]
    for hero in world.all(Hero):
        assert world.nearest(some, to=hero) == min(some, key=lambda dog: distance_m(hero, dog))
    assert world.nearest(Dog, to=(900, 900), within_m=50) is None
    assert world.nearest(Rock, to=(0, 0)) is None


def test_pairs_finds_what_a_loop_finds_with_the_closest_first(world):
    every = itertools.product(world.all(Hero), world.all(Dog))
    near = sorted((pair for pair in every if distance_m(*pair) <= 25), key=lambda p: distance_m(*p))
    pairs = world.pairs(Hero, Dog, within_m=25)
    assert list(pairs) == near != []
    assert pairs.distance_m == pytest.approx([distance_m(*pair) for pair in near])


def test_pairs_within_one_type_come_once(world):
    near = [pair for pair in itertools.combinations(world.all(Dog), 2) if distance_m(*pair) <= 25]
    found = list(world.pairs(Dog, Dog, within_m=25))
    assert len(found) == len(near) > 0
    assert set(map(frozenset, found)) == set(map(frozenset, near))


def test_a_query_sees_a_move_made_just_before_it_and_ignores_height():
    world = empty_world()
    rock = world.spawn(Rock, at=(900, 900, 500))
    world.owned(Rock).transform.x -= 890
    assert list(world.within(Rock, of=(13, 904), radius_m=5)) == [rock]


def test_what_a_query_finds_can_be_written_as_columns():
    world = empty_world()
    dogs = world.spawn_many(Dog, at=[(0, 0), (50, 0), (3, 0)])
    world.within(Dog, of=(0, 0), radius_m=5).vigour.points -= 40
    assert dogs.vigour.points.tolist() == [60, 100, 60]


def test_a_query_refuses_a_bad_distance_or_a_type_with_no_position(world):
    with pytest.raises(ValueError, match="radius_m"):
        world.within(Dog, of=(0, 0), radius_m=math.nan)
    with pytest.raises(TypeError, match="Rule has no position"):
        world.nearest(Rule, to=(0, 0))
