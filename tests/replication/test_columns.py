"""A write to a column works or raises. It is never lost."""

import operator

import numpy as np
import pytest
from twins import zoo
from twins.zoo import Animal, Mood

import overworld as ow

MASK = np.array([True, False, True])


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game())


@pytest.fixture(params=["contiguous", "gathered", "after a despawn"])
def animals(request, sim):
    if request.param == "contiguous":
        return sim.world.spawn_many(Animal, 3)
    spawned = sim.world.spawn_many(Animal, 4)
    if request.param == "gathered":
        return spawned[[3, 0, 2]]
    sim.world.despawn(spawned[1])
    return sim.world.all(Animal)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("stats.health", 7),
        ("stats.speed", 1.5),
        ("stats.armed", False),
        ("stats.mood", Mood.ANGRY),
        ("stats.gait", "run"),
        ("notes.title", "masked"),
        ("notes.items", [3, 4]),
        ("notes.friend", "itself"),
        ("gear.pouch.coins", 9),
    ],
)
def test_a_masked_write_reaches_the_entities_and_the_client(sim, animals, path, value):
    ann, read = sim.join(), operator.attrgetter(path)
    ann.session.viewpoint = (0, 0)
    value, before = animals[0] if value == "itself" else value, read(animals[1])
    read(animals)[MASK] = value
    assert [read(animal) for animal in animals] == [value, before, value]
    sim.assert_converged()


def test_arithmetic_in_place_is_kept(animals):
    animals.stats.health -= 10
    animals.stats.health[MASK] -= 5
    held = animals.stats.health
    held //= 5
    np.add.at(animals.stats.health, [1, 1], 1)
    np.minimum(animals.stats.health, 19, out=animals.stats.health)
    assert [animal.stats.health for animal in animals] == [17, 19, 17]


@pytest.mark.parametrize(
    "write",
    [
        lambda column: column.fill(7),
        lambda column: column.put([0, 1, 2], 7),
        lambda column: np.copyto(column, 7),
        lambda column: np.putmask(column, [True] * 3, 7),
        lambda column: np.place(column, [True] * 3, 7),
        lambda column: np.clip(column, 7, 7, out=column),
        lambda column: np.take([7], [0, 0, 0], out=column),
        lambda column: column[:].__setitem__(slice(None), 7),
        lambda column: column[:].__isub__(93),
        lambda column: column.flat.__setitem__(slice(None), 7),
        lambda column: np.asarray(column).__setitem__(slice(None), 7),
        lambda column: column.reshape(3, 1).__setitem__(slice(None), 7),
        lambda column: column.reshape(3, 1).__isub__(93),
    ],
)
def test_any_other_way_to_write_works_or_raises(animals, write):
    try:
        write(animals.stats.health)
    except ValueError:
        expected = 100
    else:
        expected = 7
    assert [animal.stats.health for animal in animals] == [expected] * 3


def test_enum_and_ref_columns_compare_with_values(animals):
    animals.stats.gait = ["run", "idle", "run"]
    animals.notes.friend = [animals[1], None, animals[1]]
    assert (animals.stats.gait == "run").tolist() == MASK.tolist()
    assert (animals.notes.friend == animals[1]).tolist() == MASK.tolist()
    with pytest.raises(ValueError, match=r"Animal\.stats\.gait must be one of"):
        animals.stats.gait == "rnu"  # noqa: B015


@pytest.mark.parametrize(
    ("name", "values", "error"),
    [("health", [1, 2], ValueError), ("health", [1.5] * 3, TypeError), ("speed", "x", TypeError)],
)
def test_assigning_the_wrong_shape_or_kind_names_the_field(animals, name, values, error):
    with pytest.raises(error, match=f"Animal.stats.{name} takes"):
        setattr(animals.stats, name, values)


def test_a_view_taken_before_a_spawn_or_a_tick_refuses_writes(sim):
    animals = sim.world.spawn_many(Animal, 3)
    for move_on in (lambda: sim.world.spawn_many(Animal, 100), sim.step):
        health = animals.stats.health
        move_on()
        with pytest.raises(ValueError, match="read-only"):
            health[0] = 1


def test_a_write_through_a_slice_of_outgrown_memory_is_reported(sim):
    health = sim.world.spawn_many(Animal, 3).stats.health[:2]
    sim.world.spawn_many(Animal, 100)
    health[0] = 1
    with pytest.raises(ValueError, match=r"Animal\.stats\.health was written through"):
        sim.step()


def test_a_gathered_column_still_writes_after_its_table_grows(sim):
    animals = sim.world.spawn_many(Animal, 3)[MASK]
    health = animals.stats.health
    sim.world.spawn_many(Animal, 100)
    health[1] = 5
    assert animals[1].stats.health == 5


def test_a_column_that_has_lost_entities_does_not_write_to_the_wrong_one(sim):
    animals = sim.world.spawn_many(Animal, 3)
    gaits = animals.stats.gait
    sim.world.despawn(animals[0])
    sim.step()
    with pytest.raises(ValueError, match="Read the column again"):
        gaits[1] = "run"
    assert [animal.stats.gait for animal in animals] == ["walk", "walk"]


def test_a_selection_that_repeats_an_entity_refuses_a_write_of_many_values(sim):
    twice = sim.world.spawn_many(Animal, 2)[[0, 0]]
    with pytest.raises(ValueError, match="more than once"):
        twice.stats.health -= 1


def test_a_misspelt_column_is_not_created(animals):
    with pytest.raises(AttributeError, match="Did you mean 'health'"):
        animals.stats.helth = 1
    with pytest.raises(AttributeError, match="assign to a column"):
        animals.health = 1
