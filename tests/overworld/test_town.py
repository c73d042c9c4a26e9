"""The town as a whole. Each kit has its own tests."""

from collections import Counter

import numpy as np

import overworld as ow
from overworld.games.town import game
from overworld.kits.terrain import Terrain
from overworld.server.warmup import compile_kernels
from overworld.trials.hashing import state_hash
from overworld.trials.trial import Trial
from replication.jit import KERNELS

SMALL = {"pedestrian_density": 0.25, "residents": 10, "traffic_per_player": 6}


def signatures():
    return {(kernel.__name__, str(each)) for kernel in KERNELS for each in kernel.signatures}


def under_chaos(seed):
    """What happened in one run with no violation."""
    compile_kernels()  # as a server does
    trial = Trial(game, seed=seed, faults="chaos", behaviours=[None] * 4, tunables=SMALL)
    sim, compiled, seen = trial._simulation, signatures(), set()
    ground, step = Terrain.of(sim.world), sim.step

    def send_to(x, y):
        ground.keep(x, y, now=True)
        at = sim.world.sessions[2].avatar.transform
        at.x, at.y, at.z = x, y, ground.height(x, y)

    def step_and_look():
        step()
        world = sim.world
        if world.tick == 40:
            send_to(*ground.place("cave"))
        if world.tick == 100 and len(beasts := world.all("Beast")):  # they are born out of sight
            send_to(beasts.transform.x[0], beasts.transform.y[0])
        if world.all("Vehicle").authority_id.any():
            seen.add("Vehicle")
        if (world.all("Player").rider.seat == 0).any():
            seen.add("driving")

    sim.step = step_and_look
    outcome = trial.run(16)
    assert outcome.violations == []
    assert signatures() - compiled == set(), "a kernel was compiled during play"
    seen |= set(outcome.lent_mid_task)
    return seen | {name for name in ("vehicles", "hits", "incidents") if outcome.metrics[name]}


def test_under_chaos_people_animals_and_cars_migrate_and_bots_drive_and_fight():
    unseen = {"Beast", "Passerby", "Vehicle", "driving", "vehicles", "hits", "incidents"}
    for seed in range(1, 6):  # on the worst links, no client gets its land in time to hold anything
        if not (unseen := unseen - under_chaos(seed)):
            break
    assert not unseen


def test_the_same_seed_gives_the_same_town_and_a_save_keeps_it(tmp_path):
    def played(save=None):
        sim = ow.Simulation(game, seed=5, tunables=SMALL, save=save)
        sim.join("ann").set_input(x=0.3, fire=True, aim=2)
        sim.run(3)
        return sim

    def census(world):
        kinds = "Passerby", "Townsperson", "Vehicle", "Pickup"
        return {kind: set(world.all(kind).ids.tolist()) for kind in kinds}

    first, second = played(), played(tmp_path / "town.db")
    assert state_hash(first.world) == state_hash(second.world)
    second.stop()
    loaded = ow.Simulation(game, tunables=SMALL, save=tmp_path / "town.db")
    assert census(loaded.world) == census(second.world)
    assert all(census(loaded.world).values())
    ann = loaded.join("ann")
    loaded.run(2)
    assert len(ann.world.all("Passerby")) > 5
    loaded.stop()


def test_a_shout_makes_some_flee_some_look_and_some_carry_on():
    sim = ow.Simulation(game, seed=1, tunables=SMALL | {"pedestrian_density": 2})
    ann = sim.join("ann")
    sim.run(4)
    people = sim.world.all("Passerby")
    x, y = people.transform.x, people.transform.y
    busiest = (np.hypot(x[:, None] - x, y[:, None] - y) < 25).sum(axis=1).argmax()
    ann.session.avatar.transform.x, ann.session.avatar.transform.y = x[busiest], y[busiest] + 1
    ann.set_input(shout=True)
    sim.run(1.9)
    near = ann.world.within("Passerby", of=ann.me, radius_m=30)
    doing = Counter(person.tasks.current("movement").type_name for person in near)
    assert min(doing[task] for task in ("Flee", "LookAt", "Stroll")) > 0
