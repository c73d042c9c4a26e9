"""Each counter that wraps or is used again, across that point, beside an entity that is still.

The JavaScript client gets the same from tests/web/test_wrapping.py and node/wrapping.test.js.
"""

import kennel
import lent_dogs
import pytest
from runners import Blimp, Target, circling, runner_game

import overworld as ow
from gameplay.engine.tasks.forest import MAX_SERIAL

STILL_AT = (110.0, 90.0)
WRAPS = [2**16, 2**31, 2**32, 2**40]  # the wire's is 2^32; at the others, a narrow type would wrap


def skip_to(sim, tick):
    """As if the server had been running all that time."""
    engine = sim._hosted.engine
    engine.shadows.pulse += tick - engine.tick
    engine.pass_over(tick - engine.tick)


def skip_messages(sim, client, count):
    """As if the link had carried this many snapshots and inputs. Call it before the first step."""
    record, uplink = sim._hosted.engine.seats.records[client.session._seat], client._uplink
    for name in ("sent_snapshots", "acked_snapshots", "inputs_received", "inputs_taken"):
        record[name] = count
    uplink.snapshots = uplink._acked = uplink._inputs_sent = uplink.inputs_applied = count


def play_across(sim, ann, ticks=60):
    """She predicts her walk and shoots at what she draws, while a blimp never moves."""
    changes = []
    sim.run(0.5)
    still, target = ann.world.all(Blimp)[0], ann.world.all(Target)[0]
    ann.on_change(Blimp)(lambda blimp, nodes: changes.append(nodes))
    ann.on_leave(Blimp)(changes.append)
    for tick in range(ticks):
        aim_x, aim_y, *_ = ann.drawn(target)
        ann.set_input(x=tick // 10 % 2 * 2 - 1, aim_x=aim_x, aim_y=aim_y, fire=tick >= 20)
        sim.step()
        assert tuple(ann.drawn(still))[:2] == STILL_AT
    assert ann.tick == sim.world.tick - 2
    assert (changes, ann.corrections) == ([], 0)
    hits = sim.world.resource(Hits)
    assert len(hits) > 30
    assert all(hits)
    sim.assert_converged()


class Hits(list):
    pass


def firing_range():
    game = circling(runner_game())
    game.on_start(lambda world: world.spawn(Blimp, at=STILL_AT))

    @game.system(ow.Phase.LATE)
    def shoot(world, dt_s):
        for session in world.sessions:
            if session.input.fire:
                with world.rewind(session):
                    aim = session.input.aim_x, session.input.aim_y
                    world.resource(Hits).append(len(world.within(Target, of=aim, radius_m=0.3)))

    return ow.Simulation(game)


def join(sim):
    ann = sim.join("ann", predict=True, link=ow.Link())
    ann.link.latency_ms = 100
    return ann


@pytest.mark.parametrize("wrap", [1024, *WRAPS])  # an input's view wraps every 1,024 ticks
def test_prediction_drawing_and_rewind_go_on_across_a_wrap_of_the_tick(wrap):
    sim = firing_range()
    skip_to(sim, wrap - 50)
    play_across(sim, join(sim))
    assert sim.world.tick > wrap


@pytest.mark.parametrize("wrap", [2**16, 2**32])
def test_they_go_on_across_a_wrap_of_the_numbers_of_snapshots_and_inputs(wrap):
    sim = firing_range()
    skip_messages(sim, ann := join(sim), wrap - 50)
    play_across(sim, ann)
    assert ann._uplink.inputs_applied > wrap


@pytest.mark.parametrize("gap", [2**16, 2**32])
def test_a_change_is_sent_after_a_whole_wrap_of_snapshots_with_none(gap):
    sim = firing_range()
    ann, still = sim.join("ann"), sim.world.all(Blimp)[0]
    for offset in range(-2, 3):
        sim._hosted.engine.shadows.pulse += gap + offset
        sim.step()
        assert ann.world.get(still.id).transform.x == still.transform.x
        still.transform.x += 1
        sim.step()
        assert ann.world.get(still.id).transform.x == still.transform.x


@pytest.mark.parametrize("tick", [2**32 - 30, 2**32 + 5, 2**40])
def test_a_holder_wakes_tasks_on_time_whether_it_joined_before_the_wrap_or_after(tick):
    sim = ow.Simulation(lent_dogs.make_game())
    skip_to(sim, tick)
    dog = sim.world.spawn(lent_dogs.Dog, at=(510, 500))
    dog.tasks.start(lent_dogs.Dig())
    ann = lent_dogs.join(sim)
    sim.run(5)
    assert lent_dogs.holds(ann, dog)
    assert ann.tick == sim.world.tick
    assert next(iter(dog.tasks)).holes == pytest.approx(10, abs=1)


@pytest.mark.parametrize("wrap", [2**8, 2**16, 2**31, 2**32])
def test_an_epoch_never_wraps_so_a_write_from_a_whole_wrap_ago_is_stale(wrap):
    sim = ow.Simulation(lent_dogs.make_game())
    ann, world = lent_dogs.join(sim), sim.world
    record = world.store(world.spawn(lent_dogs.Drone, at=(510, 500)))
    drone = world.restore({**record, "epoch": wrap - 2})
    for holder in (ann.session, None, ann.session):
        world.hand_over(drone, holder)
        sim.run(0.5)
    assert lent_dogs.holds(ann, drone)
    assert ann.world.get(drone.id).epoch == drone.epoch == wrap + 1
    lent_dogs.upload(ann, lent_dogs.write(drone, {"body.bites": 7}, epoch=1))
    sim.step()
    assert (drone.body.bites, sim.counters["writes_stale"]) == (0, 1)
    lent_dogs.upload(ann, lent_dogs.write(drone, {"body.bites": 7}))
    sim.step()
    assert (drone.body.bites, drone.transform.x) == (7, 510)


def test_slots_handles_and_seats_are_used_again_and_again_without_a_mix_up():
    sim = firing_range()
    world, ann, entered = sim.world, sim.join("ann"), []
    world.restore({**world.store(world.spawn(Target, at=(1, 1))), "id": 2**32 - 150})
    ann.on_enter(Blimp)(lambda blimp: entered.append((blimp.id, blimp.transform.x)))
    spawned = [(world.all(Blimp).ids[0], STILL_AT[0])]
    for turn in range(300):
        visitor = sim.join("visitor") if turn % 30 == 0 else None
        blimp = world.spawn(Blimp, at=(100 + turn % 7, 100))
        spawned.append((blimp.id, blimp.transform.x))
        sim.step()
        world.despawn(blimp)
        if visitor is not None:
            assert visitor.world.get(spawned[0][0]).transform.x == STILL_AT[0]
            visitor.close()
    sim.step()
    assert entered == spawned
    assert ann.world.all(Blimp).transform.x.tolist() == [STILL_AT[0]]
    engine = sim._hosted.engine
    assert max(engine.store.slots_used, *engine.seats.records["handles"]) < 10
    assert len(engine.seats.records) == 3
    sim.assert_converged()


@pytest.mark.parametrize("task", [kennel.Dig, kennel.Plot])
def test_the_serials_of_tasks_wrap_past_one_that_has_run_throughout(task):
    sim, dog = kennel.kennel()
    ann = sim.join("ann")
    old = dog.tasks.start(task(), channel="secondary")
    old._forest.counts[old._hidden] = MAX_SERIAL // 2 - 3
    for _ in range(6):
        new = dog.tasks.start(task())
        assert new._serial != old._serial
        sim.run(0.25)
        assert len(list(ann.world.get(dog.id).tasks)) == 2 * (task is kennel.Dig)
    dog = sim.world.restore(sim.world.store(dog))
    sim.step()
    assert sorted(each.holes for each in dog.tasks) == [1, 4]
