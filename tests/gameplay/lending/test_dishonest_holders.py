import random

import msgpack
import pytest
from lent_dogs import Cart, Dig, Dog, holds, join, lent_dog, make_game, upload, write

import overworld as ow
from netcore.messages import Kind, pack

BAD_WRITES = {
    "out of range": {"body.bites": -1},
    "not a whole number": {"transform.x": float("nan")},
    "too fast": {"transform.x": 50 * 600},
    "too fast upwards": {"transform.z": 50 * 100},
    "too large": {"body.log": "x" * 9000},
    "not portable": {"papers.price": 1},
    "the server's": {"secret.word": "a"},
    "the controller's": {"leash.word": "a"},
    "a role": {0: 0},
    "no such field": {999: 1},
    "a broken tree": {"tasks.tree": b"\xc1"},
    "an unknown task": {"tasks.tree": pack([1, [99, 2, 0, 1, []]])},
    "a false agenda": {"tasks.agenda.needs_server": 1},
}


@pytest.mark.parametrize("fault", BAD_WRITES)
def test_a_bad_write_is_refused_whole_and_corrected(fault):
    sim, ann, dog = lent_dog()
    upload(ann, write(dog, {"memory.bones": 5} | BAD_WRITES[fault]))
    ann.world.get(dog.id).memory.bones = 6
    sim.run(0.2)
    assert (sim.counters["writes_refused"], holds(ann, dog), dog.epoch) == (1, True, 2)
    assert dog.memory.bones == ann.world.get(dog.id).memory.bones == 0


def test_confirming_a_message_that_was_not_sent_is_refused():
    sim, ann, dog = lent_dog()
    upload(ann, write(dog, {}, applied=1))
    sim.step()
    assert sim.counters["writes_refused"] == 1


def test_only_the_present_holder_under_the_present_epoch_is_heeded():
    sim, ann, dog = lent_dog()
    bob = join(sim, at=(450, 500))
    upload(ann, *(write(dog, {"body.bites": 1}, epoch=epoch) for epoch in (0, 2)))
    upload(ann, write(ann.session.avatar, {"transform.x": 1}))
    upload(bob, write(dog, {"body.bites": 1}), accepted=[1, 2], releases=[dog.id])
    sim.step()
    assert (dog.body.bites, dog.epoch, sim.counters["writes_stale"]) == (0, 1, 4)


def test_a_validator_sees_old_and_new_values_and_can_refuse():
    game = make_game()
    game.validator(Dog)(lambda world, dog, new: new.get("body.bites", 99) >= dog.body.bites)
    sim, ann, dog = lent_dog(game)
    for bites in (5, 2):
        ann.world.get(dog.id).body.bites = bites
        sim.run(0.1)
    assert dog.body.bites == ann.world.get(dog.id).body.bites == 5


def test_three_refusals_revoke_everything_and_harm_nobody_else():
    sim, ann, dog = lent_dog()
    bob, other = join(sim, at=(450, 500)), sim.world.spawn(Dog, at=(505, 500))
    sim.run(0.5)
    for _ in range(3):
        assert holds(ann, other)
        upload(ann, *[write(dog, {"body.bites": -1})] * 200)
        sim.step()
    assert (dog.is_authority, other.is_authority) == (True, True)
    assert (sim.counters["writes_refused"], sim.counters["authority_revoked"]) == (3, 1)
    sim.run(5)
    assert holds(bob, dog)
    sim.assert_converged()


def test_giving_back_and_asking_again_gains_no_distance():
    sim = ow.Simulation(make_game())
    ann, cart = join(sim), sim.world.spawn(Cart, at=(450, 500))
    sim.step()
    for _ in range(10):
        upload(ann, requests=[cart.id])
        sim.run(0.1)
        x_steps = round(50 * (cart.transform.x + 9))
        upload(ann, write(cart, {"transform.x": x_steps}), releases=[cart.id])
        sim.step()
    assert 455 < cart.transform.x < 480


def test_a_guessed_id_gets_nothing():
    sim, ann, dog = lent_dog()
    hidden = sim.world.spawn(Cart, at=(510, 500), visibility=ow.Visibility(hidden=True))
    upload(ann, write(dog, {"body.friend": hidden.id}), requests=[hidden.id, -1, 2**63])
    sim.run(0.3)
    assert (hidden.is_authority, dog.body.friend) == (True, None)


@pytest.mark.parametrize(
    "body",
    [b"", b"\xc1", pack([]), pack([[1], [], [], []]), pack([[], [[]], [], []]), pack({})],
)
def test_a_malformed_upload_ends_that_link_alone(body):
    sim, ann, dog = lent_dog()
    bob = join(sim, takes_authority=False)
    ann._uplink.link.send(bytes([Kind.UPLOAD]) + body)
    sim.step()
    assert (ann.connected, bob.connected, dog.is_authority) == (False, True, True)


def test_an_unwilling_client_cannot_upload():
    sim = ow.Simulation(make_game())
    upload(join(sim, takes_authority=False))
    sim.step()
    assert sim.counters["closed_bad_message"] == 1


def test_a_flood_of_tiny_writes_ends_the_link():
    sim, ann, dog = lent_dog(limits=ow.Limits(held_entities=4))
    upload(ann, *[write(dog, {})] * 1000)
    sim.step()
    assert (sim.counters["closed_flood"], dog.is_authority) == (1, True)


def mutated(rng, value):
    if isinstance(value, list) and value and rng.random() < 0.9:
        at = rng.randrange(len(value))
        return [*value[:at], mutated(rng, value[at]), *value[at + 1 :]]
    if isinstance(value, dict) and value and rng.random() < 0.9:
        key = rng.choice(list(value))
        return value | {key: mutated(rng, value[key])}
    return rng.choice([*range(8), -1, 2**40, None, True, 1.5, "a", [], [[]], {}, {5: []}])


def test_no_forged_tree_raises_into_the_tick():
    rng, sim = random.Random(1), ow.Simulation(make_game())
    sim._hosted.engine.guard.on_error = None  # as on a server, where a task's error is logged
    for _ in range(150):
        ann, cart = join(sim), sim.world.spawn(Cart, at=(510, 500))
        cart.tasks.start(ow.Repeat(ow.Sequence(ow.GoTo((520, 500)), ow.Parallel(Dig(), Dig()))))
        sim.world.hand_over(cart, ann.session)
        sim.run(0.1)
        path = rng.choice(["tasks.tree", "tasks.hidden.tree"])
        (lane,) = (lane for lane in cart._table.layout.lanes if lane.path == path)
        tree = msgpack.unpackb(cart._read_lane(lane), strict_map_key=False)
        upload(ann, write(cart, {path: pack(mutated(rng, tree))}), releases=[cart.id])
        ann.close()
        sim.run(0.15)
        assert cart.is_authority
        sim.world.despawn(cart)
    assert 0 < sim.counters["writes_refused"] < 150
