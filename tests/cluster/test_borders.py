"""A world that is split, in a simulation: what crosses its borders, and what players notice."""

import itertools
import math

import pytest
from arena import game as arena

import overworld as ow
from benchmarks.cluster import ferry
from benchmarks.cluster.ferry import Bell, Count, Crate, Ferry, Player
from overworld.cluster.borders.planning import is_better, plan_for
from overworld.games import herd


def owner_of(sim, entity_id):
    found = [e for s in sim.shards if (e := s.world.get(entity_id)) and e.is_authority]
    assert len(found) == 1
    return found[0]


def shard_at(sim, x, y):
    cells = sim.shards[0]._shard.border.cells
    return next(s for s in sim.shards if cells.at(x, y) in s._shard.estate.cells)


def across(sim, size_m, apart_m=2):
    """Two places on either side of the border of two shards."""
    y = size_m / 2 + 1
    shards = [shard_at(sim, size_m * n / 8 + 0.1, y) for n in range(8)]
    x = size_m / 8 * next(n for n in range(8) if shards[n] is not shards[0])
    return (x - apart_m, y), (x + apart_m, y)


def put(sim, client, at):
    sim.run(seconds=0.5)
    avatar = client.session.avatar
    avatar.transform.x, avatar.transform.y = at
    sim.run(seconds=1)


@pytest.mark.parametrize("latency_ms", [0, 120])
def test_no_input_command_or_event_is_lost_or_doubled_as_a_player_crosses(latency_ms):
    sim = ow.Simulation(ferry.game, shards=4, seed=1)
    ann = sim.join("ann", predict=True, link=ow.Link(latency_ms=latency_ms))
    sim.run(seconds=3)
    rings, sent, replies, ticks = itertools.count(), 0, [], []
    for step in range(200):
        x, y = [(1, 0), (0, 1), (-1, 0), (0, -1)][step // 20 % 4]
        ann.set_input(x=x, y=y, tally=step % 7)
        sent += step % 7
        replies.append(ann.command(Count()))
        for shard in sim.shards:
            shard.world.emit(Bell(ring=next(rings)))
        sim.step()
        ticks.append(ann.tick)
        assert ann.connected
    ann.set_input(x=0, y=0, tally=0)
    sim.run(seconds=2)

    assert sim.counters["crossings"] >= 8
    assert ann.me.log.inputs == sent
    assert [reply.result() for reply in replies] == list(range(1, 201))
    assert sorted(event.ring for event in ann.take_events()) == list(range(800))
    assert max(b - a for a, b in itertools.pairwise(ticks)) <= 2
    assert (ann.resumes, ann.corrections, sim.counters.get("suspends")) == (0, 0, None)
    sim.assert_converged()


def test_a_session_waits_for_a_next_link_that_is_slow_to_open():
    sim = ow.Simulation(ferry.game, shards=2, limits=ow.Limits(unacked_s=4))
    here, there = across(sim, 80, apart_m=5)
    ann = sim.join("ann", link=ow.Link(latency_ms=400))
    sim.run(seconds=8)
    for at in (here, there, here):
        put(sim, ann, at)
        sim.run(seconds=3)
    assert sim.counters["links_followed"] >= 2
    assert (ann.connected, ann.resumes, ann.me.transform.x) == (True, 0, pytest.approx(here[0]))


def test_an_entity_that_left_and_came_back_since_a_checkpoint_is_inherited_once():
    sim = ow.Simulation(ferry.game, shards=2)
    here, there = across(sim, 80, apart_m=5)
    doomed = shard_at(sim, *here)
    crate_id = doomed.world.spawn(Crate, at=here).id
    doomed.world.save()
    for x, _ in (there, here):
        sim.run(seconds=0.8)
        owner_of(sim, crate_id).transform.x = x
    sim.run(seconds=1.6)
    assert doomed.world.get(crate_id).epoch == 2
    doomed.kill()
    sim.run(seconds=4)
    assert sim.world.owned(Crate).ids.tolist().count(crate_id) == 1


def test_no_watcher_sees_an_entity_vanish_even_as_cells_move():
    sim = ow.Simulation(ferry.game, shards=3, seed=2)
    watchers = [sim.join(f"w{n}") for n in range(3)]
    sim.run(seconds=1)
    vanished = []
    for each in watchers:

        @each.on_leave(Ferry)
        def note(gone, me=each):
            at, here = gone.transform, me.me.transform
            vanished.append(math.hypot(at.x - here.x, at.y - here.y) < 15)

    sim.add_shard()
    for step in range(250):
        for turn, each in enumerate(watchers):
            each.set_input(x=math.cos(step / 15 + 2 * turn), y=math.sin(step / 15 + 2 * turn))
        if step == 100:
            sim.shards[0].drain()
        sim.step()
    assert len(sim.shards) == 3
    assert vanished
    assert not any(vanished)
    assert [each.resumes for each in watchers] == [0, 0, 0]


def test_a_player_shoots_across_a_border_and_both_sides_see_it():
    sim = ow.Simulation(arena.game, shards=2)
    ann, bob = sim.join("ann"), sim.join("bob")
    (left, _), (right, _) = across(sim, arena.SIZE_M, apart_m=2)
    put(sim, ann, (left, 15))
    put(sim, bob, (right, 15))
    assert ann.session._engine is not bob.session._engine

    ann.set_input(aim=0, fire=True)
    sim.run(seconds=1.4)
    assert (bob.me.vitals.health, ann.me.badge.score) == (0, 1)
    assert [shot.victim for shot in bob.take_events()] == [bob.me] * 4


def test_a_car_crosses_with_its_passengers_and_one_boards_across_the_border():
    game = ow.Game("lift", entities=[Player, Crate], size_m=80, view_m=20, tick_hz=10)
    game.on_join(lambda world, session: world.spawn(Player, at=(1, 1), controller=session))
    sim = ow.Simulation(game, shards=2)
    here, there = across(sim, 80, apart_m=3)
    ann, bob = sim.join("ann"), sim.join("bob")
    put(sim, ann, here)
    put(sim, bob, there)
    car = shard_at(sim, *here).world.spawn(Crate, at=here)
    sim.run(seconds=0.3)
    for client in (ann, bob):
        world = client.session._engine.world
        world.attach(client.session.avatar, to=world.get(car.id))
    sim.run(seconds=2)
    assert ann.session._engine is bob.session._engine is shard_at(sim, *here).world._engine

    car.transform.x = there[0]
    sim.run(seconds=1)
    world = shard_at(sim, *there).world
    assert set(world.attached(owner_of(sim, car.id))) == {ann.session.avatar, bob.session.avatar}
    assert len(world.sessions) == 2


def test_a_task_goes_on_mid_step_and_one_on_the_border_does_not_flap():
    game = ow.Game("field", entities=[herd.Animal], tasks=[herd.Chew], size_m=160, view_m=50)
    sim = ow.Simulation(game, shards=2)
    here, there = across(sim, 160, apart_m=10)
    near, far = shard_at(sim, *here).world, shard_at(sim, *there).world
    walker, dither = near.spawn_many(herd.Animal, 2, at=here)
    sim.run(seconds=0.2)
    # Started on a clone, so the task itself crosses first.
    far.get(walker.id).tasks.start(ow.Sequence(ow.GoTo(there, speed_m_s=5), herd.Chew()))
    for step in range(160):
        dither.transform.x = here[0] + 10 + (-1) ** step
        sim.step()
    arrived = far.get(walker.id)
    assert (arrived.is_authority, arrived.epoch) == (True, 1)
    assert arrived.stomach.fullness == pytest.approx(0.65)
    assert (dither.is_authority, dither.epoch) == (True, 0)


def test_a_clone_refuses_writes_and_a_despawn_reaches_its_authority():
    sim = ow.Simulation(ferry.game, shards=2)
    here, there = across(sim, 80)
    crate = shard_at(sim, *here).world.spawn(Crate, at=here)
    sim.run(seconds=0.3)
    world = shard_at(sim, *there).world
    clone = world.get(crate.id)
    with pytest.raises(ow.NotAuthority, match=r"its authority is shard \d"):
        clone.transform.x = 1
    own = world.spawn(Crate, at=there)
    for refused in (world.store, lambda it: world.attach(it, to=own)):
        with pytest.raises(ow.NotAuthority):
            refused(clone)
    with pytest.raises(ow.NotAuthority):
        next(each.world for each in sim.shards if not each.world.is_lead).state.turns = 0
    with pytest.raises(RuntimeError, match="cannot be closed"):
        world.close()
    world.despawn(clone)
    sim.run(seconds=0.3)
    assert (crate.alive, clone.alive) == (False, False)


def test_the_clock_the_state_tunables_and_bans_are_the_same_everywhere():
    sim = ow.Simulation(ferry.game, shards=3)
    eve = sim.join(account="eve")
    sim.run(seconds=1)
    other = next(s._shard.host for s in sim.shards if not s.world.is_lead)
    sim._host = other  # an operator's call may come to any shard
    sim.tune({"fare": 7})
    sim.ban("eve", reason="fare dodging")
    sim.add_shard()
    sim.run(seconds=2)
    sim.world.stage = ow.Stage.PAUSED
    sim.run(seconds=1)
    worlds = [shard.world for shard in sim.shards]
    assert [world.is_lead for world in worlds].count(True) == 1
    facts = {(w.tick, w.time_s, w.stage, w.state.turns, w.tunables.fare) for w in worlds}
    assert facts == {(sim.world.tick, sim.world.time_s, ow.Stage.PAUSED, sim.world.state.turns, 7)}
    assert "fare dodging" in eve.close_reason
    assert all(len(shard._shard.host.gate.bans.current()) == 1 for shard in sim.shards)


def test_cells_move_from_a_busy_shard_to_an_idle_one():
    sim = ow.Simulation(ferry.game, shards=2)
    busy = shard_at(sim, 5, 5).world
    busy.spawn_many(Crate, at=busy.rng.uniform(0, 20, (400, 2)))
    sim.run(seconds=13)
    assert all(100 < len(shard.world.owned(Crate)) < 300 for shard in sim.shards)


def test_a_plan_is_even_and_moves_little():
    loads = [10] * 64
    four = plan_for([1, 2, 3, 4], [1] * 64, loads, 8)
    assert sorted(map(four.count, (1, 2, 3, 4))) == [16] * 4
    again = plan_for([2, 3, 4, 5], four, loads, 8)
    assert [before for before, after in zip(four, again, strict=True) if before != after] == [
        1
    ] * 16
    assert not is_better(again, four, loads)
    assert set(plan_for([1, 2, 3], [1], [5], 1)) == {1}
