import math

import numpy as np
import pytest
from smallgames import CENTRE, Dog, Hero, Rock, Rule, empty_world, hero_game, small_game

import overworld as ow


def test_spawn_fills_the_nodes_that_it_is_given_and_defaults_the_rest():
    world = empty_world()
    hero = world.spawn(Hero, at=(1, 2, 3))
    dog = world.spawn("Dog", at=hero, collar={"name": "Rex", "owner": hero, "mood": "cross"})
    assert (dog.transform.x, dog.transform.y, dog.transform.z) == (1, 2, 3)
    assert (dog.collar.name, dog.collar.owner, dog.collar.mood) == ("Rex", hero, "cross")
    assert dog.vigour.points == 100
    assert isinstance(dog, Dog)
    assert world.get(dog.id) == dog


def test_ten_thousand_are_spawned_in_a_call_and_reach_a_client():
    sim = ow.Simulation(hero_game())
    ann = sim.join()
    points, vigour = sim.world.rng.uniform(0, 1000, (10_000, 2)), np.arange(10_000) % 101
    dogs = sim.world.spawn_many(Dog, at=points, vigour={"points": vigour}, collar={"name": "Pup"})

    assert len(set(dogs.ids)) == len(sim.world.all(Dog)) == 10_000
    assert np.array_equal(dogs.transform.y, points[:, 1])
    assert np.array_equal(dogs.vigour.points, vigour)
    assert set(dogs.collar.name) == {"Pup"}
    sim.assert_converged()
    assert len(ann.world.all(Dog)) == (np.hypot(*(points - CENTRE).T) <= 100).sum()


def test_spawn_many_takes_a_count_with_one_place_for_all():
    world = empty_world()
    assert world.spawn_many(Rock, 3, at=(7, 8)).transform.x.tolist() == [7, 7, 7]
    assert len(world.spawn_many(Rock, 0)) == len(world.spawn_many(Rock, at=[])) == 0


class Stranger(ow.Entity):
    pass


FAILURES = {
    "undeclared type": (LookupError, "Game.entities", lambda w: w.spawn(Stranger)),
    "misspelt node": (TypeError, "vigour", lambda w: w.spawn(Dog, vigor={"points": 1})),
    "misspelt field": (TypeError, "points", lambda w: w.spawn(Dog, vigour={"pints": 1})),
    "bare value": (TypeError, "dict", lambda w: w.spawn(Dog, vigour=5)),
    "range": (ValueError, "Dog.vigour.points", lambda w: w.spawn(Dog, vigour={"points": 101})),
    "NaN": (ValueError, "transform.x", lambda w: w.spawn(Dog, at=(math.nan, 0))),
    "no point": (TypeError, "at takes", lambda w: w.spawn(Dog, at=5)),
    "no transform": (TypeError, "no position", lambda w: w.spawn(Rule, at=(1, 1))),
    "controller": (TypeError, "Session", lambda w: w.spawn(Dog, controller="ann")),
    "visibility": (TypeError, "Visibility", lambda w: w.spawn(Dog, visibility="hidden")),
    "foreign Ref": (
        ValueError,
        "another world",
        lambda w: w.spawn(Dog, collar={"owner": empty_world().spawn(Hero)}),
    ),
    "no count": (TypeError, "count", lambda w: w.spawn_many(Dog)),
    "negative count": (TypeError, "count", lambda w: w.spawn_many(Dog, -1)),
    "too few places": (ValueError, "or 3", lambda w: w.spawn_many(Dog, 3, at=[(1, 1), (2, 2)])),
    "no places": (ValueError, "or 3", lambda w: w.spawn_many(Dog, 3, at=[])),
    "short column": (ValueError, "or 3", lambda w: w.spawn_many(Dog, 3, vigour={"points": [1, 2]})),
    "last value": (
        ValueError,
        "Dog.collar.name",
        lambda w: w.spawn_many(Dog, 2, collar={"name": ["Rex", "x" * 17]}),
    ),
}


@pytest.mark.parametrize(("error", "text", "call"), FAILURES.values(), ids=FAILURES)
def test_a_spawn_that_fails_says_why_and_changes_nothing(error, text, call):
    world = empty_world()
    first = world.spawn(Dog)
    with pytest.raises(error, match=text):
        call(world)
    assert world.entity_count == 1
    assert world.spawn(Dog).id == first.id + 1


def test_a_despawned_entity_is_readable_until_the_tick_ends():
    sim = ow.Simulation(small_game())
    dog = sim.world.spawn(Dog, collar={"name": "Rex"})
    sim.world.despawn(dog)
    assert not dog.alive
    assert sim.world.get(dog.id) is None
    assert len(sim.world.all(Dog)) == len(sim.world.owned(Dog)) == sim.world.entity_count == 0
    assert dog.collar.name == "Rex"

    sim.step()
    with pytest.raises(ow.EntityGone, match=f"Dog {dog.id}"):
        _ = dog.collar.name


def test_despawning_twice_is_harmless():
    sim = ow.Simulation(small_game())
    dogs = sim.world.spawn_many(Dog, 3)
    first, twice = dogs[0], dogs[[1, 1]]
    for _ in range(2):
        sim.world.despawn(first)
        sim.world.despawn(first)
        sim.world.despawn(twice)
        sim.step()
    assert sim.world.entity_count == 1


def test_a_handle_follows_its_entity_and_never_finds_the_one_that_took_its_row():
    sim = ow.Simulation(small_game())
    dogs = sim.world.spawn_many(Dog, 10, vigour={"points": range(10)})
    handles = list(dogs)
    sim.world.despawn(dogs[dogs.vigour.points < 5])
    sim.step()
    newcomers = sim.world.spawn_many(Dog, 100)

    assert [dog.alive for dog in handles] == [False] * 5 + [True] * 5
    assert [dog.vigour.points for dog in handles[5:]] == [5, 6, 7, 8, 9]
    assert dogs.vigour.points.tolist() == [5, 6, 7, 8, 9]
    assert newcomers.ids.min() > handles[-1].id
    with pytest.raises(ow.EntityGone):
        handles[0].vigour.points = 1


def test_a_ref_to_a_despawned_entity_is_empty():
    world = empty_world()
    dog = world.spawn(Dog, collar={"owner": world.spawn(Hero)})
    world.despawn(dog.collar.owner)
    assert dog.collar.owner is None


def test_a_handle_from_a_mirror_is_refused_by_the_world():
    sim = ow.Simulation(hero_game())
    ann = sim.join()
    sim.step()
    with pytest.raises(ValueError, match=rf"world\.get\({ann.me.id}\)"):
        sim.world.despawn(ann.me)
    with pytest.raises(ValueError, match="another world"):
        sim.world.despawn(ann.world.all(Hero))


def test_a_column_taken_before_a_spawn_says_how_to_go_on():
    game = small_game()

    @game.system(ow.Phase.LATE)
    def breed(world, dt_s):
        x = world.owned(Rock).transform.x
        world.spawn(Rock)
        x += 1

    with pytest.raises(ValueError, match="read-only") as raised:
        ow.Simulation(game).step()
    assert "next spawn" in raised.value.__notes__[0]


def test_a_column_out_of_range_is_clamped_with_a_warning_that_names_it(caplog):
    sim = ow.Simulation(small_game())
    dogs = sim.world.spawn_many(Dog, 2, at=(5, 5))
    dogs.vigour.points -= [10, 500]
    dogs.transform.x -= 500
    sim.step()
    assert dogs.vigour.points.tolist() == [90, 0]
    assert dogs.transform.x.tolist() == [0, 0]
    (record,) = caplog.records
    assert "Dog.vigour.points" in record.message
    assert sim.counters["bad_values"] == 1
