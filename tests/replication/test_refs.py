"""A Ref reads as absent while its target is, and resolves when that arrives."""

import pytest
from twins import zoo

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game())


@pytest.mark.parametrize("schema_only", [False, True])
def test_a_ref_follows_its_target_in_and_out_of_scope(sim, schema_only):
    ann, animal = zoo.join(sim, schema_only=schema_only)
    animal.notes.friend = rock = sim.world.spawn(zoo.Rock, at=(0, 50))
    for rock.transform.x, is_near in [(0, False), (45, True), (0, False), (55, True)]:
        sim.step()
        friend = ann.me.notes.friend
        assert (friend and friend.id) == (rock.id if is_near else None)
    assert animal.notes.friend == rock


def test_a_ref_to_the_despawned_does_not_find_whatever_takes_its_place(sim):
    ann, animal = zoo.join(sim)
    animal.notes.friend = rock = sim.world.spawn(zoo.Rock, at=(50, 50))
    sim.step()
    sim.world.despawn(rock)
    for _ in range(3):
        assert animal.notes.friend is None
        assert sim.world.all(zoo.Animal).notes.friend.tolist() == [0]
        sim.world.spawn(zoo.Rock, at=(50, 50))
        sim.step()
        assert ann.me.notes.friend is None


@pytest.mark.parametrize("ticks_away", [0, 3])
def test_a_ref_finds_a_restored_entity_again(sim, ticks_away):
    ann, animal = zoo.join(sim)
    animal.notes.friend = rock = sim.world.spawn(zoo.Rock, at=(50, 50), gear={"level": 4})
    sim.step()
    record = sim.world.store(rock)
    for _ in range(ticks_away):
        sim.world.spawn(zoo.Bird)
        sim.step()
    sim.world.restore(record)
    sim.step()
    assert ann.me.notes.friend.gear.level == animal.notes.friend.gear.level == 4


def test_a_ref_resolves_when_the_budget_lets_its_target_through(sim):
    ann, animal = zoo.join(sim)
    ann.session.budget_bytes_per_s = 600
    sim.world.spawn_many(zoo.Rock, 30, at=(51, 50))
    animal.notes.friend = rock = sim.world.spawn(zoo.Rock, at=(75, 50))
    sim.step()
    assert ann.me.notes.friend is None
    assert ann.world.all(zoo.Animal).notes.friend.tolist() == [0]
    sim.run(seconds=2)
    assert ann.me.notes.friend.id == rock.id


def test_a_ref_refuses_a_handle_from_a_mirror(sim):
    ann, animal = zoo.join(sim)
    sim.step()
    with pytest.raises(ValueError, match=r"use world\.get"):
        animal.notes.friend = ann.me
