import random

import pytest
from lent_dogs import Bite, Brand, Drone, holds, join, lent_dog, make_game, upload, write

import overworld as ow


def test_a_portable_handler_runs_on_the_holder():
    sim, ann, dog = lent_dog()
    sim.world.send(dog, Bite(number=4))
    sim.run(0.1)
    assert (dog.body.log, holds(ann, dog), dog.epoch) == ([4], True, 1)


def test_a_handler_that_is_not_portable_recalls_and_keeps_the_order():
    sim, _, dog = lent_dog()
    for message in (Bite(number=1), Brand(number=2), Bite(number=3)):
        sim.world.send(dog, message)
    sim.run(0.2)
    assert (dog.body.log, dog.is_authority) == ([1, 2, 3], True)


def test_too_many_unconfirmed_messages_recall():
    sim, _, dog = lent_dog()
    for number in range(300):
        sim.world.send(dog, Bite(number=number))
    sim.run(0.2)
    assert (dog.body.log, dog.is_authority) == (list(range(300)), True)


def test_a_message_on_its_way_is_stored_with_its_entity():
    sim, _, dog = lent_dog()
    sim.world.send(dog, Bite(number=1))
    sim.step()
    record = sim.world.store(dog)
    sim.run(0.2)
    sim.world.restore(record)
    sim.run(0.2)
    assert dog.body.log == [1]


@pytest.mark.parametrize("seed", range(6))
def test_messages_apply_once_and_in_order_through_every_change_of_epoch(seed):
    rng, sim = random.Random(seed), ow.Simulation(make_game(), seed=seed)

    def newcomer():
        return join(sim, latency_ms=rng.choice([0, 60, 150]), jitter_ms=40)

    clients, world = [newcomer() for _ in range(3)], sim.world
    drone = world.spawn(Drone, at=(510, 500))
    for number in range(400):
        client, roll = rng.choice(clients), rng.random()
        if roll < 0.1:
            world.hand_over(drone, client.session)
        elif roll < 0.11:
            world.hand_over(drone, None)
        elif roll < 0.14 and client.connected:
            upload(client, write(drone, {"body.bites": -1}))
        elif roll < 0.15:
            client.link.cut()
        elif roll < 0.2:
            client.link.restore()
        elif roll < 0.21:
            client.close()
            clients[clients.index(client)] = newcomer()
        elif roll < 0.22 and not drone.is_authority:
            world.restore(world.store(drone))
        world.send(drone, (Brand if rng.random() < 0.02 else Bite)(number=number))
        sim.step()
    world.hand_over(drone, None)
    sim.run(0.2)
    assert drone.body.log == list(range(400))
    assert drone.epoch > 8


def test_messages_to_a_holder_that_is_skipped_for_not_keeping_up_apply_once():
    limits = ow.Limits(unacked_bytes=100)
    sim, ann, dog = lent_dog(make_game(budget_bytes_per_s=100), limits=limits, latency_ms=150)
    snapshots = ann._uplink.snapshots
    for number in range(100):
        sim.world.send(dog, Bite(number=number))
        sim.step()
    assert ann._uplink.snapshots < snapshots + 60
    sim.run(2)
    assert (dog.body.log, holds(ann, dog), dog.epoch) == (list(range(100)), True, 1)
