import numpy as np
import pytest
from smallgames import CENTRE, Hero, hero_game, steps

import overworld as ow
from replication.synctree.varint import signed_varint


def walking_game():
    """Each input moves a hero by its x, in metres."""
    game = hero_game()

    @game.system(ow.Phase.PHYSICS, predicted=True)
    def walk(world, dt_s):
        heroes = world.owned(Hero)
        heroes.transform.x += heroes.input.x

    return game


def walked_m(client):
    return client.session.avatar.transform.x - CENTRE[0]


def stall(sim, client, ticks):
    """Step while one client sends nothing."""
    client._uplink.tick = lambda: None
    steps(sim, ticks)
    del client._uplink.tick


def test_an_input_is_typed_quantised_and_latched():
    sim = ow.Simulation(hero_game())
    ann = sim.join(schema_only=True)
    ann.set_input(x=0.123, fire=True)
    ann.set_input(stance="crouch")
    steps(sim, 3)
    given = ann.session.input
    assert (given.x, given.gear, given.fire, given.stance) == (0.12, 1, True, "crouch")
    assert [type(value) for value in (given.x, given.gear, given.fire)] == [float, int, bool]


def test_input_columns_are_read_only_and_have_the_defaults_where_nobody_controls():
    sim = ow.Simulation(hero_game())
    sim.join().set_input(gear=4, stance="crouch")
    sim.world.spawn(Hero)
    sim.step()
    inputs = sim.world.owned(Hero).input
    assert inputs.gear.tolist() == [4, 1]
    assert (inputs.stance == "crouch").tolist() == [True, False]
    with pytest.raises(ValueError, match="read-only"):
        inputs.gear[0] = 5


def test_the_server_clamps_an_input_that_the_client_did_not():
    sim = ow.Simulation(hero_game())
    ann = sim.join()
    ann._uplink.controls.packed = b"".join(map(signed_varint, [7, -3, 9, 10**9]))
    sim.step()
    given = ann.session.input
    assert (given.fire, given.gear, given.stance, given.x) == (True, 0, "crouch", 1)
    assert sim.counters["inputs_clamped"] == 1
    assert ann.connected


def test_an_input_takes_effect_in_the_very_next_tick():
    sim = ow.Simulation(walking_game())
    ann = sim.join()
    ann.set_input(x=1)
    sim.step()
    assert ann.me.transform.x == pytest.approx(CENTRE[0] + 1)


def test_a_predicted_system_leaves_out_what_has_no_input():
    game, seen = hero_game(), []
    game.system(ow.Phase.PHYSICS, predicted=True)(
        lambda world, dt_s: seen.append((list(world.owned(Hero)), len(world.all(Hero))))
    )
    sim = ow.Simulation(game)
    sim.world.spawn(Hero)
    sim.step()
    ann, bob = sim.join("ann"), sim.join("bob")
    stall(sim, bob, 1)
    assert seen == [([ann.session.avatar], 3)]


def test_a_stall_is_caught_up_three_inputs_a_tick_and_others_are_not_hurried():
    sim = ow.Simulation(walking_game())
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.set_input(x=1)
    bob.set_input(x=1)
    stall(sim, ann, 6)
    assert walked_m(ann) == 0
    for _ in range(6):
        ann._uplink.tick()

    progress = []
    for _ in range(4):
        sim.step()
        progress.append((walked_m(ann), walked_m(bob)))
    assert progress == [(3, 7), (6, 8), (9, 9), (10, 10)]


def test_a_fast_client_gains_nothing():
    sim = ow.Simulation(walking_game())
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.set_input(x=1)
    bob.set_input(x=1)
    for _ in range(100):
        ann._uplink.tick()
        ann._uplink.tick()
        sim.step()
    assert walked_m(ann) == walked_m(bob) == 100
    assert sim.counters["inputs_dropped"] > 150


def test_late_inputs_pass_through_all_predicted_systems_one_at_a_time():
    game, log = hero_game(), []
    for phase, predicted in (("PRE_PHYSICS", True), ("PHYSICS", True), ("LATE", False)):

        @game.system(ow.Phase[phase], predicted=predicted)
        def note(world, dt_s, phase=phase):
            given = world.owned(Hero)[0].input
            log.append((phase, given.gear, given.fire))

    sim = ow.Simulation(game)
    ann = sim.join()
    stall(sim, ann, 4)
    for _ in range(3):
        ann._uplink.tick()
    ann.set_input(gear=2, fire=True)
    sim.step()
    ann.set_input(gear=3, fire=False)
    log.clear()
    sim.step()
    assert log == [
        ("PRE_PHYSICS", 2, True),
        ("PHYSICS", 2, True),
        ("PRE_PHYSICS", 3, False),
        ("PHYSICS", 3, False),
        ("LATE", 3, True),  # a press is not lost on a system that runs once
    ]


def test_inputs_sent_during_a_pause_are_not_saved_up():
    sim = ow.Simulation(walking_game())
    ann = sim.join()
    ann.set_input(x=1)
    sim.world.stage = ow.Stage.PAUSED
    steps(sim, 10)
    sim.world.stage = ow.Stage.RUNNING
    steps(sim, 5)
    assert walked_m(ann) == 5


def strides(sim, client, ticks):
    """How far it walks in each tick, as the server has it."""
    places = [walked_m(client)]
    for _ in range(ticks):
        sim.step()
        places.append(walked_m(client))
    return np.diff(places).round(2).tolist()


def walking_over(link):
    sim = ow.Simulation(walking_game())
    ann = sim.join(link=link)
    sim.run(seconds=2)
    ann.set_input(x=0.1)
    sim.run(seconds=2)
    return sim, ann


def unapplied(sim, client):
    seat = sim.world._engine.seats.records[client.session._seat]
    return client._uplink._inputs_sent - seat["inputs_taken"]


def test_the_buffer_grows_to_absorb_jitter_and_shrinks_when_that_ends():
    sim, ann = walking_over(ow.Link(latency_ms=50))
    clean = unapplied(sim, ann)
    ann.link.jitter_ms = 100
    sim.run(seconds=2)
    assert set(strides(sim, ann, 100)) == {0.1}
    ann.link.jitter_ms = 0
    sim.run(seconds=3)
    assert unapplied(sim, ann) == clean


def test_a_stall_of_half_a_second_loses_no_input_and_leaves_no_delay():
    sim, ann = walking_over(ow.Link(latency_ms=50))
    clean = unapplied(sim, ann)
    ann.link.cut()
    walked = strides(sim, ann, 10)
    ann.link.restore()
    walked += strides(sim, ann, 6)
    assert (sum(walked), unapplied(sim, ann)) == (pytest.approx(1.6), clean)


def test_a_client_whose_clock_gains_is_told_to_skip_and_loses_no_input():
    sim, ann = walking_over(ow.Link())
    for _ in range(10):
        ann._uplink.tick()
        sim.run(seconds=3)
    assert (unapplied(sim, ann), sim.counters.get("inputs_dropped")) == (0, None)


def test_a_tap_between_two_ticks_is_sent_once():
    sim = ow.Simulation(hero_game())
    ann = sim.join()
    ann.set_input(fire=True)
    ann.set_input(fire=False)
    fired = []
    for _ in range(3):
        sim.step()
        fired.append(ann.session.input.fire)
    assert fired == [True, False, False]
