import pytest
from lent_dogs import Dog, Player, holds, join, lent_dog, make_game

import overworld as ow


def test_a_client_must_be_clearly_nearer_to_take_over():
    sim, ann, dog = lent_dog()
    bob = join(sim, at=(518, 500))
    sim.run(4)
    assert holds(ann, dog)
    bob.session.avatar.transform.x = 512
    sim.run(0.5)
    assert (holds(bob, dog), dog.epoch) == (True, 2)


def test_a_nearer_client_waits_for_the_cooldown():
    sim, ann, dog = lent_dog()
    bob = join(sim, at=(510, 500))
    sim.run(1)
    assert holds(ann, dog)
    sim.run(1)
    assert holds(bob, dog)


def test_an_entity_out_of_range_comes_home():
    sim, ann, dog = lent_dog()
    ann.session.avatar.transform.x = 405
    sim.run(0.5)
    assert holds(ann, dog)
    ann.session.avatar.transform.x = 300
    sim.run(0.5)
    assert dog.is_authority
    assert ann.world.get(dog.id) is None


def test_an_entity_that_becomes_hidden_comes_home():
    sim, ann, dog = lent_dog()
    dog.visibility = ow.Visibility(hidden=True)
    sim.run(0.3)
    assert dog.is_authority
    assert ann.world.get(dog.id) is None


def test_the_server_takes_over_after_a_second_of_silence():
    sim, ann, dog = lent_dog(body={"pace_m_s": 1})
    ann.link.cut()
    sim.run(0.9)
    assert not dog.is_authority
    sim.run(0.15)
    assert dog.is_authority
    assert sim.counters["authority_timeouts"] == 1


def test_a_holder_with_nothing_to_write_is_not_silent():
    sim, ann, dog = lent_dog()
    sim.run(4)
    assert (holds(ann, dog), dog.epoch) == (True, 1)


def test_a_holder_that_hears_nothing_loses_what_it_no_longer_simulates():
    sim, ann, dog = lent_dog()
    ann._replica.holder.note_tick = lambda tick: None
    sim.run(2.3)
    assert dog.is_authority


def test_a_holder_that_leaves_gives_everything_back_before_the_hook_runs():
    game, owned = make_game(), []
    game.on_leave(lambda world, session: owned.append(len(world.owned(Dog))))
    sim, ann, dog = lent_dog(game)
    ann.close()
    sim.step()
    assert (owned, dog.epoch) == ([1], 2)


def test_a_resumed_holder_is_a_clone_and_can_hold_again():
    sim, ann, dog = lent_dog(latency_ms=50, body={"pace_m_s": 1})
    ann.link.cut()
    sim.run(8)
    x = dog.transform.x
    ann.link.restore()
    sim.run(7)
    assert (ann.resumes, holds(ann, dog)) == (1, True)
    assert x + 6 < dog.transform.x < x + 7.1
    assert "writes_refused" not in sim.counters


def test_an_unanswered_offer_times_out_and_goes_to_another():
    sim = ow.Simulation(make_game())
    ann, bob = join(sim), join(sim, at=(450, 500))
    dog = sim.world.spawn(Dog, at=(510, 500))
    sim.run(0.15)
    ann.link.cut()
    sim.run(1)
    assert (dog.is_authority, dog.epoch) == (True, 0)
    sim.run(0.6)
    assert (holds(bob, dog), dog.epoch) == (True, 1)


@pytest.mark.parametrize("steps", [1, 2], ids=["offered", "lent"])
@pytest.mark.parametrize("how", ["despawn", "store", "leave", "pause", "stop"])
def test_an_entity_can_be_interrupted_at_any_stage(how, steps):
    sim = ow.Simulation(make_game())
    ann, world = join(sim), sim.world
    dog = world.spawn(Dog, at=(510, 500))
    world.hand_over(dog, ann.session)
    sim.run(steps / 20)
    assert dog.is_authority == (steps == 1)
    {
        "despawn": lambda: world.despawn(dog),
        "store": lambda: world.restore(world.store(dog)),
        "leave": ann.close,
        "pause": lambda: setattr(world, "stage", ow.Stage.PAUSED),
        "stop": sim.stop,
    }[how]()
    sim.step()
    assert not dog.alive if how == "despawn" else dog.is_authority
    if ann.connected:
        assert not any(copy.is_authority for copy in ann.world.all(Dog))
        sim.assert_converged()


def test_a_stored_entity_comes_back_under_a_higher_epoch():
    sim, ann, dog = lent_dog()
    sim.world.restore(sim.world.store(dog))
    assert dog.epoch == 2
    sim.run(3)
    assert (holds(ann, dog), dog.epoch) == (True, 3)


def test_nothing_moves_in_a_paused_world_and_lending_goes_on_after():
    sim, ann, dog = lent_dog(body={"pace_m_s": 1})
    x, sim.world.stage = dog.transform.x, ow.Stage.PAUSED
    sim.run(3)
    assert dog.transform.x == x
    sim.world.stage = ow.Stage.RUNNING
    sim.run(1)
    assert holds(ann, dog)


def test_a_stopping_system_owns_everything():
    game, owned = make_game(), []

    @game.system(ow.Phase.LATE, stages=ow.Stage.STOPPING)
    def save(world, dt_s):
        owned.append(len(world.owned(Dog)))

    lent_dog(game)[0].stop()
    assert owned == [1]


def test_a_client_is_not_lent_an_entity_whose_target_it_cannot_see():
    sim = ow.Simulation(make_game())
    join(sim)
    dog = sim.world.spawn(Dog, at=(510, 500))
    dog.tasks.start(ow.Follow(sim.world.spawn(Player, at=(900, 500))))
    sim.run(2)
    assert dog.tasks.find(ow.Follow)


@pytest.mark.parametrize("is_gone", [False, True])
def test_the_server_decides_whether_a_target_that_left_the_holders_scope_is_gone(is_gone):
    sim, ann, dog = lent_dog(latency_ms=50)
    target = sim.world.spawn(Player, at=(520, 500))
    dog.tasks.start(ow.Follow(target))
    sim.run(3)
    assert holds(ann, dog)
    target.transform.x = 900
    if is_gone:
        sim.world.despawn(target)
    sim.run(1)
    assert dog.is_authority
    assert (dog.tasks.find(ow.Follow) is None) == is_gone
