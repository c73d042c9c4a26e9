import math

import pytest
from smallgames import Bark, Dog, empty_world, small_game, steps

import overworld as ow


@pytest.fixture
def fired():
    return []


@pytest.fixture
def sim(fired):
    game = small_game()
    game.on_event(Bark)(lambda world, event: fired.append((world.tick, event.n)))
    return ow.Simulation(game)


def test_timers_fire_once_by_time_and_then_in_the_order_set(sim, fired):
    ann = sim.join()
    for n, after_s in enumerate([1, 0.5, 1, 0]):
        sim.world.set_timer(Bark(n=n), after_s=after_s)
    sim.run(seconds=3)
    assert fired == [(1, 3), (10, 1), (20, 0), (20, 2)]
    assert ann.take_events() == []


def test_a_timer_repeats_until_it_is_cancelled(sim, fired):
    timer = sim.world.set_timer(Bark(n=1), every_s=0.5)
    sim.world.set_timer(Bark(n=2), after_s=0.1, every_s=1)
    sim.run(seconds=1)
    assert sim.world.cancel_timer(timer)
    assert not sim.world.cancel_timer(timer)
    sim.run(seconds=1)
    assert fired == [(2, 2), (10, 1), (20, 1), (22, 2)]


def test_cancelling_most_timers_leaves_the_rest(sim, fired):
    timers = [sim.world.set_timer(Bark(n=n), after_s=(500 - n) / 2000) for n in range(500)]
    for timer in timers[1:-1]:
        sim.world.cancel_timer(timer)
    sim.run(seconds=1)
    assert fired == [(1, 499), (5, 0)]
    assert not sim.world.cancel_timer(timers[0])


def test_a_handler_can_cancel_its_own_timer_and_set_another():
    game, ticks = small_game(), []

    @game.on_event(Bark)
    def again(world, event):
        ticks.append(world.tick)
        if world.cancel_timer(timer):
            world.set_timer(event, after_s=0)

    sim = ow.Simulation(game)
    timer = sim.world.set_timer(Bark(), every_s=0.1)
    steps(sim, 10)
    assert ticks == [2, 3]


def test_a_timers_ref_is_empty_if_its_entity_went_meanwhile():
    game, seen = small_game(), []
    game.on_event(Bark)(lambda world, event: seen.append(event.by))
    sim = ow.Simulation(game)
    stays, goes = sim.world.spawn_many(Dog, 2)
    for dog in (stays, goes):
        sim.world.set_timer(Bark(by=dog), after_s=0.5)
    sim.world.despawn(goes)
    sim.run(seconds=1)
    assert seen == [stays, None]


def test_a_timer_that_nothing_handles_is_refused():
    with pytest.raises(ow.DeclarationError, match=r"on_event\(Bark\)"):
        empty_world().set_timer(Bark(), after_s=1)


def test_a_timer_needs_an_event_and_a_time(sim):
    with pytest.raises(TypeError, match="instance"):
        sim.world.set_timer(Bark, after_s=1)
    with pytest.raises(TypeError, match="after_s"):
        sim.world.set_timer(Bark())
    for seconds in (-1, math.nan, math.inf):
        with pytest.raises(ValueError, match="every_s"):
            sim.world.set_timer(Bark(), every_s=seconds)
