"""Values that a field cannot hold."""

import math

import pytest
from twins import zoo

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game())


def nested(depth):
    return [nested(depth - 1)] if depth else []


@pytest.mark.parametrize(
    ("path", "value", "error"),
    [
        ("stats.health", 101, ValueError),
        ("stats.health", -1, ValueError),
        ("stats.health", 1.5, TypeError),
        ("stats.health", "7", TypeError),
        ("stats.health", math.nan, ValueError),
        ("stats.speed", 5.001, ValueError),
        ("stats.fuel", math.nan, ValueError),
        ("stats.aim", math.inf, ValueError),
        ("stats.armed", 2, TypeError),
        ("stats.gait", "fly", ValueError),
        ("stats.mood", "c", ValueError),
        ("notes.friend", 1, TypeError),
        ("notes.title", "x" * 201, ValueError),
        ("notes.title", b"x", TypeError),
        ("notes.title", "\ud800", ValueError),
        ("notes.items", "x" * 1024, ValueError),
        ("notes.items", [{"a": math.nan}], ValueError),
        ("notes.items", 2**64, ValueError),
        ("notes.items", {1, 2}, TypeError),
        ("notes.items", {(1, 2): 3}, TypeError),
        ("notes.items", nested(20), ValueError),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_one_bad_assignment_raises_naming_the_field_and_changes_nothing(sim, path, value, error):
    node_name, name = path.split(".")
    node = getattr(sim.world.spawn(zoo.Animal), node_name)
    before = getattr(node, name)
    with pytest.raises(error, match=f"Animal.{path} "):
        setattr(node, name, value)
    assert getattr(node, name) == before


def test_a_column_is_clamped_with_a_warning_that_names_the_field(sim, caplog):
    ann, _ = zoo.join(sim)
    sim.world.all(zoo.Animal).stats.health -= 1000
    sim.step()
    assert ann.me.stats.health == 0
    assert "Animal.stats.health" in caplog.text
    assert "1 out of range" in caplog.text


def test_a_field_that_clamps_does_so_quietly(sim, caplog):
    ann, animal = zoo.join(sim)
    animal.stats.fuel, animal.transform.x = 7, -3
    assert (animal.stats.fuel, animal.transform.x) == (1, 0)
    sim.world.all(zoo.Animal).transform.y += 1e9
    sim.step()
    assert ann.me.transform.y == zoo.SIZE_M
    assert not caplog.text


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_nan_in_a_column_is_put_back_and_never_sent(sim, caplog, value):
    ann, animal = zoo.join(sim, at=(40, 50))
    sim.step()
    sim.world.all(zoo.Animal).transform.x[:] = value
    sim.step()
    assert animal.transform.x == ann.me.transform.x == 40
    assert "Animal.transform.x" in caplog.text


def test_an_enum_column_is_clamped_to_its_choices(sim, caplog):
    ann, _ = zoo.join(sim)
    sim.world.all(zoo.Animal).stats.gait += 40
    sim.step()
    assert ann.me.stats.gait == "run"
    assert "Animal.stats.gait" in caplog.text
