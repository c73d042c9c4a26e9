"""Worlds that outgrow every buffer, and worlds that churn without growing at all."""

import math

import numpy as np
import pytest
from twins import zoo
from twins.raw_client import RawClient, play

import overworld as ow


def test_thousands_of_entities_with_text_and_refs_arrive_in_one_snapshot():
    sim = ow.Simulation(zoo.make_game(budget_bytes_per_s=math.inf))
    ann, raw = sim.join("ann"), RawClient(sim)
    boards = sim.world.spawn_many(zoo.Board, 3000)
    boards.notes.title = [f"board number {n:>20}" for n in range(3000)]
    boards.notes.friend = boards[::-1]
    sim.step()
    assert raw.frame_sizes[0] > 2**16
    assert len(raw.mirror.clones) == len(ann.world.all(zoo.Board)) == 3000

    boards[2999].notes.title = "after a long gap"
    sim.step()
    assert ann.world.get(boards[0].id).notes.friend.notes.title == "after a long gap"
    sim.assert_converged()


def test_the_largest_data_value_gets_through_a_small_budget():
    class Sack(ow.Node):
        load = ow.Data(max_bytes=65_536)

    class Mule(ow.Entity):
        sack = Sack()

    sim = ow.Simulation(ow.Game("mules", entities=[Mule], budget_bytes_per_s=1000))
    ann, load = sim.join(), bytes(range(256)) * 255
    mule = sim.world.spawn(Mule, sack={"load": load})
    sim.step()
    assert ann.world.get(mule.id).sack.load == load


def test_the_widest_type_replicates_its_last_field():
    wide = type("Wide", (ow.Node,), {f"f{n:02}": ow.Int(0, 9) for n in range(48)})
    nodes = {f"n{n:02}": wide(audience=ow.Audience.CONTROLLER) for n in range(48)}
    giant = type("Giant", (ow.Entity,), nodes)
    sim = ow.Simulation(ow.Game("giants", entities=[giant]))
    ann = sim.join(schema_only=True)
    sim.world.spawn(giant, controller=ann.session).n47.f47 = 9
    sim.assert_converged()
    assert ann.me.n47.f47 == 9


def test_a_scope_that_was_once_large_is_not_walked_at_that_size_for_ever():
    sim = ow.Simulation(zoo.make_game())
    ann, _ = zoo.join(sim)
    rocks = sim.world.spawn_many(zoo.Rock, 500, at=(50, 50))
    sim.run(seconds=1)
    sim.world.despawn(rocks)
    sim.run(seconds=0.1)
    assert len(sim.world._engine.seats.pairs_of(ann.session._seat)) == 1


@pytest.mark.parametrize("budget_bytes_per_s", [400, 24_000])
def test_churn_reuses_slots_shadows_baselines_pairs_and_heap(budget_bytes_per_s):
    sim = ow.Simulation(zoo.make_game(budget_bytes_per_s=budget_bytes_per_s))
    world, engine = sim.world, sim.world._engine

    def churn(rounds):
        for _ in range(rounds):
            client = RawClient(sim)
            world.spawn(zoo.Animal, at=(50, 50), controller=client.session)
            animals = world.spawn_many(zoo.Animal, 10, at=(55, 50))
            for turn in range(3):
                animals.notes.title = f"{turn:>150}"
                animals.notes.friend = animals[turn]
                play(sim, [client], 1)
            world.despawn(animals[:5])
            play(sim, [client], 1)
            client.close()
            world.despawn(animals)
            sim.step()
        sizes = engine.store.slots_used, engine.shadows.pool[0], len(engine.seats.pairs)
        return np.array([*sizes, len(engine.shadows.heap)])

    settled, later = churn(5), churn(30)
    assert (later[:-1] == settled[:-1]).all()
    assert later[-1] < 2 * settled[-1]
