import pytest
from hypothesis import given
from hypothesis import strategies as st
from smallgames import small_game, steps

import overworld as ow


class Ordered:
    """A game whose systems only note that they ran."""

    def __init__(self):
        self.game, self._ran = small_game(), []

    def add(self, name, phase=ow.Phase.PHYSICS, **options):
        def system(world, dt_s):
            self._ran.append(name)

        system.__name__ = name
        return self.game.system(phase, **options)(system)

    def order(self):
        ow.Simulation(self.game).step()
        return self._ran


def test_phases_run_in_order_however_they_are_declared():
    systems = Ordered()
    for phase in reversed(ow.Phase):
        systems.add(phase.name, phase)
    assert " ".join(systems.order()) == "INPUT SENSE DECIDE PRE_PHYSICS PHYSICS POST_PHYSICS LATE"


def test_within_a_phase_systems_run_as_declared():
    systems = Ordered()
    for name in "cab":
        systems.add(name)
    assert systems.order() == ["c", "a", "b"]


def test_before_and_after_take_functions_or_names():
    systems = Ordered()
    systems.add("last", after=["first", "middle"])
    middle = systems.add("middle")
    systems.add("first", before=middle)
    assert systems.order() == ["first", "middle", "last"]


def test_a_system_that_goes_before_another_does_not_reorder_the_rest():
    systems = Ordered()
    systems.add("accelerate")
    systems.add("move")
    systems.add("steer", before="accelerate")
    assert systems.order() == ["steer", "accelerate", "move"]


def test_a_system_that_goes_after_another_does_not_reorder_the_rest():
    systems = Ordered()
    systems.add("trail", after="move")
    systems.add("accelerate")
    systems.add("move")
    assert systems.order() == ["accelerate", "move", "trail"]


@given(st.data())
def test_any_demands_that_can_be_met_are_met(data):
    possible = data.draw(st.permutations("abcdef"))
    demands = data.draw(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))))
    edges = [(possible[a], possible[b]) for a, b in demands if a < b]
    systems = Ordered()
    for name in "abcdef":
        systems.add(name, before=[second for first, second in edges if first == name])
    order = [system.name for system in systems.game._blueprint().systems]
    assert sorted(order) == list("abcdef")
    assert all(order.index(first) < order.index(second) for first, second in edges)


def test_a_circle_is_spelt_out():
    systems = Ordered()
    systems.add("hen", before="egg")
    systems.add("egg", before="hen")
    with pytest.raises(ow.DeclarationError, match=r"circle: (hen before egg|egg before hen)"):
        systems.order()


def test_an_order_against_the_phases_is_refused():
    systems = Ordered()
    systems.add("look", ow.Phase.SENSE, after="move")
    systems.add("move", ow.Phase.PHYSICS)
    with pytest.raises(ow.DeclarationError, match="PHYSICS comes after SENSE"):
        systems.order()


def test_a_misspelt_system_gets_a_suggestion():
    systems = Ordered()
    systems.add("gravity")
    systems.add("bounce", after="gravty")
    with pytest.raises(ow.DeclarationError, match=r"bounce .*gravty.*gravity"):
        systems.order()


@pytest.mark.parametrize("tick_hz", [5, 20, 60, 240])
def test_tick_hz_sets_the_number_and_length_of_ticks(tick_hz):
    game, lengths_s = small_game(tick_hz=tick_hz), []
    game.system(ow.Phase.LATE)(lambda world, dt_s: lengths_s.append(dt_s))
    sim = ow.Simulation(game)
    ann = sim.join()
    sim.run(seconds=2)
    assert lengths_s == [1 / tick_hz] * (2 * tick_hz)
    assert (sim.world.tick, sim.world.time_s, ann.tick) == (2 * tick_hz, 2, 2 * tick_hz)


@pytest.mark.parametrize(("every_s", "period"), [(0.5, 10), (0.16, 3), (0.001, 1)])
def test_an_interval_is_whole_ticks_and_dt_s_covers_it(every_s, period):
    game, runs = small_game(), []
    game.system(ow.Phase.LATE, every_s=every_s)(lambda world, dt_s: runs.append((world.tick, dt_s)))
    steps(ow.Simulation(game), 30)
    assert runs == [(tick, period / 20) for tick in range(period, 31, period)]


@pytest.mark.parametrize(
    "options",
    [{"every_s": 0}, {"every_s": 1, "predicted": True}, {"stages": "paused"}, {"stages": []}],
    ids=str,
)
def test_a_bad_option_of_a_system_is_named(options):
    with pytest.raises(ow.DeclarationError, match=next(iter(options))):
        small_game().system(ow.Phase.LATE, **options)
