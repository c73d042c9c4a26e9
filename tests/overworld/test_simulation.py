import hashlib
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from smallgames import CENTRE, Ask, Bark, Dog, Hero, Hurt, Rock, barks, hero_game, steps

import overworld as ow


def busy_game():
    game = hero_game(budget_bytes_per_s=2000)
    game.on_start(lambda world: world.set_timer(Bark(), every_s=0.2))
    game.on_join(lambda world, session: setattr(session, "team", session.name))
    game.on_command(Ask)(lambda world, session, ask: world.rng.integers(1000))
    game.on_message(Hurt)(lambda world, entity, message: world.despawn(entity))

    @game.on_event(Bark)
    def breed(world, event):
        if event.by is None:
            dogs = world.spawn_many(Dog, at=world.rng.normal(CENTRE, 60, (20, 2)))
            dogs[:5].visibility = ow.Visibility(team="ann")
            dogs.collar.tricks = {"sit": 1, "beg": 2}

    @game.system(ow.Phase.PHYSICS)
    def mill(world, dt_s):
        dogs = world.owned(Dog)
        dogs.transform.x += world.rng.normal(0, 2, len(dogs))
        for biter, bitten in world.pairs(dogs, dogs, within_m=4):
            world.emit(Bark(by=biter), near=bitten)
            world.send(bitten, Hurt())

    return game


def digest_of_a_run(seed):
    """A hash of every message that the clients were sent."""
    sim, digest = ow.Simulation(busy_game(), seed=seed), hashlib.sha256()
    for name in ("ann", "bob", "cat"):
        client = sim.join(name)
        apply = client._uplink.on_snapshot
        client._uplink.on_snapshot = lambda data, apply=apply: digest.update(data) or apply(data)
        client.command(Ask())
        sim.run(seconds=1)
    client.close()
    sim.run(seconds=1)
    sim.assert_converged()
    return digest.hexdigest()


def test_the_same_seed_sends_the_same_bytes_and_another_seed_does_not():
    assert digest_of_a_run(1) == digest_of_a_run(1) != digest_of_a_run(2)


def test_another_process_sends_the_same_bytes():
    code = f"import runpy; print(runpy.run_path({__file__!r})['digest_of_a_run'](1))"
    options = {"cwd": Path(__file__).parents[1], "env": os.environ | {"PYTHONHASHSEED": "7"}}
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert other.stdout.strip() == digest_of_a_run(1), other.stderr


@pytest.mark.parametrize(
    "register",
    [
        lambda game: game.system(ow.Phase.INPUT),
        lambda game: game.system(ow.Phase.INPUT, predicted=True),
        lambda game: game.on_event(Bark),
        lambda game: game.on_message(Hurt),
        lambda game: game.on_leave,
    ],
    ids=["system", "predicted", "event", "message", "leave"],
)
def test_an_error_is_raised_after_a_whole_tick_and_the_simulation_goes_on(register):
    game, errors = hero_game(), [ZeroDivisionError()]

    @register(game)
    def fail_once(*_):
        if errors:
            raise errors.pop()

    game.on_message(Hurt)(lambda world, entity, message: None)
    game.system(ow.Phase.LATE)(lambda world, dt_s: world.emit(Bark(n=world.tick)))
    sim = ow.Simulation(game)
    ann, bob = sim.join("ann"), sim.join("bob")
    sim.world.send(ann.session.avatar, Hurt())
    bob.close()
    with pytest.raises(ZeroDivisionError) as raised:
        sim.run(seconds=1)

    assert raised.traceback[-1].name == "fail_once"
    assert barks(ann) == [1]
    assert list(ann.world.all(Hero)) == [ann.me]
    sim.step()
    assert barks(ann) == [2]
    sim.assert_converged()


def test_an_error_in_a_join_hook_is_raised_by_join_and_leaves_no_player_behind():
    game = hero_game()
    game.on_join(lambda world, session: 1 / len(session.name.removeprefix("ann")))
    sim = ow.Simulation(game)
    with pytest.raises(ZeroDivisionError):
        sim.join("ann")
    bob = sim.join("bob")
    sim.step()
    assert sim.world.sessions == [bob.session]
    assert list(bob.world.all(Hero)) == [bob.me]


def test_an_error_in_a_leave_hook_does_not_cut_a_stop_short():
    game, stopped = hero_game(), []
    game.on_leave(lambda world, session: {}[session.name])
    game.on_stop(stopped.append)
    sim = ow.Simulation(game)
    ann, _ = sim.join("ann"), sim.join("bob")
    with pytest.raises(KeyError, match="ann") as raised:
        sim.stop()
    assert "KeyError('bob')" in raised.value.__notes__[0]
    assert stopped == [sim.world]
    assert ann.close_reason == "the server is shutting down"


def test_an_error_in_a_clients_callback_is_raised_and_costs_nobody_an_event():
    sim = ow.Simulation(hero_game())
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.on_event(lambda event: 1 / event.n)
    sim.world.emit(Bark(n=0))
    sim.world.emit(Bark(n=1))
    with pytest.raises(ZeroDivisionError):
        sim.step()
    assert barks(ann) == barks(bob) == [0, 1]
    with pytest.raises(KeyError):
        ann.on_enter(lambda entity: {}[0])


def test_a_simulation_cannot_be_stepped_from_inside_a_step():
    sim = ow.Simulation(hero_game())
    sim.join().on_enter(lambda entity: sim.step())
    with pytest.raises(RuntimeError, match="its own systems or callbacks"):
        sim.step()
    assert sim.world.tick == 1


def test_assert_converged_sends_what_the_budget_held_back_and_runs_no_system():
    sim = ow.Simulation(hero_game(budget_bytes_per_s=1000))
    ann = sim.join()
    sim.world.spawn_many(Rock, 200, at=CENTRE)
    sim.step()
    assert len(ann.world.all(Rock)) < 200
    sim.assert_converged()
    assert (len(ann.world.all(Rock)), sim.world.tick) == (200, 1)


def test_assert_converged_names_the_client_and_the_field_that_differ():
    sim = ow.Simulation(hero_game())
    ann = sim.join("ann")
    sim.step()
    table = ann.me._table
    table.columns[table.layout.roots["health"].lanes["points"].index][0] = 3
    with pytest.raises(AssertionError, match=r"'ann'.*Hero\.health\.points .* is 3, not 100"):
        sim.assert_converged()


def test_assert_converged_fails_when_the_budget_could_never_carry_the_world():
    sim = ow.Simulation(hero_game(budget_bytes_per_s=1, tick_hz=1))
    sim.join("ann")
    sim.world.spawn_many(Rock, 1000, at=CENTRE)
    with pytest.raises(AssertionError, match=r"'ann'.* still lacks changes"):
        sim.assert_converged()


def test_assert_converged_does_not_overlook_a_client_that_could_not_read_the_server():
    sim = ow.Simulation(hero_game())
    ann, bob, cat = sim.join("ann"), sim.join("bob"), sim.join("cat")
    bob.close()
    cat.session.kick()
    sim.assert_converged()
    ann._peer.link.send(b"\xee")
    with pytest.raises(AssertionError, match=r"'ann'.* hung up"):
        sim.assert_converged()


def test_a_client_has_the_games_classes_unless_it_is_schema_only():
    sim = ow.Simulation(hero_game())
    ann, bob = sim.join("ann"), sim.join("bob", schema_only=True)
    sim.step()
    assert isinstance(ann.me, Hero)
    assert not isinstance(bob.me, Hero)
    assert (bob.me.type_name, bob.me.health.points) == ("Hero", 100)


def test_a_join_that_the_server_refuses_raises_its_reason():
    sim = ow.Simulation(hero_game(), limits=ow.Limits(players=1))
    sim.join("ann")
    with pytest.raises(ow.Disconnected, match="full"):
        sim.join("bob")
    sim.assert_converged()
    assert sim.counters["joins"] == sim.counters["closed_server_full"] == 1


def test_an_idle_client_stays_for_a_virtual_minute():
    sim = ow.Simulation(hero_game(tick_hz=5))
    ann = sim.join()
    steps(sim, 300)
    assert (ann.connected, sim.world.time_s) == (True, 60)


@pytest.mark.parametrize("seconds", [-1, math.inf, math.nan])
def test_run_takes_a_time_that_ends(seconds):
    with pytest.raises(ValueError, match="seconds"):
        ow.Simulation(hero_game()).run(seconds)


def test_a_simulation_needs_a_game():
    with pytest.raises(TypeError, match=r"ow\.Game"):
        ow.Simulation(hero_game)
