import itertools

import pytest
from lent_dogs import (
    SPEED_M_S,
    Bite,
    Breed,
    Dig,
    Dog,
    Drone,
    Listen,
    Statue,
    Thunder,
    Whistle,
    holds,
    join,
    lent_dog,
    make_game,
    overhear,
)

import overworld as ow


def test_a_holder_runs_the_portable_systems_and_no_others():
    game, ran_on = make_game(), set()
    game.system(ow.Phase.LATE)(lambda world, dt_s: ran_on.add(world))
    sim, _, dog = lent_dog(game, body={"pace_m_s": 2})
    sim.run(1)
    assert dog.transform.x == pytest.approx(514, abs=0.02)
    assert ran_on == {sim.world}


def test_a_next_authority_node_travels_to_holders_alone():
    sim, ann, dog = lent_dog(memory={"bones": 3})
    bob = join(sim, at=(450, 500))
    ann.world.get(dog.id).memory.bones += 1
    sim.step()
    assert bob.world.get(dog.id).memory is None
    sim.world.hand_over(dog, bob.session)
    sim.run(0.2)
    assert bob.world.get(dog.id).memory.bones == dog.memory.bones == 4
    assert ann.world.get(dog.id).memory is None
    assert not ann.world.all(Dog).memory.bones.any()


def test_nothing_private_reaches_a_holder():
    sim = ow.Simulation(make_game())
    ann = join(sim)
    heard = overhear(ann)
    spy = sim.world.spawn(Statue, visibility=ow.Visibility(hidden=True))
    spy = sim.world.restore(sim.world.store(spy) | {"id": int.from_bytes(b"spyspy")})
    nodes = {"secret": {"word": "swordfish"}, "leash": {"word": "heel"}}
    dog = sim.world.spawn(Dog, at=(510, 500), body={"friend": spy, "log": "public"}, **nodes)
    sim.run(1)
    ann.world.get(dog.id).body.log = []
    sim.world.send(dog, Bite(by=spy))
    sim.run(0.2)
    assert [w for w in (b"public", b"swordfish", b"heel", b"spyspy") if w in heard] == [b"public"]
    assert (dog.body.bites, dog.body.friend, dog.secret.word) == (1, spy, "swordfish")


def test_a_task_goes_on_from_where_it_was():
    sim, ann, dog = lent_dog()
    dog.tasks.start(Dig())
    sim.run(5)
    assert ann.world.get(dog.id).tasks.find(Dig).is_authority
    ann.close()
    sim.run(5)
    assert dog.tasks.find(Dig).holes == 20


@pytest.mark.parametrize("side", ["server", "holder"])
def test_a_task_that_is_not_portable_runs_once_on_the_server(side):
    sim, ann, dog = lent_dog()
    (dog if side == "server" else ann.world.get(dog.id)).tasks.start(Breed())
    sim.run(0.2)
    assert dog.is_authority
    sim.run(3)
    assert len(sim.world.all(Statue)) == 1
    assert holds(ann, dog)


@pytest.mark.parametrize("cause", ["event", "message"])
def test_a_lent_sleeper_is_woken_once(cause):
    sim, ann, dog = lent_dog()
    ann.world.get(dog.id).tasks.start(Listen())
    sim.run(0.2)
    sim.world.emit(Thunder()) if cause == "event" else sim.world.send(dog, Whistle())
    sim.run(0.5)
    assert (dog.tasks.find(Listen).heard, ann.connected) == (1, True)


def test_the_server_cannot_write_what_it_has_lent():
    sim, _, dog = lent_dog()
    sim.world.spawn(Dog)
    dogs = sim.world.all(Dog)
    with pytest.raises(ow.NotAuthority, match="session 1"):
        dog.papers.price = 1
    with pytest.raises(ow.NotAuthority):
        dogs.transform.x += 1
    with pytest.raises(ow.NotAuthority):
        dogs.body.bites[:] = 1
    assert dog not in sim.world.owned(Dog)


@pytest.mark.parametrize(("field", "value"), [("price", 5), ("owner", "ann")])
def test_a_holders_write_to_a_node_that_is_not_portable_is_reported_and_undone(field, value):
    sim, ann, dog = lent_dog(papers={"price": 9, "owner": "zed"})
    papers = ann.world.get(dog.id).papers
    setattr(papers, field, value)
    with pytest.raises(ow.NotAuthority, match=field):
        sim.step()
    sim.step()
    assert (papers.price, papers.owner, dog.epoch) == (9, "zed", 1)


@pytest.mark.parametrize(
    "act",
    [
        lambda world: world.spawn(Dog),
        lambda world: world.despawn(world.owned(Dog)),
        lambda world: world.emit(Thunder()),
        lambda world: world.sessions,
        lambda world: world.send(world.all(Statue)[0], Bite()),
        lambda world: setattr(world.all(Statue).body, "bites", 1),
    ],
    ids=["spawn", "despawn", "emit", "sessions", "send", "write"],
)
def test_a_holder_can_change_nothing_else(act):
    game, armed = make_game(), []
    game.system(ow.Phase.LATE, portable=True)(lambda w, dt_s: armed and w not in armed and act(w))
    sim, _, _ = lent_dog(game)
    sim.world.spawn(Statue, at=(510, 500))
    sim.step()
    armed.append(sim.world)
    with pytest.raises(ow.NotAuthority):
        sim.step()


@pytest.mark.parametrize("jitter_ms", [0, 200])
def test_a_watcher_sees_no_jump_and_no_step_back_and_nobody_is_refused(jitter_ms):
    sim = ow.Simulation(make_game(view_m=400))
    holders = [join(sim, latency_ms=ms, jitter_ms=jitter_ms) for ms in (20, 120)]
    watcher = join(sim, takes_authority=False)
    drone = sim.world.spawn(Drone, at=(400, 500), body={"pace_m_s": SPEED_M_S})
    seen = []
    for to in [*holders, None] * 3:
        sim.world.hand_over(drone, to and to.session)
        for _ in range(30):
            sim.step()
            seen.append(watcher.world.get(drone.id).transform.x)
    steps_m = [after - before for before, after in itertools.pairwise(seen)]
    assert 0 <= min(steps_m) <= max(steps_m) <= 0.52 + SPEED_M_S * 2 * jitter_ms / 1000
    assert (drone.epoch, sim.counters.get("writes_refused")) == (9, None)
    sim.assert_converged()


def test_a_holder_at_full_speed_is_not_refused_after_the_server_stalls():
    sim, ann, dog = lent_dog(body={"pace_m_s": SPEED_M_S})
    for _ in range(3):
        for _ in range(40):
            ann._replica.holder.step()
        sim.run(1)
    assert (holds(ann, dog), dog.epoch) == (True, 1)


def test_a_grant_carries_no_value_that_is_out_of_range():
    sim = ow.Simulation(make_game())
    ann, drone = join(sim), sim.world.spawn(Drone, at=(510, 500))
    sim.world.hand_over(drone, ann.session)
    sim.step()
    sim.world.owned(Drone).transform.y[:] = float("nan")
    sim.step()
    assert ann.world.get(drone.id).transform.y == 500


def test_large_grants_wait_for_room_in_the_outbox():
    sim = ow.Simulation(make_game(), limits=ow.Limits(outbox_bytes=20_000))
    ann = join(sim)
    dogs = [sim.world.spawn(Dog, at=(510, 500), body={"log": "x" * 2000}) for _ in range(20)]
    sim.run(3)
    assert all(holds(ann, dog) for dog in dogs)


def test_a_holder_on_a_tight_budget_holds_and_then_converges_as_a_clone():
    sim = ow.Simulation(make_game(budget_bytes_per_s=300))
    ann = join(sim, latency_ms=100)
    sim.world.spawn_many(Statue, 30, at=(505, 500), body={"pace_m_s": 1})
    drone = sim.world.spawn(Drone, at=(510, 500), body={"pace_m_s": 3})
    sim.world.hand_over(drone, ann.session)
    sim.run(2)
    assert holds(ann, drone)
    ann.world.get(drone.id).body.log = "never arrives"
    sim.world.hand_over(drone, None)
    sim.run(0.5)
    assert ann.world.get(drone.id).body.log == []
    sim.assert_converged()
