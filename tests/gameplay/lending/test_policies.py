import pytest
from lent_dogs import Cart, Dog, Drone, Statue, holds, join, lent_dog, make_game

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(make_game())


def test_only_a_nearest_type_is_lent_unasked(sim):
    ann = join(sim)
    entities = [sim.world.spawn(cls, at=(510, 500)) for cls in (Dog, Cart, Drone, Statue)]
    sim.run(1)
    assert [holds(ann, entity) for entity in entities] == [True, False, False, False]
    assert [entity.epoch for entity in entities] == [1, 0, 0, 0]
    assert sim.counters["migrations"] == 1


def test_the_nearest_willing_client_gets_it(sim):
    unwilling = join(sim, at=(509, 500), takes_authority=False)
    far, near = join(sim, at=(450, 500)), join(sim, at=(490, 500))
    dog = sim.world.spawn(Dog, at=(510, 500))
    sim.run(1)
    assert holds(near, dog)
    assert [c.session.takes_authority for c in (unwilling, far)] == [False, True]


def test_a_hand_over_that_cannot_work_says_why(sim):
    ann, bob = join(sim), join(sim, takes_authority=False)
    with pytest.raises(ValueError, match="migration="):
        sim.world.hand_over(sim.world.spawn(Statue), ann.session)
    with pytest.raises(ValueError, match="takes_authority"):
        sim.world.hand_over(sim.world.spawn(Dog), bob.session)


def test_the_game_hands_an_entity_on_and_takes_it_back():
    sim, ann, dog = lent_dog()
    bob = join(sim, at=(450, 500))
    sim.world.hand_over(dog, bob.session)
    sim.run(0.5)
    assert holds(bob, dog)
    assert not ann.world.get(dog.id).is_authority
    sim.world.hand_over(dog, None)
    sim.step()
    assert (dog.is_authority, dog.epoch) == (True, 3)
    sim.assert_converged()


def test_a_request_is_granted_and_a_release_keeps_the_last_write(sim):
    ann, bob = join(sim), join(sim)
    cart = sim.world.spawn(Cart, at=(510, 500))
    sim.step()
    for client in (ann, bob):
        client.request_authority(client.world.get(cart.id))
    sim.run(0.2)
    assert holds(ann, cart)
    assert sim.counters["authority_requests_denied"] == 1
    ann.world.get(cart.id).body.bites = 7
    ann.release_authority(ann.world.get(cart.id))
    sim.step()
    assert (cart.is_authority, cart.body.bites) == (True, 7)


def test_the_game_can_deny_a_request():
    game = make_game()
    game.on_authority_request(lambda world, session, entity: session.name == "bob")
    sim = ow.Simulation(game)
    ann, bob = join(sim), join(sim, "bob")
    cart, drone = (sim.world.spawn(cls, at=(510, 500)) for cls in (Cart, Drone))
    sim.step()
    for client in (ann, bob):
        for entity in (cart, drone):
            client.request_authority(client.world.get(entity.id))
    sim.run(0.2)
    assert holds(bob, cart)
    assert drone.is_authority


def test_many_requests_at_once_are_all_served_in_turn(sim):
    ann = join(sim)
    carts = list(sim.world.spawn_many(Cart, 60, at=(510, 500)))
    sim.step()
    for cart in ann.world.all(Cart):
        ann.request_authority(cart)
    sim.run(0.5)
    assert all(holds(ann, cart) for cart in carts)


def test_a_pinned_entity_stays_at_any_distance_and_returns_after_a_silence(sim):
    ann = join(sim)
    drone = sim.world.spawn(Drone, at=(10, 10))
    join(sim, at=(10, 10))
    sim.world.hand_over(drone, ann.session)
    sim.run(3)
    assert (holds(ann, drone), drone.epoch) == (True, 1)
    ann.link.cut()
    sim.run(1.5)
    assert drone.is_authority
    ann.link.restore()
    sim.run(9)
    assert holds(ann, drone)


def test_a_session_holds_no_more_than_its_cap_and_the_nearest_first():
    sim = ow.Simulation(make_game(), limits=ow.Limits(held_entities=3))
    ann = join(sim)
    dogs = [sim.world.spawn(Dog, at=(560 - 10 * n, 500)) for n in range(5)]
    sim.run(1)
    sim.world.hand_over(dogs[0], ann.session)
    sim.run(1)
    assert [holds(ann, dog) for dog in dogs] == [False, False, True, True, True]


def test_lending_works_at_one_tick_a_second():
    sim = ow.Simulation(make_game(tick_hz=1))
    ann = join(sim)
    dog = sim.world.spawn(Dog, at=(510, 500))
    sim.run(10)
    assert (holds(ann, dog), dog.epoch) == (True, 1)


def test_an_entity_whose_tasks_a_holder_may_not_see_stays_home():
    class Spy(ow.Entity, migration=ow.Migration.NEAREST):
        transform = ow.Transform()
        tasks = ow.Tasks(audience=ow.Audience.CONTROLLER)

    sim = ow.Simulation(ow.Game("spies", entities=[Spy]))
    spy = sim.world.spawn(Spy, at=(5, 5))
    sim.join(takes_authority=True).session.viewpoint = (5, 5)
    sim.run(1)
    assert spy.epoch == 0
