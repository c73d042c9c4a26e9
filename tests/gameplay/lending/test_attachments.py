import pytest
from lent_dogs import Cart, Dog, Drone, Statue, holds, join, lent_dog, make_game

import overworld as ow


def test_attached_entities_never_have_different_authorities():
    sim, ann, dog = lent_dog()
    cart, bob = sim.world.spawn(Cart, at=(900, 900)), join(sim, at=(480, 500))
    sim.world.attach(cart, dog)
    seen = []
    for tick in range(110):
        if tick == 50:
            bob.session.avatar.transform.x = 510
        sim.step()
        assert cart.authority_id == dog.authority_id
        seen.append(dog.authority_id)
    assert list(dict.fromkeys(seen)) == [None, ann.session_id, bob.session_id]
    assert holds(bob, cart)


@pytest.fixture
def pair():
    sim = ow.Simulation(make_game())
    ann = join(sim)
    drone, cart = (sim.world.spawn(cls, at=(510, 500)) for cls in (Drone, Cart))
    sim.world.attach(cart, drone)
    sim.world.hand_over(cart, ann.session)
    sim.run(0.2)
    assert holds(ann, drone)
    return sim, ann, drone, cart


def test_a_detached_entity_goes_by_its_own_policy(pair):
    sim, ann, drone, cart = pair
    sim.world.detach(cart)
    sim.run(1)
    assert (holds(ann, drone), cart.is_authority) == (True, True)


def test_attaching_again_changes_nothing(pair):
    sim, _, drone, cart = pair
    sim.world.attach(cart, drone)
    sim.step()
    assert drone.epoch == 1


def test_the_rest_of_a_group_comes_home_when_one_is_despawned(pair):
    sim, _, drone, cart = pair
    sim.world.despawn(drone)
    sim.step()
    assert cart.is_authority
    sim.assert_converged()


def test_a_hidden_member_does_not_unsettle_a_pinned_group(pair):
    sim, ann, _, cart = pair
    cart.visibility = ow.Visibility(hidden=True)
    sim.run(1)
    assert (holds(ann, cart), cart.epoch) == (True, 1)


def test_a_group_stays_home_if_a_member_must_or_if_it_is_over_the_cap():
    sim = ow.Simulation(make_game(), limits=ow.Limits(held_entities=2))
    join(sim)
    first, second = sim.world.spawn_many(Dog, 2, at=(510, 500))
    sim.world.attach(sim.world.spawn(Statue), first)
    for cart in sim.world.spawn_many(Cart, 2):
        sim.world.attach(cart, second)
    sim.run(1)
    assert "migrations" not in sim.counters


def test_a_circle_is_refused(pair):
    sim, _, drone, cart = pair
    with pytest.raises(ValueError, match="circle"):
        sim.world.attach(drone, cart)
