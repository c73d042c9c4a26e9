"""Every kind of field, from the authority to a clone."""

import copy
import math

import numpy as np
import pytest
from twins import zoo
from twins.zoo import Mood

import overworld as ow

# The node, the field, what is written, and what a clone reads
VALUES = [
    ("stats", "health", np.int8(0), 0),
    ("stats", "score", -(2**51), -(2**51)),
    ("stats", "score", 12.0, 12),
    ("stats", "speed", 1.23456, 1.23),
    ("stats", "speed", -5, -5.0),
    ("stats", "aim", math.pi / 2, math.pi / 2),
    ("stats", "aim", 5.5 * math.pi, -math.pi / 2),
    ("stats", "aim", math.pi, -math.pi),
    ("stats", "armed", False, False),
    ("stats", "gait", "run", "run"),
    ("notes", "title", "naïve 😀\0", "naïve 😀\0"),
    ("notes", "title", "", ""),
    ("notes", "items", None, None),
    ("notes", "items", True, True),
    ("transform", "z", -12.345, -12.34),
]


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game())


@pytest.mark.parametrize("schema_only", [False, True])
@pytest.mark.parametrize(("node", "name", "written", "read"), VALUES)
def test_a_value_reaches_a_clone(sim, schema_only, node, name, written, read):
    ann, animal = zoo.join(sim, schema_only=schema_only)
    sim.step()
    setattr(getattr(animal, node), name, written)
    sim.step()
    value = getattr(getattr(ann.me, node), name)
    assert value == pytest.approx(read)
    assert type(value) is type(read)


def test_the_authority_keeps_a_float_exactly(sim):
    _, animal = zoo.join(sim)
    animal.stats.speed, animal.stats.aim = 1.23456, 100.5
    sim.step()
    assert (animal.stats.speed, animal.stats.aim) == (1.23456, 100.5)


def test_a_default_reads_on_a_clone_as_it_would_if_it_were_sent(sim):
    ann, animal = zoo.join(sim)
    sim.step()
    unsent = ann.me.stats.speed, ann.me.stats.aim
    for animal.stats.speed, animal.stats.aim in [(1, 1), (0.123, 7.0)]:
        sim.step()
    assert (ann.me.stats.speed, ann.me.stats.aim) == unsent


def test_an_enum_member_is_its_name_to_a_client_without_the_game(sim):
    (ann, animal), (bob, _) = zoo.join(sim), zoo.join(sim, schema_only=True)
    animal.stats.mood = Mood.ANGRY
    sim.step()
    assert ann.me.stats.mood is Mood.ANGRY
    assert bob.world.get(animal.id).stats.mood == "ANGRY"


@pytest.mark.parametrize("schema_only", [False, True])
def test_data_carries_nested_values_and_numpy(sim, schema_only):
    ann, animal = zoo.join(sim, schema_only=schema_only)
    animal.notes.items = {"a": (1, np.float32(0.5)), 2: np.arange(2), b"k": {"deep": 2**64 - 1}}
    sim.step()
    assert ann.me.notes.items == {"a": [1, 0.5], 2: [0, 1], b"k": {"deep": 2**64 - 1}}


def test_data_that_python_calls_equal_is_still_sent(sim):
    ann, animal = zoo.join(sim)
    for animal.notes.items in (1, 1.0, True):
        sim.step()
        assert type(ann.me.notes.items) is type(animal.notes.items)
    assert ann.me.notes.items is True


@pytest.mark.parametrize(
    "change",
    [
        lambda items: items.pop("list"),
        lambda items: items.update(a=1),
        lambda items: items.__setitem__("a", 1),
        lambda items: items["list"].append(1),
        lambda items: items["list"].sort(),
        lambda items: items["list"].__iadd__([1]),
        lambda items: items["list"][0].clear(),
    ],
)
def test_data_cannot_be_changed_in_place(sim, change):
    ann, animal = zoo.join(sim)
    animal.notes.items = {"list": [{"b": 2}]}
    sim.step()
    for entity in (animal, ann.me):
        with pytest.raises(TypeError, match="Assign a new one"):
            change(entity.notes.items)


def test_data_is_detached_from_what_was_assigned_and_from_its_copies(sim):
    _, animal = zoo.join(sim)
    animal.notes.items = given = [[1]]
    given[0].append(2)
    copy.deepcopy(animal.notes.items)[0].append(3)
    assert animal.notes.items == [[1]]


def test_a_subclass_of_a_field_behaves_as_that_field():
    class Owner(ow.Ref):
        pass

    class Side(ow.Enum):
        pass

    class Tag(ow.Node):
        owner = Owner()
        side = Side("left", "right")

    class Dog(ow.Entity):
        tag = Tag()

    dog = ow.Simulation(ow.Game("dogs", entities=[Dog])).world.spawn(Dog)
    dog.tag.owner = dog
    assert (dog.tag.owner, dog.tag.side) == (dog, "left")
