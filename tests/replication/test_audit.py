"""The independent checks pass on a sound mirror, and catch a corrupted one."""

import pytest
from twins import zoo
from twins.chaos import Chaos
from twins.raw_client import RawClient, play

import overworld as ow
from replication.netobjects.audit import digest, digest_difference, held_view


def lane_of(store, path):
    table = store.table_of("Animal")
    return table, next(lane.index for lane in table.layout.lanes if lane.path == path)


def overwrite(path, value):
    def corrupt(store):
        table, index = lane_of(store, path)
        table.objects.get(index, table.columns[index])[: table.count] = value

    return corrupt


def lose_a_rock(store):
    table = store.table_of("Rock")
    store.kill(table, [table.slots.item(0)])
    store.flush()


def invent_a_rock(store):
    store.add(store.table_of("Rock"), [999], owned=False)


CORRUPTIONS = {
    "Animal.transform.x": overwrite("transform.x", 50.02),
    "Animal.stats.aim": overwrite("stats.aim", 0),
    "Animal.stats.armed": overwrite("stats.armed", False),
    "Animal.notes.title": overwrite("notes.title", "forged"),
    "Animal.notes.friend": overwrite("notes.friend", 2),
    "Animal.gear.pouch.coins": overwrite("gear.pouch.coins", 4),
    "Animal.plans.coins": overwrite("plans.coins", 4),
    "Rock 2 is in scope and missing": lose_a_rock,
    "Rock 999 is held and is not in scope": invent_a_rock,
}


@pytest.mark.parametrize("named", CORRUPTIONS)
def test_a_corrupted_mirror_is_caught_and_named(named):
    sim = ow.Simulation(zoo.make_game())
    ann, _ = zoo.join(sim)
    sim.world.spawn(zoo.Rock, at=(55, 50))
    sim.assert_converged()
    store = ann.world._store
    sound = digest(held_view(store, []))

    CORRUPTIONS[named](store)

    with pytest.raises(AssertionError, match=named):
        sim.assert_converged()
    label = named if named.startswith("Animal") else "which Rock entities are in scope"
    assert digest_difference(sound, held_view(store, [])) == label


def test_an_audit_on_the_wire_fails_once_the_mirror_is_wrong():
    sim = ow.Simulation(zoo.make_game())
    client = RawClient(sim, audit=True)
    animal = sim.world.spawn(zoo.Animal, controller=client.session)
    play(sim, [client], 100)
    sound, client.audits = client.audits, []
    client.mirror.clones[animal.id].steps["stats.health"] -= 1
    play(sim, [client], 100)
    assert (set(sound), set(client.audits)) == ({True}, {False})


def test_a_shadow_that_drifts_from_its_column_is_caught():
    sim = ow.Simulation(zoo.make_game())
    _, animal = zoo.join(sim)
    sim.assert_converged()
    table, index = lane_of(sim.world._store, "stats.health")
    animal.stats.health = 7
    table.cells[len(table.layout.lanes) + index, 0] = 7  # so dirty tracking misses it
    with pytest.raises(AssertionError, match=r"Animal\.stats\.health"):
        sim.assert_converged()


@pytest.mark.parametrize("seed", range(4))
def test_real_clients_converge_in_a_random_world(seed):
    sim = ow.Simulation(zoo.make_game(rate_tiers={15: 5}), seed=seed)
    chaos = Chaos(sim.world, seed, budgets=(1500, 24_000))
    for turn in range(4):
        client, _ = zoo.join(sim, at=chaos.point(), schema_only=turn % 2 == 0)
        for _ in range(25):
            chaos.stir()
            sim.step()
        sim.assert_converged()
        assert client.connected


@pytest.mark.parametrize("seed", range(3))
def test_audits_pass_when_several_ticks_share_one_snapshot(seed):
    game = zoo.make_game(rate_tiers={15: 5})
    game.system(ow.Phase.LATE)(lambda world, dt_s: chaos.stir())
    sim = ow.Simulation(game, seed=seed)
    chaos = Chaos(sim.world, seed, budgets=(1500, 24_000))
    clients = [RawClient(sim, audit=True) for _ in range(4)]
    for client in clients:
        sim.world.spawn(zoo.Animal, at=chaos.point(), controller=client.session)
    for _ in range(80):
        sim._hosted.tick(chaos.random.randrange(5))  # as a server does when it has run late
        sim._network.deliver()
        for client in clients:
            client.acknowledge()
    assert [set(client.audits) for client in clients] == [{True}] * 4
