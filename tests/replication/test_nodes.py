"""Nodes: nesting, audiences, rates, and what a change costs."""

import pytest
from twins import zoo
from twins.raw_client import RawClient, play

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game())


@pytest.mark.parametrize("schema_only", [False, True])
def test_each_audience_gets_its_nodes_and_no_others(sim, schema_only):
    ann, animal = zoo.join(sim, schema_only=schema_only)
    bob, _ = zoo.join(sim, "bob", schema_only=schema_only)
    animal.gear.level, animal.gear.pouch.coins, animal.brain.coins, animal.plans.coins = (
        1,
        20,
        30,
        40,
    )
    sim.step()
    seen = bob.world.get(animal.id)
    assert (ann.me.gear.level, ann.me.gear.pouch.coins) == (1, 20)
    assert (seen.gear.level, seen.gear.pouch) == (1, None)
    assert (ann.me.brain, ann.me.plans, seen.brain, seen.plans) == (None,) * 4


def test_a_private_node_follows_the_controller(sim):
    (ann, _), (bob, _) = zoo.join(sim), zoo.join(sim, "bob")
    pouch = {"coins": 20, "diary": "secret"}
    rock = sim.world.spawn(zoo.Rock, at=(50, 50), controller=ann.session, gear={"pouch": pouch})
    sim.step()
    rock.controller = bob.session
    sim.step()
    assert bob.world.get(rock.id).gear.pouch.diary == "secret"
    assert ann.world.get(rock.id).gear.pouch is None
    assert ann.world.all(zoo.Rock).gear.pouch.diary.tolist() == ["dear diary"]


def test_a_nested_node_takes_its_parents_audience_and_rate_and_its_own_defaults():
    class Clip(ow.Node):
        rounds = ow.Int(0, 99)

    class Gun(ow.Node, audience=ow.Audience.CONTROLLER, rate_hz=2):
        loaded = Clip(rounds=6)
        spare = Clip(rounds=12)

    class Guard(ow.Entity):
        gun = Gun()

    sim = ow.Simulation(ow.Game("guards", entities=[Guard]))
    ann, bob = sim.join(schema_only=True), sim.join()
    guard = sim.world.spawn(Guard, controller=ann.session)
    for guard.gun.loaded.rounds in (5, 4):
        sim.step()
    assert (ann.me.gun.loaded.rounds, ann.me.gun.spare.rounds) == (5, 12)
    assert bob.world.all(Guard).gun.loaded.rounds.tolist() == [6]


def test_a_node_with_a_rate_is_sent_that_often_and_its_last_value_arrives(sim):
    ann, animal = zoo.join(sim)
    slow, fast = set(), set()
    for tick in range(40):
        animal.gossip.coins = animal.stats.score = 100 + tick
        sim.step()
        slow.add(ann.me.gossip.coins)
        fast.add(ann.me.stats.score)
    assert (len(slow), len(fast)) == (10, 40)
    sim.run(seconds=0.2)
    assert ann.me.gossip.coins == 139


def test_an_event_brings_a_slow_node_up_to_date(sim):
    ann, animal = zoo.join(sim)
    animal.gossip.coins = 10
    sim.step()
    animal.gossip.coins = 11
    sim.world.emit(zoo.Seen(who=animal))
    sim.step()
    assert [event.who.gossip.coins for event in ann.take_events()] == [11]


def test_only_what_changed_costs_bytes(sim):
    client = RawClient(sim)
    title = "a long title " * 10
    animal = sim.world.spawn(zoo.Animal, controller=client.session, notes={"title": title})

    def cost():
        play(sim, [client], 1)
        return len(client.snapshots[-1].record_bytes)

    assert cost() > len(title)
    assert cost() == 0
    animal.notes.title, animal.stats.health = title, 100
    animal.transform.x += 0.004
    assert cost() == 0
    animal.gear.level += 1
    assert cost() == 4
    animal.transform.x += 0.1
    assert cost() == 2


def test_on_change_names_only_the_nodes_that_changed(sim):
    ann, animal = zoo.join(sim)
    sim.step()
    changes = []
    ann.on_change(lambda entity, nodes: changes.append(nodes))
    animal.gear.pouch.coins, animal.stats.health, animal.brain.coins = 1, 1, 1
    sim.step()
    assert changes == [{"gear.pouch", "stats"}]
